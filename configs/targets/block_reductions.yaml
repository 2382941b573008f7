# Sums and maxima that cross the warps of a block. With waves of 64 these blocks have 256, 512 and 1024 threads.
Problems:
  - {DataType: f16, DestDataType: f32, Transpose: TN, M: 75, N: 41, K: 700, LdMultiple: 8, OutputAmaxD: true, BiasGradient: D,
     Parameters: {MacroTile: [16x16, 32x16, 32x32], DepthU: 128, LocalSplitU: 4, GlobalSplitU: [1, 2]}}
