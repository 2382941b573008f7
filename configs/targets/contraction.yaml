# A copy that transposes, one that pads, and a kernel that gathers and scatters.
Problems:
  - {Einsum: "cwx,kxc->wk", DataType: f16, Extents: c=8 k=24 w=40 x=3, StridesA: 40 1 1, ZeroPadA: wx/1/1, Copies: ABD, Indexed: false,
     Parameters: {MacroTile: 64x32, DepthU: 64, GlobalSplitU: 1}}
  - {Einsum: "dabe,ec->dcba", DataType: f16, Extents: a=16 b=3 c=24 d=5 e=136, Copies: none, Indexed: true,
     Parameters: {MacroTile: 128x32, DepthU: 64, GlobalSplitU: 1}}
