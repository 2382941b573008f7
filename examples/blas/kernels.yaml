# A kernel for large products and one for small, in each of BLAS's types. A conjugate transpose runs on the kernel for T.
Problems:
  - DataType: [f32, f64, c32, c64]
    Transpose: [NN, NT, TN, TT]
    Sizes:
      - {M: 2048, N: 2048, K: 2048}
      - {M: 128, N: 128, K: 128}
