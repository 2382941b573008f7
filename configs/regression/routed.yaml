# Routed products. Sizes leave experts empty, give others several tiles, and end tiles at any column.
Problems:
  # Every width of a tile, gathered or not, with the ways to D and of splitting K.
  - DataType: bf16
    Transpose: TN
    LdMultiple: 8
    Routing: [random, uneven]
    Sizes:
      - {M: 136, N: 150, K: 136, Batch: 5}
      - {M: 64, N: 70, K: 200, Batch: 70, Gathered: true, UseBias: M, BiasPerBatch: true}
      - {M: 70, N: 300, K: 72, Batch: 2, Gathered: true, Beta: 2, OutputAmaxD: true, LdMultiple: 1}
    Parameters:
      DepthU: 64
      Groups:
        - - {MacroTile: 64x48, GlobalSplitU: 1, WorkGroupMapping: 2}
          - {MacroTile: 64x48, GlobalSplitU: 2}
          - {MacroTile: 128x160, ClusterDim: 2x1}
          - {MacroTile: 64x16, ClusterSplitU: 2}
          - {MacroTile: 64x32, PingPong: true}
          - {Family: simt, MacroTile: 64x64}

  # The most experts; no product; and an A that is not K-major, with a wide D.
  - {DataType: bf16, Transpose: TN, Routing: random, M: 8, N: 40, K: [0, 16], Batch: 1024, UseBias: M, BiasPerBatch: true,
     Parameters: {MacroTile: 64x48, DepthU: 64}}
  - {DataType: f16, DestDataType: f32, Transpose: NN, Routing: uneven, M: 72, N: 150, K: 72, Batch: 4,
     Parameters: {MacroTile: 32x64, DepthU: 64}}
  - {DataType: f32, Transpose: TN, Routing: uneven, Gathered: [false, true], M: 72, N: 90, K: 40, Batch: 4,
     Parameters: {MacroTile: 64x32}}

  # Gates, compiled in and in a second pass. Compressed weights pair whole bands.
  - Transpose: TN
    Routing: uneven
    M: 384
    N: 70
    K: 264
    Batch: 4
    BiasPerBatch: true
    Sizes:
      - {DataType: bf16, Gathered: true}
      - {DataType: f16, Sparse: A, MaxMultiprocessors: [0, 1]}
      - {DataType: bf16, CodesA: int4, ZeroPointsA: true, Gathered: true}
    Epilogue:
      Inputs: {bias: per_m, share: per_n}
      Outputs: {D: "silu(first(acc + bias)) * second(acc) * share", gate: "first(acc)"}
    Parameters: {MacroTile: 256x48, GlobalSplitU: [1, 2]}
  - DataType: bf16
    Transpose: TN
    Routing: uneven
    Sizes:
      - {M: 136, N: 70, K: 136, Batch: 4}
      - {M: 136, N: 70, K: 136, Batch: [4, 50], MaxMultiprocessors: 1}  # the wide pass, across experts' ends
    BiasPerBatch: true
    Epilogue: &residual
      Inputs: {bias: per_m, residual: matrix}
      Outputs: {D: "relu(acc + bias) + residual"}
    Parameters: {MacroTile: 64x48, DepthU: 64, EpilogueKernel: [compiled, interpreted, general]}

  # Finishers, which find each expert's tiles themselves, beside producers that gather.
  - {DataType: bf16, Transpose: TN, Routing: uneven, M: 136, N: 150, K: 136, Batch: [3, 40], Gathered: [false, true],
     MaxMultiprocessors: 2, BiasPerBatch: true, Epilogue: *residual,
     Parameters: {MacroTile: 128x32, DepthU: 64, ClusterDim: 1x1, PingPong: false, EpilogueKernel: interpreted,
                  GlobalSplitU: [1, 2]}}

  # Decoded weights, whose warpgroups take turns, and a K that is reordered as the rows are gathered.
  - {DataType: bf16, CodesA: int4, ReorderedA: [false, true], Gathered: [false, true], Transpose: TN, Routing: uneven,
     M: 136, N: 60, K: 640, Batch: 6, Parameters: {MacroTile: 128x16, LocalSplitU: 4, ClusterSplitU: [1, 2]}}

  # Block-scaled tokens, whose tiles start inside a unit of scales.
  - DataType: e4m3
    CodesA: e4m3
    BlockA: 128x128
    CodesB: e4m3
    Transpose: TN
    Routing: [random, uneven]
    Sizes: [{M: 256, N: 191, K: 264, Batch: 5}]
    Parameters:
      Groups:
        - - {MacroTile: 128x48, SwapOperands: false, ClusterDim: 2x1}
          - {MacroTile: 128x128, SwapOperands: true, ClusterDim: 1x1}
          - {MacroTile: 128x256, SwapOperands: true, ClusterDim: 2x1}
  - DataType: e4m3
    CodesA: e4m3
    BlockA: 128x128
    CodesB: e4m3
    Transpose: TN
    Routing: uneven
    Sizes: [{M: 384, N: 128, K: 256, Batch: 3}]
    Epilogue: {Outputs: {D: "silu(first(acc)) * second(acc)"}}
    Parameters: {Groups: [[{MacroTile: 256x16, SwapOperands: false}, {MacroTile: 128x64, SwapOperands: true}]]}
