# A D that is quantised as tokens. Its rows end inside a line, and its columns inside a tile.
Problems:
  # By the kernel: where a team has whole lines, and where two share them.
  - &plain
    DataType: bf16
    Transpose: TN
    CodesD: e4m3
    LdMultiple: 8
    Sizes:
      - {M: 300, N: 70, K: 72, Batch: 2, UseBias: M, ActivationType: sigmoid}
      - {M: 300, N: 64, K: 72, UseBias: M, ActivationType: sigmoid, SpecialValues: true}
    Parameters:
      DepthU: 64
      Groups:
        - - {MacroTile: 128x48, ClusterDim: 2x1}
          - {MacroTile: 128x8, PingPong: true}
          - {MacroTile: 256x128, SwapOperands: true, ClusterDim: 1x1}
  - <<: *plain
    Sizes:
      - {M: 512, N: 70, K: 136}
      - {M: 512, N: 70, K: 136, Batch: 3, Routing: uneven, CodesA: int4}
    Epilogue:
      Inputs: {bias: per_m, share: per_n}
      Outputs: {D: "silu(first(acc + bias)) * second(acc) * share"}
    Parameters: {MacroTile: 256x8, LocalSplitU: 2}
  - <<: *plain
    Sizes: [{DataType: e4m3, CodesA: e4m3, BlockA: 128x128, CodesB: e4m3, M: 256, N: 150, K: 136, Batch: 3, Routing: random}]
    Parameters: {MacroTile: 128x128, SwapOperands: true}

  # By a second pass: a narrow tile, a split K, a matrix among the inputs, and nothing to multiply.
  - <<: *plain
    Sizes:
      - {M: 130, N: 20, K: [0, 136]}
      - {M: 130, N: 20, K: 136, Beta: 1, CEqualD: true, DestDataType: f32}
      - {M: 0, N: 20, K: 8}
    Parameters: {MacroTile: 64x48, DepthU: 64, EpilogueKernel: general, GlobalSplitU: [1, 2]}
