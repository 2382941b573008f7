# Crosses the pairs of features that the other configs do not.
# Written by `tilesmith check --close-gaps`.
Problems:
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 256, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Sparse: A, M: 264, N: 133, K: 328, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetC: 1, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 256, N: 133, K: 512, Batch: 2, Alpha: -2, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: A, M: 384, N: 133, K: 512, Batch: 2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Sparse: A, M: 264, N: 384, K: 328, Alpha: -2, Beta: 3, BiasType: f16, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 384, N: 384, K: 328, Batch: 2, Alpha: -2, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: A, M: 264, N: 133, K: 328, Batch: 2, Beta: 3, BiasType: bf16, UseScaleAlphaVec: M, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 264, N: 384, K: 328, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, ActivationType: abs, StrideA: 0, StrideB: 0, StrideC: 0, OffsetD: 1, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Sparse: B, M: 384, N: 384, K: 328, Batch: 2, Alpha: -2, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 264, N: 133, K: 512, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, OffsetB: 1, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 264, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, StrideB: 0, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Sparse: B, M: 256, N: 384, K: 512, Batch: 2, Alpha: -2, BiasType: bf16, BiasPerBatch: true, OffsetA: 1, StrideB: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 384, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, BiasType: bf16, OffsetBias: 1, ActivationType: abs, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 264, N: 384, K: 512, Batch: 2, Alpha: -2, BiasType: bf16, OffsetA: 1, StrideC: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Sparse: B, M: 264, N: 133, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetA: 1, OffsetB: 1, StrideC: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 384, N: 133, K: 328, Beta: 3, CEqualD: true, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, OffsetA: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 264, N: 384, K: 328, Alpha: -2, StrideB: 0, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 256, N: 384, K: 512, Batch: 2, UseBias: M, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, StrideB: 0, StrideD: 160000, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, M: 264, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: M, OffsetA: 1, OffsetB: 1, StrideC: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, M: 384, N: 133, K: 512, Beta: 3, CEqualD: true, UseBias: M, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, M: 203, N: 384, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, M: 203, N: 256, K: 328, Batch: 2, CEqualD: true, BiasType: bf16, OffsetA: 1, StrideB: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TN, M: 264, N: 384, K: 512, Batch: 2, Beta: 3, UseBias: M, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, M: 384, N: 133, K: 512, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, M: 203, N: 256, K: 299, Alpha: -2, UseBias: M, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: abs, StrideB: 0, OffsetB: 1, OffsetD: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, StrideA: 0, StrideB: 0, StrideC: 0, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TN, M: 384, N: 256, K: 328, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, ActivationType: abs, OffsetB: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, M: 256, N: 133, K: 328, Batch: 2, Alpha: -2, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, StrideB: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 256, N: 384, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, StrideB: 0, StrideC: 0, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: A, M: 256, N: 133, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: A, M: 203, N: 256, K: 512, Batch: 2, Beta: 3, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideB: 0, StrideC: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 256, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideD: 160000, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 203, N: 133, K: 512, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: A, M: 264, N: 384, K: 328, Batch: 2, Alpha: -2, BiasPerBatch: true, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: A, M: 384, N: 384, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, OffsetBias: 1, ActivationType: abs, StrideB: 0, StrideD: 160000, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: A, M: 256, N: 384, K: 512, Batch: 2, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: B, M: 256, N: 384, K: 512, Batch: 2, Alpha: -2, UseBias: N, BiasType: f16, UseScaleAlphaVec: M, StrideA: 0, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: B, M: 384, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: B, M: 264, N: 256, K: 512, Alpha: -2, BiasType: bf16, OffsetBias: 1, OffsetA: 1, StrideC: 0, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: B, M: 256, N: 256, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: M, BiasPerBatch: true, ActivationType: leakyrelu, OffsetA: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: B, M: 264, N: 384, K: 299, Batch: 2, CEqualD: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 264, N: 133, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetB: 1, OffsetD: 1, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, M: 264, N: 133, K: 512, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, UseScaleAlphaVec: N, OffsetA: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, M: 264, N: 384, K: 328, Batch: 2, Alpha: -2, Beta: 3, BiasType: bf16, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideB: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, M: 264, N: 133, K: 299, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: A, M: 264, N: 384, K: 328, Alpha: -2, BiasPerBatch: true, UseScaleAlphaVec: M, StrideB: 0, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: A, M: 203, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetA: 1, OffsetB: 1, StrideC: 0, StrideD: 160000}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Sparse: A, M: 203, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: A, M: 256, N: 256, K: 512, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, ActivationType: leakyrelu, StrideA: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: A, M: 264, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Sparse: A, M: 264, N: 384, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, OffsetA: 1, StrideB: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TT, Sparse: A, M: 203, N: 256, K: 512, Batch: 2, Beta: 3, UseBias: N, BiasPerBatch: true, UseScaleAlphaVec: M, StrideA: 0, StrideB: 0, StrideC: 0, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Sparse: A, M: 264, N: 256, K: 328, Batch: 2, Alpha: -2, BiasType: bf16, BiasPerBatch: true, StrideA: 0, OffsetB: 1, StrideD: 160000, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: A, M: 256, N: 133, K: 512, Batch: 2, Alpha: -2, BiasType: bf16, OffsetBias: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Sparse: A, M: 256, N: 384, K: 512, Batch: 2, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, OffsetB: 1, StrideC: 0, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: B, M: 256, N: 384, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, StrideB: 0, OffsetB: 1, StrideD: 160000, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: B, M: 264, N: 133, K: 512, Batch: 2, Beta: 3, CEqualD: true, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, StrideD: 160000, OffsetD: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, M: 256, N: 256, K: 512, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, OffsetA: 1, StrideB: 0, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, M: 256, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetD: 1}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, M: 256, N: 256, K: 512, Batch: 2, BiasType: bf16, StrideB: 0, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: A, M: 203, N: 384, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: A, M: 264, N: 133, K: 512, Batch: 2, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: A, M: 264, N: 384, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: bf16, ActivationType: leakyrelu, StrideA: 0, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: A, M: 264, N: 384, K: 512, Batch: 2, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: M, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: A, M: 256, N: 133, K: 512, Alpha: -2, CEqualD: true, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: A, M: 203, N: 256, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasPerBatch: true, UseScaleAlphaVec: M, OffsetB: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: A, M: 264, N: 384, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: abs, OffsetA: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 264, N: 133, K: 512, Batch: 2, Alpha: -2, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideB: 0, StrideC: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 256, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 256, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: B, M: 203, N: 256, K: 328, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasType: bf16, ActivationType: abs, StrideA: 0, StrideB: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: B, M: 203, N: 133, K: 299, Batch: 2, Alpha: -2, Beta: 3, BiasType: bf16, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 203, N: 133, K: 512, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, StrideD: 160000, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 264, N: 256, K: 512, Batch: 2, CEqualD: true, BiasPerBatch: true, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 203, N: 384, K: 512, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, OffsetA: 1, StrideC: 0, OffsetC: 1, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: B, M: 264, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 384, N: 256, K: 328, Alpha: -2, UseBias: M, BiasType: bf16, OffsetBias: 1, ActivationType: leakyrelu, StrideB: 0, StrideC: 0, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: B, M: 264, N: 384, K: 512, Batch: 2, Alpha: -2, UseBias: N, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetB: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: B, M: 203, N: 256, K: 328, Batch: 2, Beta: 3, CEqualD: true, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, StrideB: 0, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, M: 256, N: 256, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, ActivationType: abs, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, M: 264, N: 133, K: 512, Batch: 2, Beta: 3, CEqualD: true, UseBias: M, BiasType: bf16, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, OffsetB: 1, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, M: 256, N: 133, K: 512, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 256, N: 256, K: 512, Beta: 3, CEqualD: true, UseBias: M, BiasType: bf16, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, OffsetB: 1, OffsetD: 1}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 32, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, M: 264, N: 384, K: 299, Batch: 2, Beta: 3, UseBias: N, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetB: 1, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f32, Transpose: TT, M: 256, N: 384, K: 299, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, StrideD: 160000}]
    Parameters: {Family: simt, MacroTile: 128x128, DepthU: 32, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f32, DestDataType: f32, M: 256, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f32, DestDataType: f32, Transpose: TN, M: 203, N: 133, K: 328, Batch: 2, OffsetBias: 1, OffsetA: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f32, DestDataType: f32, Transpose: TT, M: 264, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f32, Transpose: TT, M: 256, N: 384, K: 299, Alpha: -2, StrideA: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f32, DestDataType: f32, Transpose: NT, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideB: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 128x64, DepthU: 8, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f32, DestDataType: f32, Transpose: TN, M: 384, N: 384, K: 299, UseBias: N, BiasType: f16, BiasPerBatch: true, ActivationType: leakyrelu, StrideB: 0, OffsetB: 1, StrideC: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: simt, MacroTile: 64x128, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f32, Transpose: TN, M: 264, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, ActivationType: leakyrelu, OffsetA: 1, LdPadding: 8}]
    Parameters: {Family: simt, MacroTile: 64x64, DepthU: 16, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, M: 256, N: 133, K: 328, Alpha: -2, BiasPerBatch: true, OffsetBias: 1, StrideB: 0, StrideC: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 32, Stages: 8, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, M: 256, N: 384, K: 328, Beta: 3, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 128, Stages: 2, ClusterDim: 4x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, OffsetBias: 1, StrideA: 0, StrideB: 0, StrideC: 0, StrideD: 160000, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x192, DepthU: 32, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 384, N: 133, K: 512, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, StrideA: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Sparse: B, M: 264, N: 384, K: 512, Alpha: -2, BiasType: f16, OffsetBias: 1, StrideA: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 5, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 384, N: 384, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, UseScaleAlphaVec: M, StrideB: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 5, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Sparse: B, M: 203, N: 384, K: 299, Batch: 2, Alpha: -2, BiasType: f16, StrideA: 0, OffsetC: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 8, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetC: 1, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 32x128, DepthU: 256, Stages: 3, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: B, M: 384, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, BiasType: f16, OffsetBias: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 128, Stages: 5, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, M: 384, N: 133, K: 512, Batch: 2, Beta: 3, CEqualD: true, UseBias: M, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: abs, OffsetA: 1, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 256, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, M: 264, N: 256, K: 328, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 256, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 203, N: 384, K: 328, Beta: 3, CEqualD: true, BiasType: bf16, BiasPerBatch: true, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetC: 1, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 128x128, DepthU: 128, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Sparse: A, M: 264, N: 384, K: 299, Beta: 3, CEqualD: true, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 264, N: 256, K: 512, Batch: 2, Beta: 3, UseBias: M, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Sparse: A, M: 203, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, ActivationType: abs, StrideA: 0, OffsetB: 1, OffsetC: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 256, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: A, M: 203, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: N, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 256, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: A, M: 256, N: 256, K: 512, Batch: 2, Beta: 3, UseBias: N, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetA: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: A, M: 256, N: 256, K: 512, BiasType: f16, StrideA: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: A, M: 384, N: 133, K: 299, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, BiasPerBatch: true, StrideA: 0, OffsetA: 1, StrideB: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: A, M: 384, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: N, StrideC: 0, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: A, M: 203, N: 256, K: 328, Alpha: -2, UseBias: M, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetB: 1, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: NT, Sparse: A, M: 256, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, BiasPerBatch: true, StrideA: 0, OffsetA: 1, StrideB: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TN, M: 264, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, OffsetA: 1, OffsetB: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, M: 264, N: 133, K: 328, BiasPerBatch: true, OffsetBias: 1, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 64, Stages: 8, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 264, N: 256, K: 328, Alpha: -2, BiasPerBatch: true, OffsetBias: 1, OffsetB: 1, OffsetC: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 5, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 384, N: 256, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 5, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 256, N: 256, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 264, N: 133, K: 328, Batch: 2, Alpha: -2, UseBias: M, BiasPerBatch: true, UseScaleAlphaVec: M, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 384, N: 384, K: 512, Batch: 2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, OffsetA: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TN, Sparse: B, M: 256, N: 256, K: 328, Batch: 2, Alpha: -2, BiasType: f16, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, Sparse: B, M: 256, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideB: 0, StrideC: 0, StrideD: 160000, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, M: 256, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, StrideC: 0, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 2, ClusterDim: 4x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, Transpose: TT, M: 256, N: 384, K: 299, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, ActivationType: leakyrelu, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 128, Stages: 3, ClusterDim: 4x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, Transpose: TT, M: 203, N: 384, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, OffsetA: 1, StrideB: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x192, DepthU: 128, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, M: 264, N: 256, K: 328, UseBias: M, BiasType: f16, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetC: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x128, DepthU: 64, Stages: 2, ClusterDim: 1x4, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 256, N: 384, K: 328, Batch: 2, BiasType: f16, BiasPerBatch: true, ActivationType: abs, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 64, Stages: 2, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 203, N: 256, K: 299, BiasType: f16, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: B, M: 203, N: 384, K: 328, Batch: 2, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, ActivationType: abs, StrideB: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 32x128, DepthU: 256, Stages: 3, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: N, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 256, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: B, M: 384, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 256, N: 133, K: 512, Batch: 2, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: M, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: B, M: 264, N: 133, K: 328, Alpha: -2, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetA: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 256, N: 256, K: 328, Batch: 2, Alpha: -2, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: B, M: 203, N: 384, K: 328, Alpha: -2, Beta: 3, CEqualD: true, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, OffsetD: 1, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, M: 256, N: 256, K: 299, Batch: 2, Beta: 3, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: M, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 32x128, DepthU: 256, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, M: 203, N: 384, K: 512, Batch: 2, BiasType: bf16, OffsetBias: 1, StrideB: 0, OffsetC: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 32x128, DepthU: 256, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, M: 256, N: 384, K: 328, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 32x128, DepthU: 256, Stages: 2, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 256, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 384, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: M, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetD: 1, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 384, N: 133, K: 512, Alpha: -2, BiasPerBatch: true, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 203, N: 256, K: 512, Batch: 2, Beta: 3, UseBias: M, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 384, N: 384, K: 328, Batch: 2, UseBias: N, BiasPerBatch: true, UseScaleAlphaVec: M, StrideB: 0, StrideC: 0}]
    Parameters: {Family: wgmma, MacroTile: 128x32, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 203, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 64, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 203, N: 133, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, OffsetB: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 64, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: A, M: 384, N: 384, K: 328, Batch: 2, Alpha: -2, UseBias: N, BiasType: f16, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 64, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Sparse: A, M: 384, N: 256, K: 328, Batch: 2, Alpha: -2, UseBias: M, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: leakyrelu, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, OffsetD: 1, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 64, Stages: 2, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: A, M: 264, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, OffsetBias: 1, OffsetA: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 128, Stages: 5, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: A, M: 203, N: 256, K: 328, BiasType: f16, ActivationType: leakyrelu, StrideB: 0, OffsetB: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 256, Stages: 2, ClusterDim: 4x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: A, M: 384, N: 384, K: 512, Alpha: -2, Beta: 3, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetC: 1, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 2, ClusterDim: 4x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: A, M: 256, N: 384, K: 512, Batch: 2, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, OffsetA: 1, StrideC: 0, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 2, ClusterDim: 4x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: NT, Sparse: A, M: 203, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: abs, StrideA: 0, OffsetB: 1, StrideD: 160000, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 4, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, M: 264, N: 384, K: 299, UseBias: M, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, StrideC: 0, OffsetC: 1, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 64, Stages: 6, ClusterDim: 1x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TN, Sparse: B, M: 203, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, BiasType: f16, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 256, Stages: 2, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, Sparse: B, M: 203, N: 256, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, OffsetBias: 1, ActivationType: leakyrelu, StrideB: 0, StrideD: 160000, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 256, Stages: 2, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, M: 264, N: 384, K: 512, Batch: 2, Beta: 3, StrideA: 0, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, OffsetD: 1}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 32, Stages: 8, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, M: 203, N: 133, K: 512, Alpha: -2, Beta: 3, CEqualD: true, UseBias: M, BiasType: f16, OffsetBias: 1, ActivationType: abs, OffsetA: 1, StrideB: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 8, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, CEqualD: true, StrideA: 0, StrideB: 0, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 8, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, M: 203, N: 384, K: 299, Beta: 3, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 8, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: bf16, DestDataType: f32, Transpose: TT, M: 203, N: 256, K: 299, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, StrideB: 0, StrideC: 0, StrideD: 160000, OffsetD: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 256, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Sparse: B, M: 264, N: 256, K: 328, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: abs, StrideB: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: B, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, OffsetBias: 1, StrideC: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 256, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: NT, M: 264, N: 384, K: 299, Batch: 2, Beta: 3, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 32, Stages: 8, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, M: 256, N: 384, K: 328, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, BiasType: f16, ActivationType: leakyrelu, StrideA: 0, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 32, Stages: 8, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Sparse: A, M: 203, N: 384, K: 512, BiasPerBatch: true, StrideB: 0, OffsetB: 1, StrideC: 0, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 256, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: A, M: 264, N: 256, K: 328, CEqualD: true, UseBias: M, BiasType: f16, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 64, Stages: 2, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: TT, Sparse: A, M: 203, N: 384, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasPerBatch: true, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideA: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: A, M: 264, N: 384, K: 512, Batch: 2, Alpha: -2, BiasType: f16, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TT, Sparse: A, M: 203, N: 133, K: 328, Alpha: -2, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideB: 0, OffsetD: 1, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 192x48, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TT, Sparse: A, M: 264, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x48, DepthU: 256, Stages: 5, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: A, M: 256, N: 384, K: 512, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: bf16, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, LdPadding: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x48, DepthU: 256, Stages: 5, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: NT, Sparse: A, M: 264, N: 133, K: 328, Beta: 3, BiasType: bf16, UseScaleAlphaVec: M, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x48, DepthU: 256, Stages: 5, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, OffsetBias: 1, ActivationType: abs, StrideA: 0, OffsetA: 1, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 256, Stages: 2, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, M: 203, N: 133, K: 299, Batch: 2, Beta: 3, UseBias: N, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, M: 384, N: 133, K: 328, Batch: 2, BiasType: f16, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, M: 203, N: 256, K: 512, Beta: 3, UseBias: M, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, Transpose: TN, M: 264, N: 384, K: 299, Batch: 2, Alpha: -2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetC: 1, OffsetD: 1, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, Transpose: TN, Sparse: B, M: 256, N: 256, K: 328, Batch: 2, BiasType: f16, OffsetBias: 1, UseScaleAlphaVec: M, OffsetA: 1, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 384, N: 256, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: bf16, BiasPerBatch: true, UseScaleAlphaVec: N, StrideB: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 128, Stages: 3, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 203, N: 133, K: 328, Batch: 2, Alpha: -2, UseBias: N, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, OffsetB: 1, StrideC: 0, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 256, Stages: 2, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 203, N: 384, K: 299, Batch: 2, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideB: 0, StrideC: 0, StrideD: 160000, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x40, DepthU: 256, Stages: 4, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 203, N: 256, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, StrideA: 0, StrideB: 0, OffsetB: 1, StrideC: 0, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 32, Stages: 2, ClusterDim: 4x1, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, M: 256, N: 256, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasType: f16, UseScaleAlphaVec: M, StrideA: 0, OffsetA: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x64, DepthU: 32, Stages: 2, ClusterDim: 4x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: B, M: 264, N: 256, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: abs, OffsetA: 1, StrideC: 0, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 8, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, Sparse: B, M: 384, N: 384, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, ActivationType: abs, OffsetB: 1, OffsetC: 1, OffsetD: 1, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 8, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: B, M: 203, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasPerBatch: true, ActivationType: abs, StrideA: 0, OffsetA: 1, OffsetB: 1, StrideC: 0, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 8, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: B, M: 384, N: 133, K: 328, Batch: 2, Beta: 3, CEqualD: true, BiasType: f16, OffsetBias: 1, ActivationType: leakyrelu, StrideB: 0, OffsetC: 1, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 16x256, DepthU: 64, Stages: 8, ClusterDim: 2x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: NT, M: 384, N: 133, K: 299, Batch: 2, Beta: 3, CEqualD: true, OffsetBias: 1, ActivationType: abs, StrideA: 0, StrideB: 0, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 4, ClusterDim: 1x1, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: A, M: 384, N: 133, K: 512, Beta: 3, CEqualD: true, UseBias: M, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, StrideB: 0, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 128, Stages: 5, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: A, M: 256, N: 256, K: 328, Batch: 2, BiasType: f16, OffsetBias: 1, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, OffsetC: 1, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 256x16, DepthU: 128, Stages: 5, ClusterDim: 1x4, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: A, M: 264, N: 384, K: 512, Batch: 2, Beta: 3, CEqualD: true, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideA: 0, StrideD: 160000, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Sparse: A, M: 264, N: 256, K: 299, Alpha: -2, Beta: 3, BiasType: bf16, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 64x256, DepthU: 64, Stages: 2, ClusterDim: 2x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 384, N: 133, K: 328, Batch: 2, Alpha: -2, Beta: 3, UseBias: M, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, ActivationType: leakyrelu, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 4, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 384, N: 256, K: 299, UseBias: N, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, OffsetA: 1, StrideB: 0, StrideC: 0, OffsetC: 1, StrideD: 160000, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 4, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 203, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, UseScaleAlphaVec: M, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, StrideD: 160000}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 4, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, M: 264, N: 384, K: 299, Batch: 2, CEqualD: true, BiasPerBatch: true, OffsetBias: 1, StrideA: 0, StrideB: 0, OffsetB: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8}]
    Parameters: {Family: wgmma, MacroTile: 128x64, DepthU: 128, Stages: 4, ClusterDim: 1x2, SwapOperands: false, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 203, N: 133, K: 512, Batch: 2, Alpha: -2, Beta: 3, UseBias: N, UseScaleAlphaVec: M, StrideA: 0, StrideB: 0, StrideC: 0, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 256, N: 256, K: 328, Batch: 2, Alpha: -2, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, OffsetB: 1, OffsetC: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 48x192, DepthU: 128, Stages: 5, ClusterDim: 2x1, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 203, N: 384, K: 328, Batch: 2, Beta: 3, CEqualD: true, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideA: 0, StrideB: 0, OffsetB: 1, OffsetC: 1, StrideD: 160000, OffsetD: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TN, Sparse: B, M: 203, N: 384, K: 512, Alpha: -2, Beta: 3, UseBias: M, BiasType: bf16, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: N, StrideA: 0, OffsetB: 1, StrideD: 160000, LdPadding: 8, MetadataLayout: 0}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 2}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 384, N: 133, K: 328, Batch: 2, Beta: 3, UseBias: M, BiasPerBatch: true, OffsetBias: 1, UseScaleAlphaVec: M, StrideB: 0, OffsetB: 1, StrideC: 0, OffsetC: 1, StrideD: 160000, OffsetD: 1, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 3, WorkGroupMapping: 1}
  - Sizes: [{DataType: f16, DestDataType: f32, Transpose: TT, Sparse: B, M: 203, N: 133, K: 328, Alpha: -2, Beta: 3, UseBias: N, BiasType: f16, BiasPerBatch: true, OffsetBias: 1, ActivationType: leakyrelu, StrideA: 0, OffsetA: 1, StrideB: 0, OffsetB: 1, LdPadding: 8, LdMultiple: 8, MetadataLayout: 1}]
    Parameters: {Family: wgmma, MacroTile: 64x128, DepthU: 128, Stages: 2, ClusterDim: 1x2, SwapOperands: true, GlobalSplitU: 1, WorkGroupMapping: 1}
