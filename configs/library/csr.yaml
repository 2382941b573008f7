# Every csr operation and type. SpMV and SpMM also get a small tile, for matrices that would not fill the GPU.
Problems:
  - Operation: [SpMV, SpMM]
    DataType: [f32, f64]
    IndexBits: [32, 64]
    Parameters: {ItemsPerThread: [2, 8]}
  - Operation: SpGEMM
    DataType: [f32, f64]
    IndexBits: [32, 64]
