# Whole patches of 64 rows by 256 k take the compressor's short ways, beside partial ones that do not.
Problems:
  - DataType: [f16, e4m3, i8, tf32]
    Transpose: [TN, NN]
    Sparse: A
    M: 144
    N: 8
    K: 544
    Batch: 2
    OffsetA: [0, 1]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1}
