# Two MX operands, which gfx950 and gfx1250 multiply as they are. Other targets decode them.
Problems:
  - DataType: bf16
    DestDataType: f32
    Transpose: TN
    CodesA: mxfp4
    CodesB: mxfp4
    Sizes: &edges
      - {M: 192, N: 64, K: 512}
      - {M: 107, N: 53, K: 300, Batch: 2, Beta: 2}
    Parameters:
      Groups:
        - - {MacroTile: 96x64, GlobalSplitU: 1}
          - {MacroTile: 64x48, GlobalSplitU: 2, Stages: 1, PrefetchLocalRead: 0, GlobalReadVectorWidth: 4}

  - {<<: &mx {DataType: bf16, DestDataType: f32, Transpose: TN, Sizes: *edges, Parameters: {MacroTile: 64x96, GlobalSplitU: 1}},
     CodesA: e3m2, CodesB: mxfp4}
  - {<<: *mx, CodesA: mxfp4, CodesB: e5m2, ScaleTypeB: e8m0, BlockB: 1x32}
  - {<<: *mx, CodesA: e4m3, ScaleTypeA: e8m0, BlockA: 1x32, CodesB: e2m3}
