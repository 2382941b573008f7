# Kernels that decode the common quantised weights in registers, and those for block-scaled e4m3. Any other
# quantisation is decoded into the workspace, for the dense kernels.
Problems:
  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: [f16, bf16], CodesA: int4, ZeroPointsA: [false, true]}
      - {DataType: [f16, bf16], CodesA: [mxfp4, nvfp4, int8]}
      - {DataType: [f16, bf16], CodesA: e4m3, BlockA: [1xall, 128x128]}
    Parameters:
      Groups:
        - - {MacroTile: 128x8, LocalSplitU: 4}
          - {MacroTile: 64x16, LocalSplitU: 4}
          - {MacroTile: 64x16, LocalSplitU: 4, ClusterSplitU: 2}
          - {MacroTile: 256x16, LocalSplitU: 2}
          - {MacroTile: 64x32, LocalSplitU: 4}
          - {MacroTile: 64x32, LocalSplitU: 4, ClusterSplitU: 2}
          - {MacroTile: 64x64, LocalSplitU: 2}
          - {MacroTile: 64x64, LocalSplitU: 2, ClusterSplitU: 2}
          - {MacroTile: 128x64, LocalSplitU: 1}
          - {MacroTile: 128x128, LocalSplitU: 1}
          - {MacroTile: 192x128, LocalSplitU: 1}

  # These add a few percent. The rarer pairs of a type and codes do without.
  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: f16, CodesA: int4, ZeroPointsA: [false, true]}
      - {DataType: bf16, CodesA: [int4, int8, mxfp4, nvfp4]}
      - {DataType: bf16, CodesA: e4m3, BlockA: 128x128}
    Parameters:
      Groups:
        - - {MacroTile: 128x8, LocalSplitU: 4, ClusterSplitU: 2}
          - {MacroTile: 256x8, LocalSplitU: 2}
          - {MacroTile: 128x16, LocalSplitU: 4, ClusterSplitU: 2}
          - {MacroTile: 192x64, LocalSplitU: 1, ClusterSplitU: 2}
          - {MacroTile: 256x64, LocalSplitU: 1}
          - {MacroTile: 128x128, LocalSplitU: 1, ClusterSplitU: 2}

  # Not every decoder leaves enough registers for the tiles below.
  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: [f16, bf16], CodesA: [int4, int8]}
      - {DataType: [f16, bf16], CodesA: e4m3, BlockA: [1xall, 128x128]}
      - {DataType: bf16, CodesA: [mxfp4, nvfp4]}
    Parameters: {MacroTile: 256x32, LocalSplitU: 2}

  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: [f16, bf16], CodesA: int4}
      - {DataType: bf16, CodesA: [mxfp4, nvfp4]}
    Parameters: {MacroTile: 128x32, LocalSplitU: 4}

  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: [f16, bf16], CodesA: int4, ZeroPointsA: true}
      - {DataType: f16, CodesA: [mxfp4, nvfp4]}
    Parameters: {MacroTile: 128x32, LocalSplitU: 2}

  - Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Sizes:
      - {DataType: [f16, bf16], CodesA: int4, ZeroPointsA: [false, true]}
      - {DataType: [f16, bf16], CodesA: int8}
    Parameters: {MacroTile: 256x128, LocalSplitU: 1}

  # gfx950 and gfx1250 multiply two MX operands as they are. On Hopper these are kernels from above.
  - {DataType: bf16, CodesA: mxfp4, Transpose: TN, M: 4096, N: 256, K: 4096,
     Sizes: [{CodesB: mxfp4}, {CodesB: e4m3, ScaleTypeB: e8m0, BlockB: 1x32}],
     Parameters: {MacroTile: [128x64, 128x128, 192x128], LocalSplitU: 1}}

  - DataType: e4m3
    CodesA: e4m3
    BlockA: 128x128
    CodesB: e4m3
    Transpose: TN
    M: 4096
    N: 256
    K: 4096
    Parameters:
      ClusterDim: 1x1
      Groups:
        - - {MacroTile: 64x16, SwapOperands: false}
          - {MacroTile: 64x16, SwapOperands: false, ClusterSplitU: 2}
          - {MacroTile: 192x16, SwapOperands: false}
          - {MacroTile: 64x32, SwapOperands: false, ClusterSplitU: 2}
          - {MacroTile: 64x64, SwapOperands: true, Stages: 6}
          - {MacroTile: 64x64, SwapOperands: true, Stages: 6, ClusterSplitU: 2}
          - {MacroTile: 64x128, SwapOperands: true}
          - {MacroTile: 128x128, SwapOperands: true}
          - {MacroTile: 192x128, SwapOperands: true}
          - {MacroTile: 128x256, SwapOperands: true}
