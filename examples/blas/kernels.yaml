# Kernels for large, small and thin products, in each of BLAS's types. A conjugate transpose runs on the kernel for T.
# The other routines are made of the same kernels, and their triangles need the square tiles.
Problems:
  - DataType: [f32, f64, c32, c64]
    Transpose: [NN, NT, TN, TT]
    Sizes:
      - {M: 2048, N: 2048, K: 2048}
      - {M: 2048, N: 2048, K: 2048, Pattern: LowerD}
      - {M: 128, N: 128, K: 128, Pattern: LowerD}
      - {M: 2048, N: 32, K: 2048}
