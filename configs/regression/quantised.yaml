# Each decoder of the quantised family, and each way of laying out the scales.
Problems:
  - {DataType: bf16, CodesA: int4, Transpose: TN, M: 203, N: 19, K: 680, Parameters: {MacroTile: 128x16, LocalSplitU: [1, 4]}}
  - {DataType: e4m3, CodesA: e4m3, BlockA: 128x128, CodesB: e4m3, Transpose: TN, M: 203, N: 70, K: 680, Parameters: {MacroTile: 128x64, SwapOperands: [false, true]}}
  - {DataType: [f16, bf16], CodesA: [int8, mxfp4, nvfp4, e4m3, e5m2, e2m3], Transpose: TN, M: 203, N: 19, K: 680, Parameters: {MacroTile: 256x16}}
  - {DataType: f16, CodesA: int4, BlockA: 1x96, ZeroPointsA: true, ReorderedA: true, M: 203, N: 19, K: 680, Parameters: {Family: [auto, simt]}}
