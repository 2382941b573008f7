# The routines of level-3 BLAS. patterns.yaml crosses their products with the kernels' parameters.
Problems:
  # One block on the diagonal.
  - Routine: [trsm, trmm]
    DataType: [f32, f64, c32, c64]
    Side: [left, right]
    Triangle: [lower, upper]
    Alpha: 2
    AlphaImag: -1
    LdPadding: 1
    Sizes:
      - {M: 19, N: 21, TransA: [N, C], UnitDiagonal: [false, true], Batch: 2}
      - {M: 70, N: 45, TransA: T}

  # So many right-hand sides take the wide solver.
  - {Routine: trsm, DataType: [f32, f64, c32, c64], M: 36, N: 34, Batch: 28, Triangle: upper, MaxMultiprocessors: 5}

  # Several blocks, with products between them.
  - Routine: [trsm, trmm]
    DataType: f64
    Triangle: [lower, upper]
    TransA: [N, T]
    Alpha: -3
    InPlace: [true, false]
    Sizes:
      - {Side: left, M: 530, N: 6}
      - {Side: right, M: 6, N: 300}
  - Routine: [trsm, trmm]
    DataType: c64
    TransA: C
    M: 270
    N: 5
    Batch: 2
    AlphaImag: 1
    Sizes:
      - {WorkspaceBytes: 0}
      - {StridedBatched: false}
      - {DeviceScalars: true, Alpha: [0, 2], AlphaImag: 0}
      - {Alpha: 0, AlphaImag: 0}

  - Routine: [gemmt, syrk, herk, syr2k, her2k]
    DataType: [f64, c64]
    Triangle: [lower, upper]
    N: 70
    K: 24
    Alpha: 2
    AlphaImag: 1
    Sizes:
      - {TransA: N, TransB: T, Beta: 0}
      - {TransA: C, Beta: -1, BetaImag: 2}
      - {Alpha: 0, AlphaImag: 0, Beta: [1, 2]}
  - {Routine: syrk, DataType: bf16, DestDataType: [same, f32], N: 133, K: 40, Beta: 1}

  - Routine: [symm, hemm]
    DataType: [f64, c64]
    Side: [left, right]
    Triangle: [lower, upper]
    M: 70
    N: 38
    Beta: [0, 2]

  # With little workspace, a call is cut by batches and then by halves.
  - WorkspaceBytes: 1048576
    DataType: c64
    Batch: 2
    Beta: 1
    Sizes:
      - {Routine: herk, N: 300, K: 8, StridedBatched: [true, false]}
      - {Routine: hemm, M: 300, N: 4, Triangle: [lower, upper], StridedBatched: [true, false]}

  # Only so large a matrix is multiplied in place, by stairs.
  - {Routine: hemm, DataType: c64, Beta: 2, Sizes: [{Side: left, M: 1300, N: 2}, {Side: right, Triangle: upper, M: 2, N: 1280}]}
