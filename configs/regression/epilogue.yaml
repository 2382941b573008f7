# Every activation, after the fused epilogue and after the split-K reduction, and the calls with no product.
Problems:
  - DataType: f16
    DestDataType: [f16, f32]
    Transpose: TN
    UseBias: M
    ActivationType: [abs, relu, leakyrelu, clippedrelu, clamp, sigmoid, silu, swish, gelu, geluscaling, gelu_erf, tanh]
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

  # The smooth activations in f64, and the gradients that read E.
  - DataType: f64
    Transpose: TN
    ActivationType: [sigmoid, silu, swish, gelu, geluscaling, gelu_erf, tanh, dgelu, drelu]
    Sizes: [{M: 35, N: 21, K: 40, Alpha: 0.125, ActivationP0: 0.3, ActivationP1: 1.1, OutputAmaxD: true}]
    Parameters: {MacroTile: 64x64, DepthU: 16, GlobalSplitU: [1, 2]}
  - DataType: f16
    Transpose: TN
    Sizes: [{M: 75, N: 41, K: 136, ActivationType: [dgelu, drelu], DataTypeE: [f16, bf16, f32]}]
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2]}

  # Zeros that only the device knows of, and outputs beside D with nothing to multiply.
  - Transpose: TN
    M: 136
    N: 72
    Sizes:
      - {DataType: f16, DestDataType: [f16, f32], K: 136, DeviceScalars: true, Alpha: [0, 2], Beta: [0, 1]}
      - {DataType: f16, K: 0, Beta: [0, 2], UseE: true, OutputAmaxD: true, UseScaleCD: true, UseScaleAB: Vector}
      - {DataType: f16, K: 64, M: 0, OutputAmaxD: true}
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2]}
