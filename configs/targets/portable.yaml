# Every input type and matrix instruction of a target, small enough to check each target in a minute:
#   tilesmith check configs/targets --target gfx942
Problems:
  - Sizes:
      - {DataType: f16, Transpose: [TN, NT]}
      - {DataType: bf16, DataTypeA: e4m3, DestDataType: f32, Transpose: NN, BiasGradient: A}
      - {DataType: [f8b8, b8f8n, i8, tf32], Transpose: TN}
      - {DataType: [f32, f64], Transpose: NT, OffsetA: [0, 1]}
      - {DataType: c32, Transpose: TN, ComplexConjugateA: true, AlphaImag: 2, OutputAmaxD: false, ActivationType: none}
      - {DataType: [f16, i8], Sparse: A, Transpose: NT}
      - {DataType: [bf16, b8f8, f8b8n, tf32], Sparse: B, Transpose: TN}
      - {DataType: f16, Transpose: TN, GroupedGemm: true}
    M: 107
    N: 53
    K: 150
    Batch: 2
    Beta: 2
    LdMultiple: 16
    UseBias: M
    OutputAmaxD: true
    ActivationType: abs
    Parameters: {MacroTile: 96x32, DepthU: 16, GlobalSplitU: [1, 2]}
  - {DataType: f16, Transpose: TN, Routing: uneven, Gathered: true, M: 107, N: 90, K: 72, Batch: 70, UseBias: M,
     BiasPerBatch: true, Parameters: {MacroTile: 96x32, DepthU: 16, GlobalSplitU: [1, 2]}}
