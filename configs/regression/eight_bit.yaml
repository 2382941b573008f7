# The widest tiles of the types whose instructions differ, with sums promoted several times in each stage.
Problems:
  - DataType: [e4m3, i8, tf32]
    Transpose: TN
    Sparse: [none, A]
    Sizes: [{M: 264, N: 280, K: 1040}]
    Parameters: {MacroTile: 128x192, Stages: 2, ClusterDim: 2x1, GlobalSplitU: 1}
  - DataType: f8b8
    Transpose: TN
    Sparse: [none, B]
    Sizes: [{M: 72, N: 264, K: 1040}]
    Parameters: {MacroTile: 24x256, DepthU: 256, ClusterDim: 1x1, GlobalSplitU: 1}
