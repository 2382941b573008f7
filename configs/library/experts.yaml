# Routed products, for layers of experts: plain ones, which also take a bias, and SwiGLU. Python generates other
# formats and epilogues on demand, with these tiles.
Problems:
  - <<: &routed {Transpose: TN, Routing: random, M: 4096, N: 256, K: 4096, Batch: 8}
    DataType: [f16, bf16]
    Parameters: &dense_tiles
      Groups:
        - - {MacroTile: 64x16, DepthU: 256, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x32, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x96, DepthU: 128, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x144, DepthU: 64, ClusterDim: 1x1, PingPong: true}
          - {MacroTile: 128x256, DepthU: 64, ClusterDim: 2x1}
  - <<: *routed
    DataType: [f16, bf16]
    Epilogue: &swiglu {Outputs: {D: "silu(first(acc)) * second(acc)"}}
    Parameters: *dense_tiles

  - <<: [*routed, &int4 {DataType: bf16, CodesA: int4}]
    Parameters:
      Groups:
        - - {MacroTile: 64x16, LocalSplitU: 4}
          - {MacroTile: 128x8, LocalSplitU: 4}
          - {MacroTile: 256x8, LocalSplitU: 2}
          - {MacroTile: 256x16, LocalSplitU: 2}
          - {MacroTile: 256x32, LocalSplitU: 1}
          - {MacroTile: 256x96, LocalSplitU: 1}
          - {MacroTile: 192x160, LocalSplitU: 1}
  - <<: [*routed, *int4]
    Epilogue: {Outputs: {D: "silu(even(acc)) * odd(acc)"}}
    Parameters:
      Groups:
        - - {MacroTile: 64x16, LocalSplitU: 4}
          - {MacroTile: 128x8, LocalSplitU: 4}
          - {MacroTile: 256x8, LocalSplitU: 2}
          - {MacroTile: 256x16, LocalSplitU: 2}
          - {MacroTile: 256x32, LocalSplitU: 1}
          - {MacroTile: 256x80, LocalSplitU: 1}
          - {MacroTile: 192x128, LocalSplitU: 1}
  - <<: [*routed, *int4]
    Epilogue: *swiglu
    Parameters:
      Groups:
        - - {MacroTile: 128x8, LocalSplitU: 4}
          - {MacroTile: 256x8, LocalSplitU: 2}
          - {MacroTile: 256x16, LocalSplitU: 2}
          - {MacroTile: 256x32, LocalSplitU: 1}
          - {MacroTile: 256x96, LocalSplitU: 1}

  - <<: [*routed, &block_scaled {DataType: e4m3, CodesA: e4m3, BlockA: 128x128, CodesB: e4m3}]
    Parameters:
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 128x16, SwapOperands: false, Stages: 5}
          - {MacroTile: 256x32, SwapOperands: false}
          - {MacroTile: 256x96, SwapOperands: false}
          - {MacroTile: 192x128, SwapOperands: true}
  - <<: [*routed, *block_scaled]
    Epilogue: *swiglu
    CodesD: [none, e4m3]
    Parameters:
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 128x64, SwapOperands: true}
          - {MacroTile: 256x32, SwapOperands: false}
          - {MacroTile: 256x96, SwapOperands: false}
          - {MacroTile: 128x256, SwapOperands: true}
