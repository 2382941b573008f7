# Unstructured weights: every kind of mask, and the splits that other libraries have got wrong.
Problems:
  # Full tiles beside empty ones, empty rows, no zeros and nothing else, at sizes off the tile.
  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPercent: [0, 50, 100]
    ZerosPattern: [uneven, tiles]
    Sizes:
      - {M: 300, N: 13, K: 1100}
    Parameters:
      MacroTile: [128x16, 256x16]
      Stages: 2
      GlobalSplitU: 1
  # A cluster's wide sums take the place of the stages, between one tile and the next.
  - DataType: f16
    Transpose: TN
    Sparse: unstructured
    ZerosPercent: 50
    Sizes:
      - {M: 520, N: 200, K: [128, 900]}
    Parameters: {MacroTile: 128x192, ClusterSplitU: 2, LocalSplitU: 1, GlobalSplitU: 1}
