# Quantised operands: each decoder and layout of scales, crossed with the ways to split K, batches and epilogues.
Problems:
  - Transpose: TN
    M: 203
    N: 19
    K: 680
    Sizes:
      - {DataType: [f16, bf16], CodesA: [int4, int8, mxfp4, nvfp4, e4m3]}
      - {DataType: f16, CodesA: int4, BlockA: 1x32, ZeroPointsA: true}
      - {DataType: bf16, CodesA: int8, BlockA: 1xall, ZeroPointsA: true}
      - {DataType: bf16, CodesA: e4m3, BlockA: 128x128}
    Parameters: {MacroTile: 128x16, LocalSplitU: 4}

  - DataType: bf16
    CodesA: int4
    Transpose: TN
    M: 403
    N: 29
    K: [200, 900]
    Batch: 2
    Beta: 1
    UseBias: true
    MaxMultiprocessors: 6
    Parameters:
      Groups:
        - - {MacroTile: 256x16, LocalSplitU: 2, ClusterSplitU: 2}
          - {MacroTile: 192x64, LocalSplitU: 1, GlobalSplitU: 3}
          - {MacroTile: 192x64, LocalSplitU: 1, StreamK: true}

  - DataType: e4m3
    CodesA: e4m3
    BlockA: 128x128
    CodesB: e4m3
    Transpose: TN
    M: 303
    N: 140
    K: 680
    ActivationType: [none, gelu]
    MaxMultiprocessors: 6
    Parameters:
      Groups:
        - - {MacroTile: 64x16, SwapOperands: false, ClusterSplitU: 2}
          - {MacroTile: 128x128, SwapOperands: true, ClusterDim: 2x1}
          - {MacroTile: 128x128, SwapOperands: true, ClusterDim: 2x1, GlobalSplitU: 2}

  # Tokens are gathered by GPTQ's order of K, and what no kernel decodes in registers goes through the workspace.
  - M: 203
    N: 19
    K: 680
    Sizes:
      - {DataType: f16, CodesA: int4, BlockA: 1x96, ZeroPointsA: true, ReorderedA: true}
      - {DataType: bf16, CodesA: e2m3, CodesB: mxfp4, Transpose: TN}
    Parameters: {Family: [auto, simt]}
