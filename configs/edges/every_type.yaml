# One small kernel for each family, input type, output type and way out of a tile. For their special values:
#   tilesmith check configs/edges --edges --all --filter SpecialValues
Problems:
  - Transpose: TN
    M: 8
    N: 8
    K: 8
    Sizes:
      - {DataType: f16, DataTypeA: [same, f32, e5m2]}
      - {DataType: bf16, DestDataType: [bf16, f32]}
      - {DataType: tf32, Sparse: [none, A]}
      - {DataType: e4m3, DestDataType: e4m3, DataTypeB: [same, f16]}
      - {DataType: e5m2, DestDataType: e5m2}
      - {DataType: f8b8, FastAccumulation: true}
      - {DataType: i8, DestDataType: [i32, i8]}
      - {DataType: f16, Sparse: A}
      - {DataType: [bf16, e5m2], Sparse: B}
      - {DataType: [f32, f64, c32, c64]}
    Parameters: {MacroTile: 64x64, ClusterDim: 1x1, GlobalSplitU: 1}
  # Sums that pass through the workspace, or through a peer's shared memory.
  - {DataType: bf16, Transpose: TN, M: 8, N: 8, K: 512,
     Parameters: {MacroTile: 64x32, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: [1, 2], ClusterSplitU: 2}}
  - {DataType: [f16, bf16], Transpose: TN, Sparse: unstructured, M: 8, N: 8, K: 8,
     Parameters: {MacroTile: [128x16, 128x64], ClusterSplitU: 1, LocalSplitU: 1, GlobalSplitU: 1}}
  - M: 8
    N: 8
    K: 8
    Sizes:
      - {DataType: bf16, Sparse: [none, A, unstructured]}
      - {DataType: f8b8n, DestDataType: [e4m3fnuz, e5m2fnuz]}
      - {DataType: [f32, c64]}
    Parameters: {Family: simt, MacroTile: 64x64, GlobalSplitU: 1}
  - {DataType: [f16, e5m2, c32], Transpose: TN, M: 8, N: 8, K: 8, Parameters: {MacroTile: 4x4, GlobalSplitU: 1}}
  - {DataType: [f64, c32], Transpose: TN, M: 8, N: 8, K: 8,
     Parameters: {Family: dmma, MacroTile: 32x32, ClusterDim: 1x1, GlobalSplitU: 1}}
  - {DataType: f32, Transpose: TN, M: 8, N: 8, K: 8,
     Parameters: {Family: bf16x6, MacroTile: 128x32, ClusterDim: 1x1, GlobalSplitU: 1}}
  - {DataType: tf32, Transpose: NT, M: 8, N: 8, K: 8,
     Parameters: {Family: transposing, MacroTile: 64x32, ClusterDim: 1x1, GlobalSplitU: 1}}
  - {Operation: [SpMV, SpMM, SpGEMM], DataType: [f32, f64], Parameters: {WorkGroupSize: 128, ItemsPerThread: 2}}
  - {Operation: Convert, DataType: [f32, c64], Parameters: {WorkGroupSize: 128, ItemsPerThread: 2}}
  # So many short rows that a thread merges each.
  - {Operation: SpGEMM, DataType: f64, Rows: 8500, Columns: 40, RowLength: 2, Width: 20, SpecialValues: true,
     Parameters: {WorkGroupSize: 128, ItemsPerThread: 2}}
