# f32, f64 and complex types by TMA. The mma kernels of complete.yaml take what TMA cannot read.
Problems:
  - DataType: [f32, f64]
    Transpose: [NN, NT, TN, TT]
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters:
      Family: dmma
      ClusterDim: 1x1
      DepthU: 16
      Groups:
        - - {MacroTile: 128x128, PingPong: false}
          - {MacroTile: 128x64, PingPong: false}
          - {MacroTile: 64x64, PingPong: true}
          - {MacroTile: 32x32, PingPong: true}
          - {MacroTile: 32x16, PingPong: true}
