# One small kernel for every input type and operation. It builds in a minute, and is not tuned.
Problems:
  - M: 256
    N: 256
    K: 256
    Sizes:
      - {DataType: [f16, bf16], DestDataType: [auto, f32], Transpose: [NN, NT, TN, TT]}
      - {DataType: [f32, f64, c32, c64], Transpose: [NN, NT, TN, TT]}
      - {DataType: [tf32, e4m3, e5m2, f8b8, b8f8, i8], Transpose: TN}
      - {DataType: [f16, bf16, tf32, e4m3, e5m2, i8], Sparse: [A, B], Transpose: TN}
      - {DataType: [f16, f64], GroupedGemm: true, Transpose: TN}
      - {DataType: [f16, bf16], Sparse: unstructured, Transpose: [TN, TT]}
    Parameters: {MacroTile: 64x64, ClusterDim: 1x1}
