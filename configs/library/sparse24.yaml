# The 2:4 shapes that the library is tuned on.
Results: ../tuned/h100.jsonl
Problems:
  - DataType: f16
    Sizes:
      - {Sparse: A, Transpose: TN, M: 2048, N: 2048, K: 2048}
      - {Sparse: A, Transpose: TN, M: 4096, N: 4096, K: 4096}
      - {Sparse: A, Transpose: TN, M: 8192, N: 8192, K: 8192}
      - {Sparse: A, Transpose: TN, M: 512, N: 64, K: 32768, Batch: 2}
      - {Sparse: A, Transpose: NN, M: 1024, N: 128, K: 8192, Batch: 8}
      - {Sparse: B, Transpose: NN, M: 4096, N: 4096, K: 4096}
      - {Sparse: B, Transpose: NN, M: 128, N: 1024, K: 8192, Batch: 8}

  # The layers of language models, from one token to a long prompt.
  - DataType: bf16
    Sparse: A
    Transpose: TN
    N: [1, 16, 64, 128, 512, 2048]
    Sizes:
      - {M: [4096, 6144, 28672], K: 4096}
      - {M: 4096, K: 14336}
      - {M: 8192, K: 28672}

  - DataType: e4m3
    FastAccumulation: [false, true]
    Sparse: A
    Transpose: TN
    Sizes: &eight_bit
      - {M: 8192, N: 8192, K: 8192}
      - {M: 28672, N: [16, 2048], K: 4096}
      - {M: 4096, N: 64, K: 14336}

  - {DataType: i8, Sparse: A, Transpose: TN, Sizes: *eight_bit}
