# Kernels with the common epilogues compiled in.
Problems:
  # The layers of neural networks, whose weights are A.
  - DataType: [f16, bf16]
    Transpose: TN
    M: 2048
    N: 2048
    K: 1024
    Sizes:
      - {UseBias: M, ActivationType: [relu, gelu]}
      - {Beta: 1}
    Parameters:
      EpilogueKernel: compiled
      Groups:
        - - &paired {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, PingPong: true, Stages: 5}
          - &shared {MacroTile: 128x128, DepthU: 64, ClusterDim: 2x1, PingPong: true, Stages: 5}
          - &large {MacroTile: 128x256, DepthU: 64, ClusterDim: 2x1, PingPong: false}
          - {MacroTile: 128x192, DepthU: 64, ClusterDim: 1x1, PingPong: false, Stages: 4}
          - {MacroTile: 128x160, DepthU: 64, ClusterDim: 1x1, PingPong: false, Stages: 5}
          - &middling {MacroTile: 128x96, DepthU: 64, ClusterDim: 1x1, PingPong: false}
          - &half {MacroTile: 128x64, DepthU: 64, ClusterDim: 1x1, PingPong: false}
          - &small {MacroTile: 64x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x48, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - &narrow {MacroTile: 64x32, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - &thin {MacroTile: 64x16, DepthU: 128, ClusterDim: 1x1, PingPong: true}

  - DataType: [f16, bf16]
    M: 2048
    N: 2048
    K: 1024
    Sizes:
      - {Transpose: TN, UseBias: M, ActivationType: [gelu_erf, silu]}
      - {Transpose: TN, UseBias: M, Beta: 1}
      - {Transpose: [NN, NT], Beta: 1}
    Parameters:
      EpilogueKernel: compiled
      Groups: [[*paired, *large, *middling, *small, *thin]]
  - DataType: [f16, bf16]
    Sizes: [{Transpose: NN, UseBias: M, ActivationType: [relu, gelu], M: 2048, N: 2048, K: 1024}]
    Parameters: {EpilogueKernel: compiled, Groups: [[*paired, *large, *small]]}

  # Gradients that add up in f32.
  - DataType: [f16, bf16]
    DestDataType: f32
    Transpose: NT
    Beta: 1
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters:
      EpilogueKernel: compiled
      Groups:
        - - *paired
          - *shared
          - &large_f32 {MacroTile: 128x256, DepthU: 64, ClusterDim: 2x1, PingPong: false, Stages: 3}
          - {MacroTile: 128x192, DepthU: 64, ClusterDim: 2x1, PingPong: true, Stages: 4}
          - *half
          - *small
  - DataType: [f16, bf16]
    DestDataType: f32
    Transpose: [NN, TN]
    Beta: 1
    Sizes: *any
    Parameters: {EpilogueKernel: compiled, Groups: [[*paired, *large_f32, *small]]}

  - DataType: [f16, bf16]
    Transpose: TN
    Epilogue:
      - {Name: swiglu, Outputs: {D: silu(first(acc)) * second(acc)}}
      - &alternate {Name: swiglu_alternate, Outputs: {D: silu(even(acc)) * odd(acc)}}
    Sizes: *any
    Parameters:
      Groups: [[{MacroTile: 192x128, DepthU: 64, ClusterDim: 1x2, PingPong: true}, *paired, *small, *thin]]

  # 8-bit floats with a scale for each row and column.
  - DataType: e4m3
    Transpose: TN
    UseScaleAB: Vector
    M: 2048
    N: 2048
    K: 1024
    Sizes: [{DestDataType: bf16, UseBias: [none, M]}, {DestDataType: f16}]
    Parameters:
      EpilogueKernel: compiled
      Groups: &eight_bit
        - - {MacroTile: 128x256, DepthU: 128, ClusterDim: 2x1}
          - {MacroTile: 128x128, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 128x64, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 64x64, DepthU: 256, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x32, DepthU: 256, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x16, DepthU: 256, ClusterDim: 1x1, PingPong: true}
  # The same with one scale each, to 8 bits with their amax.
  - DataType: e4m3
    DestDataType: e4m3
    Transpose: TN
    UseScaleCD: true
    OutputAmaxD: true
    Sizes: *any
    Parameters: {EpilogueKernel: compiled, Groups: *eight_bit}

  # Sparse weights.
  - DataType: [f16, bf16]
    Sparse: A
    Transpose: TN
    M: 2048
    N: 2048
    K: 1024
    Sizes: [{UseBias: M, ActivationType: [relu, gelu]}, {Beta: 1}, {Epilogue: *alternate}]
    Parameters:
      EpilogueKernel: compiled
      Groups: [[{MacroTile: 128x192, DepthU: 64, ClusterDim: 2x1, Stages: 5}, *shared, *narrow]]
