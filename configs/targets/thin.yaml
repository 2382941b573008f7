# Lanes that share a tile, in warps of 32 and of 64.
Problems:
  - {DataType: f16, Transpose: TN, M: 11, N: 5, K: 600, Batch: 7, Parameters: {MacroTile: 4x4, LocalSplitU: 32}}
