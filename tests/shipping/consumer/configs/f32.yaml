Problems:
  - {DataType: f32, M: 8, N: 8, K: 8, Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8}}
