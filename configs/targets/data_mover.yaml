# gfx1250's Tensor Data Mover, in each orientation, dense and 2:4. Other targets drop TDMInst.
Problems:
  - Sizes:
      - {DataType: f16, Transpose: [TN, NT]}
      - {DataType: f32, Transpose: NT, OffsetA: 1}
      - {DataType: b8f8, Sparse: B, Transpose: TN}
    M: 107
    N: 53
    K: 150
    Batch: 2
    Parameters: {MacroTile: 96x32, DepthU: 16, GlobalSplitU: 2, TDMInst: 3}
