# Triangles, and staircases with empty parts. The routines bring the sweeps.
Problems:
  - {DataType: f32, Transpose: NN, Pattern: [LowerD, FallingA], M: 140, N: 140, K: 140, Beta: 1,
     Parameters: {MacroTile: 64x64, GlobalSplitU: 1}}
  - {DataType: f32, Transpose: NN, Pattern: RisingA, M: 140, N: 9, K: 140, Beta: 1,
     Parameters: {MacroTile: 64x64, DepthU: 32, GlobalSplitU: 6}}
  - {Routine: [trsm, trmm], DataType: f32, M: 270, N: 5}
