# The dense shapes that the library is tuned on. Other shapes get the winner that the cost model likes best.
Results: [../tuned/h100.jsonl, ../tuned/h200.jsonl]
Problems:
  - DataType: bf16
    Transpose: TN
    Sizes:
      - {M: 1024, N: 1024, K: 1024}
      - {M: 2048, N: 2048, K: 2048}
      - {M: 4096, N: 4096, K: 4096}
      - {M: 8192, N: 8192, K: 8192}
      # The layers of language models. Those that bench/calls.csv times are left to the cost model.
      - {M: [4096, 6144, 28672], N: &tokens [128, 512, 2048], K: 4096}
      - {M: 4096, N: *tokens, K: 14336}
      - {M: 8192, N: [1, 16, 64, 128, 512, 2048], K: 28672}
      # A small matrix times a tensor.
      - {M: 96, N: 1040000, K: 96}

  - DataType: f16
    Sizes:
      - {Transpose: [NN, NT, TN, TT], M: 4096, N: 4096, K: 4096}
      # Batched
      - {Transpose: TN, M: 512, N: 512, K: 64, Batch: 192}
      - {Transpose: NN, M: 64, N: 512, K: 512, Batch: 192}
      - {Transpose: TN, M: 2048, N: 2048, K: 128, Batch: 32}
      - {Transpose: NN, M: 128, N: 2048, K: 2048, Batch: 32}
      - {Transpose: NN, M: 64, N: 64, K: 64, Batch: 8192}
      - {Transpose: TN, M: 1536, N: 128, K: 4096, Batch: 16}
      # Deep K
      - {Transpose: NT, M: 128, N: 128, K: 65536}
      - {Transpose: NT, M: 512, N: 512, K: 32768}
      - {Transpose: TN, M: 256, N: 64, K: 131072}
      - {Transpose: NT, M: 768, N: 3072, K: 16384}
      - {Transpose: NN, M: 512, N: 8, K: 500000}
      - {Transpose: TN, M: 1024, N: 16, K: 500000}
      # Ragged
      - {Transpose: TN, M: 50257, N: 2048, K: 768}
      - {Transpose: NN, M: 4095, N: 4097, K: 4099}
      - {Transpose: TN, M: 1000, N: 1000, K: 1000}
      - {Transpose: NT, M: 3001, N: 3001, K: 3001}
      - {Transpose: NN, M: 35, N: 8457, K: 4096}
      - {Transpose: TN, M: 5124, N: 9124, K: 2560}
      - {Transpose: NN, M: 1760, N: 7000, K: 1760}
      - {Transpose: TN, M: 2500, N: 333, K: 4100}

  # 8-bit floats
  - DataType: e4m3
    Transpose: TN
    Sizes:
      - {M: 4096, N: 4096, K: 4096}
      - {M: 8192, N: 8192, K: 8192}
      - {M: 28672, N: [64, 2048], K: 4096}
      - {M: 6144, N: 16, K: 4096}
      - {M: 4096, N: 128, K: 14336}

  - DataType: [i8, tf32]
    Transpose: TN
    Sizes: [{M: 4096, N: [32, 4096], K: 4096}]
