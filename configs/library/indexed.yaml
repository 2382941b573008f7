# The products of contractions, which gather their operands from tensors. Other types have their tensors copied.
Problems:
  - DataType: [f16, bf16]
    Indexed: true
    Transpose: &all [NN, NT, TN, TT]
    Sizes: &any [{M: 2048, N: 2048, K: 1024}]
    Parameters: {MacroTile: [256x32, 256x128], DepthU: 64, PingPong: false}

  - DataType: f32
    Indexed: true
    Transpose: *all
    Sizes: *any
    Parameters:
      DepthU: 32
      Groups:
        - - {MacroTile: 128x32, PingPong: true}
          - {MacroTile: 128x64, PingPong: true}
          - {MacroTile: 128x96, PingPong: false}

  - DataType: f64
    Indexed: true
    Transpose: *all
    Sizes: *any
    Parameters:
      Groups:
        - - {MacroTile: 128x32, DepthU: 16, PingPong: true}
          - {MacroTile: 128x64, DepthU: 16, PingPong: true}
          - {MacroTile: 128x80, DepthU: 32, PingPong: false}
          - {MacroTile: 128x96, DepthU: 16, PingPong: false}
