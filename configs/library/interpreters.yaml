# Kernels that interpret the epilogues that none has compiled in. A call with such an epilogue can also take any
# general kernel, and a second pass.
Problems:
  - <<: &any {Transpose: TN, M: 2048, N: 2048, K: 1024, Beta: 1}
    DataType: [f16, bf16]
    Sizes:
      - {Transpose: [NN, NT, TN, TT]}
      - {Transpose: [NN, NT, TN], DestDataType: f32}
    Parameters: {EpilogueKernel: interpreted, MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, PingPong: false}
  - <<: *any
    DataType: [f16, bf16]
    Parameters:
      EpilogueKernel: interpreted
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 128x96, DepthU: 64, PingPong: false}
          - {MacroTile: 128x64, DepthU: 64, PingPong: false}
          - {MacroTile: 64x64, DepthU: 128, PingPong: true}
          - {MacroTile: 64x16, DepthU: 128, PingPong: true}
  - <<: *any
    DataType: [f16, bf16]
    Transpose: NN
    Parameters:
      EpilogueKernel: interpreted
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 128x96, DepthU: 64, PingPong: false}
          - {MacroTile: 128x64, DepthU: 64, PingPong: false}
          - {MacroTile: 64x16, DepthU: 128, PingPong: true}
  - <<: *any
    Sizes:
      - {DataType: e4m3, DestDataType: [bf16, f16, e4m3]}
      - {DataType: e4m3, FastAccumulation: true}
      - {DataType: e4m3, Sparse: A}
      - {DataType: i8, DestDataType: [f16, bf16]}
      - {DataType: tf32}
    Parameters: {EpilogueKernel: interpreted, MacroTile: 128x128, ClusterDim: 1x1}
  - <<: *any
    DataType: e4m3
    Parameters:
      EpilogueKernel: interpreted
      Groups:
        - - {MacroTile: 128x256, DepthU: 128, ClusterDim: 2x1}
          - {MacroTile: 128x64, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 64x16, DepthU: 256, ClusterDim: 1x1, PingPong: true}

  # Sparse weights.
  - <<: *any
    DataType: [f16, bf16]
    Sparse: A
    Parameters:
      EpilogueKernel: interpreted
      Groups:
        - - {MacroTile: 256x128, DepthU: 64, ClusterDim: 2x1, PingPong: false}
          - {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x64, DepthU: 128, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 64x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
  - <<: *any
    DataType: [f16, bf16]
    Sparse: unstructured
    Parameters: {EpilogueKernel: interpreted, MacroTile: 128x96, LocalSplitU: 1, ClusterSplitU: 1}

  # Quantised weights. Only the commonest have tiles for few tokens.
  - <<: *any
    DataType: [f16, bf16]
    Sizes:
      - {CodesA: int4, ZeroPointsA: [false, true]}
      - {CodesA: [int8, mxfp4, nvfp4]}
      - {CodesA: e4m3, BlockA: [1xall, 128x128]}
    Parameters: {EpilogueKernel: interpreted, MacroTile: 128x128, LocalSplitU: 1}
  - <<: *any
    DataType: bf16
    CodesA: [int8, mxfp4, nvfp4]
    Parameters: {EpilogueKernel: interpreted, MacroTile: 64x16, LocalSplitU: 4, ClusterSplitU: 2}
  - <<: *any
    CodesA: int4
    Sizes: [{DataType: bf16}, {DataType: f16, ZeroPointsA: [false, true]}]
    Parameters:
      EpilogueKernel: interpreted
      Groups:
        - - {MacroTile: 128x64, LocalSplitU: 1}
          - {MacroTile: 64x64, LocalSplitU: 2}
          - {MacroTile: 64x16, LocalSplitU: 4, ClusterSplitU: 2}
          - {MacroTile: 128x8, LocalSplitU: 4}
  - <<: [*any, {DataType: e4m3, CodesA: e4m3, BlockA: 128x128, CodesB: e4m3}]
    Parameters:
      EpilogueKernel: interpreted
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 128x256, SwapOperands: true}
          - {MacroTile: 128x128, SwapOperands: true}
          - {MacroTile: 64x128, SwapOperands: true}
          - {MacroTile: 64x64, SwapOperands: true, Stages: 6}
          - {MacroTile: 64x16, SwapOperands: false}

  # Layers of experts.
  - <<: [*any, {Routing: random, Batch: 8}]
    DataType: [f16, bf16]
    Parameters: {EpilogueKernel: interpreted, MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, PingPong: false}
