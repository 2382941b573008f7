# A small library: dense and 2:4 products of 16-bit matrices. With no Parameters, each problem gets the
# kernel that the cost model likes best; `tilesmith tune` would time the alternatives.
Problems:
  - DataType: [f16, bf16]
    Transpose: TN
    Sparse: [none, A]
    Sizes:
      - {M: 4096, N: 4096, K: 4096}
      - {M: 4096, N: 16, K: 4096}
      - {M: 200, N: 136, K: 328, Batch: 2, Beta: 1}
