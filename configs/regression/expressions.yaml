# Expressions: compiled, interpreted and as a second pass, on each family and with each way to split K.
Problems:
  # Alternate rows. One multiprocessor takes several tiles.
  - DataType: bf16
    Transpose: TN
    Epilogue: &gated
      Name: gated
      Inputs: {bias: per_m, limit: scalar}
      Outputs: {D: "silu(min(even(acc + bias), limit)) * odd(acc + bias)"}
    Sizes: &gated_sizes
      - {M: 256, N: 48, K: 192}
      - {M: 272, N: 136, K: 200, Batch: 2, BiasPerBatch: true, MaxMultiprocessors: 2}
      - {M: 134, N: 41, K: 133, OffsetBias: 1, OutputAmaxD: true, UseScaleCD: true, BiasGradient: D}
      - {M: 134, N: 9, K: 0}
    Parameters:
      MacroTile: 128x128
      DepthU: 64
      ClusterDim: 1x1
      EpilogueKernel: [compiled, interpreted, general]
      Groups: &splits [[{GlobalSplitU: 1}, {GlobalSplitU: 2}, {StreamK: true}]]
  - DataType: bf16
    Transpose: TN
    Epilogue: *gated
    Sizes: *gated_sizes
    Parameters:
      DepthU: 64
      GlobalSplitU: 1
      Groups:
        - - {MacroTile: 128x64, ClusterDim: 2x1, PingPong: true}
          - {MacroTile: 64x32, ClusterDim: 1x1, ClusterSplitU: 2}

  # Halves, with an input of half of M and an output of all of it.
  - DataType: f16
    Transpose: TN
    Epilogue: &halves
      Inputs: {bias: per_m, residual: matrix}
      Outputs: {D: "gelu(first(acc + bias)) * second(acc + bias) + residual", before: acc + bias}
    Sizes: &halves_sizes
      - {M: 272, N: 136, K: 200, Batch: 2, BiasPerBatch: true, MaxMultiprocessors: 2, CEqualD: [false, true]}
      - {M: 150, N: 41, K: 136, Alpha: 0.125, LdMultiple: [1, 16]}
      - {M: 150, N: 90, K: 136, MaxMultiprocessors: 1}  # in the wide pass, the second half starts inside a run
      - {M: 150, N: 9, K: 64, Alpha: 0}
    Parameters:
      MacroTile: 128x128
      DepthU: 64
      ClusterDim: 1x1
      EpilogueKernel: [compiled, interpreted, general]
      Groups: *splits
  # Interpreters on a turned tile, and on one that is staged in several pieces.
  - DataType: f16
    Transpose: TN
    Epilogue: *halves
    Sizes: *halves_sizes
    Parameters:
      DepthU: 64
      GlobalSplitU: 1
      EpilogueKernel: interpreted
      Groups:
        - - {MacroTile: 48x128, ClusterDim: 1x2}
          - {MacroTile: 128x128, ClusterDim: 1x1, PingPong: true, Stages: 6}
  - DataType: f16
    Transpose: TN
    Epilogue: *halves
    Sizes: *halves_sizes
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: [1, 2]}

  # Outputs of four types, and every kind of input.
  - DataType: f16
    Transpose: TN
    Epilogue: &several
      Inputs: {bias: "per_m:f16", scale: per_n, gate: matrix, mask: "matrix:i8", low: scalar, step: "scalar:f32"}
      Outputs:
        D: relu(acc * scale + bias) * gate
        wide:f32: where(mask > 0, acc, low)
        narrow:e4m3: tanh(acc / 16) * gate
        codes:i8: acc / step + 3
    Sizes: &several_sizes
      - {M: 272, N: 136, K: 200, Batch: 2, BiasPerBatch: true, MaxMultiprocessors: 3, CEqualD: true}
      - {M: 144, N: 48, K: 200, Batch: 2, DeviceScalars: true, Alpha: -2, UseScaleAB: Scalar, UseScaleCD: true, OutputAmaxD: true}
      - {M: 139, N: 41, K: 136, LdMultiple: 16}
      - {M: 75, N: 41, K: 133, OffsetBias: 1}
      - {M: 24, N: 9, K: 0}
      - {M: 24, N: 9, K: 64, Alpha: 0}
    Parameters:
      MacroTile: 128x128
      DepthU: 64
      ClusterDim: 1x1
      EpilogueKernel: [compiled, interpreted, general]
      Groups: *splits
  - DataType: f16
    Transpose: TN
    Epilogue: *several
    Sizes: *several_sizes
    Parameters: {MacroTile: 64x32, DepthU: 64, ClusterDim: 1x1, ClusterSplitU: 3, EpilogueKernel: interpreted, GlobalSplitU: 1}

  # A sparse B swaps the operands, and so turns the tile.
  - DataType: f16
    Transpose: TN
    Sparse: B
    Epilogue: [*several, *halves]
    Sizes: &even_sizes
      - {M: 288, N: 136, K: 200, Batch: 2, BiasPerBatch: true, MaxMultiprocessors: 2}
      - {M: 138, N: 41, K: 136, LdMultiple: [1, 16]}
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2]}
  - DataType: f16
    Transpose: TN
    Sparse: B
    Epilogue: *several
    Sizes: *even_sizes
    Parameters: {MacroTile: 64x128, DepthU: 64, ClusterDim: 1x2, PingPong: true, EpilogueKernel: interpreted, GlobalSplitU: 1}
  - DataType: f16
    Transpose: TN
    Sparse: A
    Epilogue: *gated
    Sizes: *even_sizes
    Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2]}

  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    Epilogue: [*gated, *several]
    Sizes: [{M: 264, N: 40, K: 520, Batch: 2, MaxMultiprocessors: 2}, {M: 138, N: 9, K: 261}]
    Parameters: {MacroTile: 128x32, DepthU: 128, Stages: 2, ClusterSplitU: 1, LocalSplitU: 2, Groups: *splits}

  # Consumers that decode, beside finishers.
  - DataType: f16
    Transpose: TN
    CodesA: int4
    ZeroPointsA: true
    Epilogue: [*gated, *several]
    Sizes: *even_sizes
    Parameters: {MacroTile: 128x128, LocalSplitU: 1, EpilogueKernel: interpreted, Groups: *splits}

  # Vectors of scales are part of acc.
  - DataType: e4m3
    DestDataType: bf16
    Transpose: TN
    UseScaleAB: Vector
    Epilogue: *gated
    Sizes: *even_sizes
    Parameters: {MacroTile: 128x128, DepthU: 128, ClusterDim: 1x1, GlobalSplitU: [1, 2]}

  # Every function, in f32 and in f64.
  - DataType: [f32, f64]
    Transpose: TN
    Epilogue:
      Inputs: {x: matrix, shift: per_n, slope: scalar}
      Outputs:
        D: log(1 + exp(-abs(acc) / 8)) + sqrt(max(x, 0)) - erf(shift)
        smooth:f32: swish(acc, slope) + gelu_erf(x) + dgelu(shift, x)
        steps:i32: clamp(acc, -9, 9) * (x <= shift) + (x != 0) + drelu(acc, x)
    Sizes: [{M: 70, N: 37, K: 40, Batch: 2, BiasPerBatch: true, LdMultiple: [1, 16]}]
    Parameters: {Family: mma, MacroTile: 64x64, DepthU: 16, GlobalSplitU: [1, 2]}
  - DataType: f32
    Transpose: TN
    Epilogue: *several
    Sizes: [{M: 70, N: 37, K: 40, Batch: 2}]
    Parameters: {Family: [mma, simt], MacroTile: 64x64, DepthU: 16, EpilogueKernel: interpreted, GlobalSplitU: [1, 2]}
