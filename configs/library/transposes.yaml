# tf32 in every layout, and thin 8-bit products. Large 8-bit ones that are not TN run faster on copies.
Problems:
  - DataType: tf32
    Transpose: TN
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters:
      DepthU: 32
      ClusterDim: 1x1
      PingPong: true
      MacroTile: [128x192, 128x128, 64x128, 64x64]
  - DataType: tf32
    Transpose: TN
    M: 2048
    N: 2048
    K: 1024
    Sizes: [{UseBias: M, ActivationType: [none, relu, gelu]}, {Beta: 1}]
    Parameters: {EpilogueKernel: compiled, DepthU: 32, ClusterDim: 1x1, PingPong: true, MacroTile: [128x128, 64x64]}

  - DataType: tf32
    Transpose: [NN, NT]
    Sizes: *any
    Parameters:
      Family: transposing
      Groups:
        - - {MacroTile: 128x256, ClusterDim: 2x1, PingPong: false}
          - {MacroTile: 256x128, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x192, ClusterDim: 2x1, PingPong: false}
          - {MacroTile: 192x128, ClusterDim: 1x1, PingPong: false}
          - &square {MacroTile: 128x128, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 192x192, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 64x128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x64, ClusterDim: 1x1, PingPong: false}
          - &small {MacroTile: 64x64, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x32, ClusterDim: 1x1, PingPong: true}
  - DataType: tf32
    Transpose: TT
    Sizes: *any
    Parameters:
      Family: transposing
      Groups:
        - - {MacroTile: 256x128, ClusterDim: 1x2, PingPong: false}
          - {MacroTile: 192x128, ClusterDim: 1x2, PingPong: false}
          - *square
          - *small
          - {MacroTile: 32x64, ClusterDim: 1x1, PingPong: true}
  - DataType: tf32
    Transpose: [NN, NT]
    Beta: 1
    Sizes: *any
    Parameters: {Family: transposing, EpilogueKernel: compiled, Groups: [[*square, *small]]}

  - DataType: [e4m3, i8]
    Transpose: [NN, NT]
    Sizes: *any
    Parameters: {Family: transposing, MacroTile: [64x32, 64x64], ClusterDim: 1x1, PingPong: true}
  - DataType: [e4m3, i8]
    Transpose: TT
    Sizes: *any
    Parameters: {Family: transposing, MacroTile: [32x64, 64x64], ClusterDim: 1x1, PingPong: true}
