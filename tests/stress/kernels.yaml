Problems:
  - {DataType: f16, Transpose: TN, Sparse: [none, A], GroupedGemm: [false, true], M: 4096, N: [16, 4096], K: 4096}
