# The quantised shapes that the library is tuned on: layers of Llama and DeepSeek, while they decode.
Results: ../tuned/h200-quantised.jsonl
Problems:
  - DataType: bf16
    CodesA: int4
    Transpose: TN
    Sizes:
      - {M: [4096, 6144, 28672], N: [1, 16], K: 4096}
      - {M: 4096, N: [1, 16], K: 14336}
      - {M: 8192, N: [1, 16], K: 28672}

  - DataType: e4m3
    CodesA: e4m3
    BlockA: 128x128
    CodesB: e4m3
    Transpose: TN
    N: 64
    Sizes:
      - {M: 2112, K: 7168}
      - {M: 24576, K: 1536}
