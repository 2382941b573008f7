# Every other type, transpose and operation, on a large, a middling and a thin shape, so that no call leaves the
# tensor cores.
Problems:
  - DataType: [f16, bf16]
    DestDataType: f32
    Transpose: [NN, NT, TN, TT]
    Sizes:
      - {M: 4096, N: 4096, K: 4096}
      - {M: 768, N: 768, K: 2048}
      - {M: 4096, N: 16, K: 4096}
      - {M: 16, N: 4096, K: 4096}

  - DataType: [f16, bf16]
    Sizes:
      - {Sparse: A, Transpose: [TN, TT], DestDataType: f32, M: 4096, N: [16, 4096], K: 4096}
      - {Sparse: B, Transpose: [TN, NN], DestDataType: f32, M: [16, 4096], N: 4096, K: 4096}
      - {GroupedGemm: true, Transpose: [NN, NT, TN], M: 4096, N: [32, 1024], K: 4096}

  - DataType: [f32, f64, c32, c64]
    Transpose: [NN, NT, TN, TT]
    Sizes:
      - {M: 2048, N: 2048, K: 2048}
      - {M: 2048, N: 16, K: 2048}
    Parameters: {Family: mma}

  # These kernels serve every transpose.
  - Transpose: TN
    M: 4096
    N: [16, 128, 4096]
    K: 4096
    Sizes:
      - {DataType: [tf32, e4m3, e5m2, i8], Sparse: [none, A]}
      - {DataType: [tf32, e4m3, e5m2, i8], Sparse: B, M: [16, 4096], N: 4096}
      - {DataType: [f8b8, b8f8]}
      - {DataType: e4m3, DestDataType: [f16, f32, e4m3]}
      - {DataType: e4m3, FastAccumulation: true, Sparse: [none, A]}
      - {DataType: e4m3, GroupedGemm: true}
      - {DataType: [e5m2, f8b8, b8f8], DestDataType: [f16, f32, e5m2], N: 4096}
      - {DataType: i8, DestDataType: [i8, f16, bf16, f32], N: [16, 4096]}

  - DataType: [f16, bf16]
    Sparse: unstructured
    M: 4096
    N: [16, 4096]
    K: 4096
    Sizes:
      - {Transpose: TT, N: [16, 64, 4096]}
      - {Transpose: [TN, TT], DestDataType: f32}
