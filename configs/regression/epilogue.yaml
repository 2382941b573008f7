# Every activation, after the fused epilogue and after the split-K reduction, and the calls with no product.
Problems:
  - DataType: f16
    DestDataType: [f16, f32]
    Transpose: TN
    UseBias: M
    ActivationType: [abs, relu, leakyrelu, clippedrelu, sigmoid, silu, gelu, geluscaling, tanh]
    Sizes:
      - {M: 75, N: 41, K: 136, Alpha: 0.125, Beta: 0.3, ActivationP0: 0.5, ActivationP1: 1.5}
      - {M: 75, N: 41, K: 136, ActivationP0: 2, ActivationP1: 9}
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2]}

  - DataType: f16
    Transpose: TN
    Sparse: [none, A]
    Beta: [0, 1, 2]
    CEqualD: [false, true]
    Sizes:
      - {M: 24, N: 9, K: 0, Batch: 2}
      - {M: 24, N: 9, K: 64, Alpha: 0, UseBias: [none, N], UseScaleAlphaVec: [none, M]}
      - {M: 0, N: 9, K: 64}
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: 2}

  # Many splits of a small D, which several threads of the reduction share.
  - DataType: f16
    Transpose: TN
    Sizes:
      - {M: 75, N: 9, K: 4500, Batch: 2, Beta: 2}
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [5, 9, 17, 67]}
