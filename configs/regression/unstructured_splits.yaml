# Splits that do not divide K. SpInfer reads past its offsets on the first, and past K on the second.
Problems:
  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPercent: 80
    Sizes:
      - {M: 4096, N: 16, K: 4096}
    Parameters: {MacroTile: 256x16, Stages: 2, GlobalSplitU: 7}
  # 12 splits of 64 tiles along K, whether those are 64 deep, as SpInfer's are, or 128.
  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPercent: 80
    Sizes:
      - {M: 256, N: 16, K: [4096, 8192]}
    Parameters: {MacroTile: 256x16, Stages: 2, GlobalSplitU: 12}
