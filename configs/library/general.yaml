# The middling tiles that tuning left out for some transposes, so that the cost model can fill the GPU at any size.
Problems:
  - DataType: [f16, bf16]
    Transpose: [NN, NT, TN, TT]
    Sizes: [{M: 2048, N: 2048, K: 2048}]
    Parameters:
      DepthU: 64
      Groups:
        - - {MacroTile: 128x256, ClusterDim: 2x1}
          - {MacroTile: 128x192, ClusterDim: 1x1}
          - {MacroTile: 128x160, ClusterDim: 1x1}
          - {MacroTile: 128x128, ClusterDim: 1x1}
          - {MacroTile: 128x96, ClusterDim: 1x1}
          - {MacroTile: 128x64, ClusterDim: 1x1}
          - {MacroTile: 64x128, ClusterDim: 1x1}
          - {MacroTile: 64x64, ClusterDim: 1x1}
