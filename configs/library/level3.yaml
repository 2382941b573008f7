# What the level-3 routines need beside the kernels of wide.yaml.
Problems:
  # A staircase on the right of a few rows.
  - DataType: [f32, f64]
    Transpose: [NN, NT]
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters: {Family: dmma, MacroTile: 32x64, DepthU: 32, ClusterDim: 1x1, PingPong: false}

  # A triangle needs square tiles, also where TMA cannot read its operands.
  - DataType: [f32, f64, c32, c64]
    Transpose: [NT, TN]
    Sizes: *any
    Parameters: {Family: mma, MacroTile: 64x64}
