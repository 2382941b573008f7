# Every csr operation and type, in a geometry for small matrices and one for large. Tuning adds its winners.
Results: ../tuned/h100-csr.jsonl
Problems:
  - DataType: [f32, f64]
    IndexBits: [32, 64]
    Operation: SpMV
    Parameters: {WorkGroupSize: 256, ItemsPerThread: [4, 8]}
  - DataType: [f32, f64]
    IndexBits: [32, 64]
    Operation: SpMM
    Parameters: {WorkGroupSize: 128, ItemsPerThread: [2, 4]}
  - DataType: [f32, f64]
    IndexBits: [32, 64]
    Operation: SpGEMM
    Parameters: {WorkGroupSize: [256, 512], ItemsPerThread: 8}
