# Kernels for shapes that were not tuned. They are those that added most, out of some 250 that were timed on
# random shapes.
Problems:
  - DataType: [f16, bf16]
    Transpose: [NN, NT, TN, TT]
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]  # not a tuned shape, which would bring only its winner
    Parameters:
      Groups:
        - - {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1}
          - {MacroTile: 64x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x256, DepthU: 64, ClusterDim: 2x1}
          - {MacroTile: 64x16, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 16x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 192x192, DepthU: 64, ClusterDim: 1x2}
          - {MacroTile: 192x256, DepthU: 64, ClusterDim: 2x1}
          - {MacroTile: 32x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x32, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 192x128, DepthU: 64, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x64, DepthU: 64, ClusterDim: 1x1, PingPong: false}
          - {MacroTile: 128x192, DepthU: 64, ClusterDim: 1x1, PingPong: false}

  # These add nothing in the other layouts.
  - DataType: [f16, bf16]
    Transpose: [NN, TN]
    Sizes: *any
    Parameters:
      DepthU: 64
      Groups: [[{MacroTile: 128x224, ClusterDim: 2x1}, {MacroTile: 128x96, ClusterDim: 1x1, PingPong: false}]]
  - DataType: [f16, bf16]
    Transpose: [NN, NT, TN]
    Sizes: *any
    Parameters: {DepthU: 64, Groups: [[{MacroTile: 128x96, ClusterDim: 1x2}, {MacroTile: 128x160, ClusterDim: 2x1}]]}
  - DataType: [f16, bf16]
    Transpose: [NN, TN, TT]
    Sizes: *any
    Parameters:  # the second is from above, for targets that cannot have the first
      {DepthU: 64, Groups: [[{MacroTile: 192x160, ClusterDim: 2x1}, {MacroTile: 128x128, ClusterDim: 1x1}]]}
  - DataType: [f16, bf16]
    Transpose: [TN, TT]
    Sizes: *any
    Parameters: {DepthU: 64, Groups: [[{MacroTile: 96x128, ClusterDim: 2x1}, {MacroTile: 160x128, ClusterDim: 1x2}]]}

  # Batches of matrices of about 32 x 32.
  - DataType: [f16, bf16]
    Transpose: [NN, NT, TN, TT]
    Sizes: *any
    Parameters: {MacroTile: 64x32, DepthU: 32, ClusterDim: 1x1, PingPong: true}

  # A tensor times a small matrix: millions of rows, and a short K.
  - DataType: [f16, bf16]
    Transpose: [NN, TN]
    Sizes: *any
    Parameters: {MacroTile: 128x32, DepthU: 64, ClusterDim: 1x1, PingPong: true}

  # The layers of neural networks have the most shapes.
  - DataType: [f16, bf16]
    Transpose: TN
    Sizes: *any
    Parameters:
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 64x8, DepthU: 256, PingPong: true}
          - {MacroTile: 48x64, DepthU: 128, PingPong: true}
          - {MacroTile: 64x48, DepthU: 128, PingPong: true}
          - {MacroTile: 96x64, DepthU: 64, PingPong: true}
          - {MacroTile: 112x64, DepthU: 64, PingPong: true}
          - {MacroTile: 96x128, DepthU: 64, PingPong: false}
          - {MacroTile: 144x128, DepthU: 64, PingPong: false}
          - {MacroTile: 160x128, DepthU: 64, PingPong: false}

  - DataType: e4m3
    Transpose: TN
    Sizes: *any
    Parameters:
      Groups:
        - - {MacroTile: 128x256, DepthU: 128, ClusterDim: 2x1}
          - {MacroTile: 128x128, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 128x64, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 128x32, DepthU: 256, ClusterDim: 1x1}
          - {MacroTile: 64x64, DepthU: 256, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x32, DepthU: 256, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x16, DepthU: 256, ClusterDim: 1x1, PingPong: true}

  - DataType: [f16, bf16]
    Sparse: A
    Transpose: [TN, TT]
    Sizes: *any
    Parameters:
      Groups:
        - - {MacroTile: 192x128, DepthU: 64, ClusterDim: 2x1}
          - {MacroTile: 64x32, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 192x192, DepthU: 64, ClusterDim: 2x1}
          - {MacroTile: 64x16, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x64, DepthU: 64, ClusterDim: 2x1, PingPong: true}
          - {MacroTile: 128x160, DepthU: 64, ClusterDim: 2x1}
          - {MacroTile: 256x160, DepthU: 64, ClusterDim: 2x1}
  - DataType: [f16, bf16]
    Sparse: A
    Transpose: TN
    Sizes: *any
    Parameters: {MacroTile: [128x96, 192x160], DepthU: 64, ClusterDim: 2x1}

  # The mirror images of seven of those.
  - DataType: [f16, bf16]
    Sparse: B
    Transpose: [TN, NN]
    Sizes: *any
    Parameters:
      Groups:
        - - {MacroTile: 128x192, DepthU: 64, ClusterDim: 1x2}
          - {MacroTile: 32x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 96x128, DepthU: 64, ClusterDim: 1x2}
          - {MacroTile: 160x192, DepthU: 64, ClusterDim: 1x2}
          - {MacroTile: 192x192, DepthU: 64, ClusterDim: 1x2}
          - {MacroTile: 16x64, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 64x128, DepthU: 64, ClusterDim: 1x2, PingPong: true}

  - DataType: [f16, bf16]
    Sparse: unstructured
    Transpose: TN
    Sizes: *any
    Parameters:
      ClusterSplitU: 1
      Groups:
        - - {MacroTile: 128x8, LocalSplitU: 2}
          - {MacroTile: 256x8, LocalSplitU: 2}
          - {MacroTile: 128x16, LocalSplitU: 2}
          - {MacroTile: 128x32, LocalSplitU: 2}
          - {MacroTile: 256x32, LocalSplitU: 2}
          - {MacroTile: 128x64, LocalSplitU: 2}
          - {MacroTile: 128x8, LocalSplitU: 4}
          - {MacroTile: 256x16, LocalSplitU: 1}
          - {MacroTile: 128x96, LocalSplitU: 1}
          - {MacroTile: 128x128, LocalSplitU: 1}
          - {MacroTile: 128x192, LocalSplitU: 1}
          - {MacroTile: 128x256, LocalSplitU: 1}
