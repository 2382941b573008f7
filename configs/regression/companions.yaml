# The families that stand beside wgmma and mma on Hopper: every layout, with whole and ragged tiles, and more
# k-blocks than stages.
Problems:
  - Sizes:
      - {DataType: f64, Transpose: [NN, TN, TT]}
      - {DataType: [f32, c64], Transpose: [NT, TN]}
      - {DataType: c32, Transpose: TT}
    M: [66, 67]
    N: 41
    K: 130
    LdMultiple: 4
    Beta: [0, 1]
    Parameters: {Family: dmma, MacroTile: 64x32, DepthU: 32, Stages: 3, ClusterDim: 2x1}

  - Sizes:
      - {DataType: tf32, Transpose: [NN, NT, TT]}
      - {DataType: e4m3, Transpose: NT}
      - {DataType: i8, Transpose: NN}
    M: 150
    N: 70
    K: 400
    LdMultiple: 16
    Parameters: {Family: transposing, MacroTile: 128x64, Stages: 2, ClusterDim: 2x1}

  - DataType: f32
    Transpose: [NT, TN]
    M: 150
    N: 70
    K: 260
    LdMultiple: 4
    SpecialValues: [false, true]
    Parameters: {Family: bf16x6, MacroTile: 128x64, Stages: 3, ClusterDim: 2x1}
