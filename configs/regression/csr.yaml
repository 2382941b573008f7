# The csr family on the shapes that have broken other libraries. Small blocks make small matrices span many tiles.
Problems:
  - Operation: [SpMV, SpMM, SpGEMM, Convert]
    DataType: f64
    Shuffled: [false, true]
    Sizes:
      - {Matrix: [uniform, rmat], Rows: 150, RowLength: 5, EmptyRows: [none, first, last, alternate, all]}
      - {Rows: [0, 1, 7], Columns: [0, 1, 9]}
      # One row holds everything.
      - {Rows: [1, 301], Columns: 900, RowLength: 1200, EmptyRows: AllButOne}
      - {Matrix: [stencil5, stencil27], Rows: 125}
    Parameters: {WorkGroupSize: 64, ItemsPerThread: 2}

  - Operation: Convert
    DataType: [f32, i32, c64]
    From: [COO, CSR, dense]
    To: [COO, CSR, dense]
    Transposed: [false, true]
    Sizes:
      - {Matrix: rmat, Rows: 41, Columns: 23, Shuffled: true, EmptyRows: last, Zeros: [auto, keep, drop]}
      - {Rows: 23, Columns: 41, EmptyRows: first, RowMajor: false, IndexBits: 64, DataType: [f64, c32]}
      - {Rows: [0, 5], Columns: [0, 5], EmptyRows: all, DataType: f32}
    Parameters: {WorkGroupSize: 64, ItemsPerThread: 2}

  - Operation: [SpMV, SpMM]
    DataType: f32
    IndexBits: 64
    Matrix: rmat
    Rows: 200
    RowLength: 12
    Sizes:
      - {Alpha: [0, -2, 0.3], Beta: [0, 1, 3], EmptyRows: [none, alternate]}
      - {Operation: SpMM, Width: [0, 1, 2, 3, 17, 64, 65, 130, 133], RowMajor: [true, false], Beta: 2}
      # Rows just too short to be cut, and just long enough.
      - {Matrix: uniform, Rows: 9, Columns: 500000, RowLength: [63, 255, 256, 511, 512, 1100], Operation: SpMV}
    Parameters: {WorkGroupSize: 64, ItemsPerThread: 8}

  # Each accumulator, counting and filling: sort in each number of lanes, hash by warp and by block, and small and large
  # bitmaps, of one window or many, with room for all entries or without.
  - Operation: SpGEMM
    DataType: f64
    Rows: 21
    Columns: 60
    EmptyRows: [none, last]
    Sizes:
      - {RowLength: [3, 9, 14, 19, 30], Width: [0, 1, 70, 5000, 100000]}
      - {Matrix: rmat, RowLength: [6, 25], Width: 300}
      - {RowLength: [12, 30], Width: [4, 30]}
      - {Matrix: rmat, Rows: 3, Columns: 900, RowLength: [9, 40], Width: 20000}
      - {Rows: 3, RowLength: [14, 19], Width: 2000000000}
      - {Rows: 3, Columns: 400, RowLength: [2, 5, 7, 13, 22, 60, 150], Width: [200, 3000], EmptyRows: none}
      - {Rows: 2, Columns: 2, RowLength: [40, 75], Width: 30000, EmptyRows: none}
      - {DataType: f32, IndexBits: 64, RowLength: [3, 10, 17, 30], Width: [70, 100000]}
      - {DataType: f32, IndexBits: 64, Rows: 3, RowLength: [3, 10], Width: 100000000000}
    Parameters: {WorkGroupSize: 128, ItemsPerThread: 2}

  # Rows so many that each gets one thread to merge it, or one warp to hash it.
  - Operation: SpGEMM
    DataType: f64
    Rows: 8500
    Sizes:
      - {Matrix: rmat, Columns: 700, RowLength: 1, Width: 60}
      - {Columns: 40, RowLength: [4, 6, 7, 12], Width: 20, EmptyRows: AllButOne}
    Parameters: {WorkGroupSize: 64, ItemsPerThread: 2}
