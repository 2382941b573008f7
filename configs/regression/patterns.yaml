# Triangles of D and staircases, on each family that takes them.
Problems:
  # Odd and even counts of tiles fold differently.
  - DataType: f64
    Transpose: NT
    Pattern: [LowerD, UpperD]
    Beta: 2
    CEqualD: true
    Sizes:
      - {M: 150, N: 150, K: 40, Batch: 2, MaxMultiprocessors: 5}
      - {M: 120, N: 120, K: 72}
    Parameters:
      Family: dmma
      MacroTile: 32x32
      ClusterDim: 1x1
      PingPong: true
      WorkGroupMapping: [1, 8]
      Groups: [[{GlobalSplitU: 1}, {StreamK: true}]]

  - Pattern: [LowerD, UpperD]
    K: 72
    MaxMultiprocessors: 2
    Sizes:
      - {DataType: c32, Transpose: TN, ComplexConjugateA: true, M: 131, N: 131, AlphaImag: 1, Beta: 1, BetaImag: -2}
      - {DataType: c32, Transpose: TN, M: 67, N: 67, Batch: 2, StridedBatched: false, DeviceScalars: true, Beta: 3}
      - {DataType: c32, Transpose: TN, M: 67, N: 67, Alpha: 0, Beta: 2}
      - {DataType: bf16, Transpose: NT, M: 200, N: 200, Beta: [0, 1]}
    Parameters: {MacroTile: 64x64}
  - {DataType: f16, DestDataType: f32, Transpose: TN, Pattern: LowerD, M: 600, N: 600, K: 16, MaxMultiprocessors: 4,
     Parameters: {MacroTile: 128x256, ClusterDim: 2x1}}
  - {DataType: f32, Transpose: NT, Pattern: [UpperD, FallingB], M: 264, N: 264, K: 136, Beta: 1, MaxMultiprocessors: 2,
     Parameters: {Family: [bf16x6, simt], MacroTile: 128x128, EpilogueKernel: compiled}}

  # With 6 splits, some parts of the short tiles are empty.
  - DataType: f32
    Transpose: NN
    LdMultiple: 4
    Beta: 1
    MaxMultiprocessors: 3
    Sizes:
      - {Pattern: [RisingA, FallingA], M: 261, N: 20, K: 261}
      - {Pattern: [RisingB, FallingB], M: 20, N: 261, K: 261, Batch: 2}
    Parameters:
      GlobalSplitU: [1, 6]
      Groups:
        - - {Family: dmma, MacroTile: 64x32, PingPong: true}
          - {Family: mma, MacroTile: 64x64}
          - {Family: bf16x6, MacroTile: 128x32}
          - {Family: simt, MacroTile: 64x64}
