# f32, f64 and complex types by TMA. The mma kernels of complete.yaml take what TMA cannot read.
Problems:
  - DataType: f64
    Transpose: &all [NN, NT, TN, TT]
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters:
      Family: dmma
      Groups:
        - - &large {MacroTile: 128x128, DepthU: 32, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x80, DepthU: 16, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x64, DepthU: 32, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 80x64, DepthU: 16, ClusterDim: 1x1, PingPong: true}
          - &half {MacroTile: 128x64, DepthU: 32, ClusterDim: 1x1, PingPong: false}
          - &middling {MacroTile: 64x64, DepthU: 32, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 64x64, DepthU: 16, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x32, DepthU: 16, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x32, DepthU: 32, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 32x32, DepthU: 16, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x16, DepthU: 16, ClusterDim: 1x1, PingPong: true}
          - &tiny {MacroTile: 32x16, DepthU: 64, ClusterDim: 1x1, PingPong: true}

  - DataType: f32
    Transpose: *all
    Sizes: *any
    Parameters:
      Family: dmma
      Groups:
        - - *middling
          - {MacroTile: 32x32, DepthU: 32, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x16, DepthU: 32, ClusterDim: 1x1, PingPong: true}
          - *tiny
  - DataType: f32
    Transpose: [NN, TN]
    Sizes: *any
    Parameters:
      Family: dmma
      Groups: [[*large, *half, {MacroTile: 128x32, DepthU: 32, ClusterDim: 1x1, PingPong: true}]]

  - DataType: [c32, c64]
    Transpose: *all
    Sizes: *any
    Parameters:
      Family: dmma
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 64x64, DepthU: 16, PingPong: false}
          - {MacroTile: 64x32, DepthU: 32, PingPong: false}
          - {MacroTile: 64x16, DepthU: 16, PingPong: false}
          - {MacroTile: 32x32, DepthU: 16, PingPong: false}
          - {MacroTile: 32x16, DepthU: 32, PingPong: true}
  - DataType: c32
    Transpose: *all
    Sizes: *any
    Parameters: {Family: dmma, MacroTile: [128x64, 64x64], DepthU: 16, ClusterDim: 1x1, PingPong: false}

  - DataType: f32
    Transpose: *all
    Sizes: *any
    Parameters: {Family: bf16x6, MacroTile: [128x128, 128x96, 128x64, 128x32], ClusterDim: 1x1}
  - DataType: f32
    M: 2048
    N: 2048
    K: 1024
    Sizes:
      - {Transpose: TN, UseBias: M, ActivationType: [none, relu, gelu]}
      - {Transpose: [NN, NT, TN], Beta: 1}
    Parameters: {Family: bf16x6, EpilogueKernel: compiled, MacroTile: [128x128, 128x64], ClusterDim: 1x1}
