# A copy that transposes, and one that pads.
Problems:
  - {Einsum: "cwx,kxc->wk", DataType: f16, Extents: c=8 k=24 w=40 x=3, StridesA: 40 1 1, ZeroPadA: wx/1/1, Copies: ABD,
     Parameters: {MacroTile: 64x32, DepthU: 64, GlobalSplitU: 1}}
