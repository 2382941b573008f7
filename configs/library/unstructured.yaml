# The unstructured-sparse weights that the library is tuned on. general.yaml has the kernels for all others.
Results: ../tuned/h100.jsonl
Problems:
  - DataType: f16
    Sparse: unstructured
    Transpose: TN
    ZerosPercent: [50, 70, 80, 90]
    N: [1, 8, 16, 32]
    Sizes:
      - {M: [4096, 28672], K: 4096}
      - {M: 4096, K: 14336}
      - {M: 8192, K: 28672}

  - DataType: f16
    Sparse: unstructured
    Transpose: TN
    Sizes:
      - {M: 4096, N: [64, 128, 256, 384, 512, 1024, 4096], K: 4096}
      - {M: 28672, N: [128, 512], K: 4096}
      - {M: 4096, N: [128, 512], K: 14336}
