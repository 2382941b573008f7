# Packed weights through each target's own matrix instruction.
Problems:
  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPattern: [uneven, tiles]
    Sizes:
      - {M: 150, N: 21, K: 520, Batch: 2, Beta: 2, UseBias: M}
    Parameters: {MacroTile: 128x16, GlobalSplitU: [1, 2]}
