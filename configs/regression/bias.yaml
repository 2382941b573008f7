# A bias alone is added in the registers: along the instruction's rows or its columns, at the edges, and where a ragged
# last row of tiles takes the long way.
Problems:
  - DataType: bf16
    Transpose: TN
    UseBias: [M, N]
    Alpha: 2
    MaxMultiprocessors: 2
    Sizes:
      - {M: 328, N: 267, K: 72, BiasType: bf16, OffsetBias: 1}
      - {M: 331, N: 40, K: 72, Ldd: 336, Batch: 2, BiasPerBatch: true}
    Parameters:
      GlobalSplitU: 1
      DepthU: 64
      Groups:
        - - {MacroTile: 160x256, ClusterDim: 1x1}
          - {MacroTile: 128x48, ClusterDim: 2x1, PingPong: true}

  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPercent: 50
    UseBias: [M, N]
    BiasType: f16
    Sizes: [{M: 136, N: 200, K: 300}]
    Parameters: {MacroTile: 128x192, ClusterSplitU: 2, LocalSplitU: 1, GlobalSplitU: 1}
