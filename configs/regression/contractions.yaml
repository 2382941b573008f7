# Tensor contractions: each way of copying, and what only a copy can read.
Problems:
  - Einsum: ["adb,cd->cba", "fbea,ecfd->dcba", "aged,cbfg->fedcba", "ikc,jkc->ijc"]
    DataType: [bf16, f64]
    Copies: [none, A, BD, ABD]
    Beta: 2
    Extents: a=8 b=6 c=5 d=8 e=3 f=4 g=8 i=9 j=20 k=16
    Parameters: {MacroTile: 64x64, ClusterDim: 1x1, GlobalSplitU: 1}

  # Tiles with two short edges, for every width of element and of vector.
  - Einsum: "cba,->abc"
    DataType: [i8, f16, f32, c64]
    Copies: AD
    Sizes: [{a: 176, b: 3, c: 208}, {a: 37, b: 2, c: 70}, {a: 76, b: 1, c: 50, Offset: 2}]
    Parameters: {Family: simt, MacroTile: 64x64}

  # Diagonals, sums within one tensor, broadcasts, and strides that overlap or leave gaps.
  - DataType: f32
    Extents: i=9 j=7 k=12 l=3
    Alpha: -2
    Sizes:
      - {Einsum: ["iik,kj->ij", "ikl,j->ji", "i,j->lij", "ik,ki->", ",->"]}
      - {Einsum: "ik,kj->ij", StridesA: ["1 1", "0 2"], StridesD: ["2 20", packed], Beta: 1, StridesC: "0 1"}
      - {Einsum: "lik,kj->lji", Beta: [0, 3], Alpha: [0, 1], CEqualD: true, DeviceScalars: [false, true], StridesD: "200 20 2"}
      - {Einsum: "lik,kj->lji", k: 0, Beta: [0, 1]}
    Parameters: {Family: simt, MacroTile: 64x64}

  # A convolution of 10 x 12 images, with a mirrored 3 x 3 filter.
  - Einsum: nchwyx,kcyx->nkhw
    DataType: [f16, c32]
    Extents: n=2 c=5 k=16 h=10 w=12 y=3 x=3
    StridesA: 600 120 12 1 12 1
    ZeroPadA: hy/12/12 wx/1/1
    MirrorA: [none, x]
    MirrorB: y x
    ComplexConjugateB: true
    Parameters: {MacroTile: 64x64, ClusterDim: 1x1}

  # With little workspace, a call is halved. Only a wide type has its sum cut.
  - {Einsum: "kli,lkj->ji", DataType: [f64, f16], i: 5, j: 3, k: 400, l: 250, Beta: 2, WorkspaceBytes: 1048576,
     Parameters: {MacroTile: 64x64, ClusterDim: 1x1}}

  - Einsum: bcx,bkwc->bwk
    DataType: f32
    Extents: b=2 c=100 k=20 w=30 x=3
    MirrorA: x
    ZeroPadB: wc/1/1
    Offset: 1
    Beta: 2
    ActivationType: relu
    Copies: ABD
    Parameters: {Family: simt, MacroTile: 64x64, GlobalSplitU: 2}
