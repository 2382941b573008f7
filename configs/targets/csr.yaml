# Every csr kernel with the most threads, where reductions and scans cross the most waves.
Problems:
  - Operation: [SpMV, SpMM, SpGEMM, Convert]
    DataType: f64
    Sizes:
      - {Matrix: rmat, Rows: 300, RowLength: 10, Shuffled: true, EmptyRows: last}
      - {Operation: [SpMV, Convert], Rows: 3, Columns: 9000, RowLength: [300, 3000], Shuffled: true}
      - {Operation: SpGEMM, Matrix: stencil5, Rows: 100}
      - {Operation: SpGEMM, Rows: 3, Columns: 200, RowLength: [5, 25, 70], Width: [20000, 2000000]}
    Parameters: {WorkGroupSize: 1024, ItemsPerThread: 1}
