# Tensor contractions: each way of copying, what only a copy can read, and the kernels that need none.
Problems:
  - Einsum: ["adb,cd->cba", "fbea,ecfd->dcba", "aged,cbfg->fedcba", "ikc,jkc->ijc"]
    DataType: [bf16, f64]
    Indexed: false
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
    Indexed: false
    Parameters: {MacroTile: 64x64, ClusterDim: 1x1}

  # The same with channels fastest, a stride of 2 and a dilation, gathered from a copy that has only the padding.
  - Einsum: nhwyxc,kyxc->nhwk
    DataType: bf16
    Extents: n=2 c=16 k=24 h=5 w=6 y=3 x=3
    StridesA: 2304 384 32 384 16 1
    ZeroPadA: hy/384/384 wx/16/32
    MirrorA: [none, x]
    Indexed: true
    Copies: none
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true}

  # With little workspace, a call is halved. Only a wide type has its sum cut.
  - {Einsum: "kli,lkj->ji", DataType: [f64, f16], i: 5, j: 3, k: 400, l: 250, Beta: 2, WorkspaceBytes: 1048576, Indexed: false,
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
    Indexed: true
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true, GlobalSplitU: 2}

  # Gathers in pieces of every width, along K and along the rows. The first has A's and D's fastest indices both in M.
  - Einsum: ["aebd,ce->dcba", "dabe,ec->dcba"]
    Indexed: true
    Copies: [none, B]
    Extents: a=8 b=3 c=24 d=16 e=72
    Sizes:
      - {DataType: [bf16, f64], Beta: [0, 2]}
      - {DataType: bf16, Offset: [1, 2, 4], Copies: none, ActivationType: relu}
      - {DataType: f64, Offset: 1, a: 7, d: 6, c: 37, Copies: none}
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true, GlobalSplitU: [1, 2]}

  # Several indices in every dimension, mirrored, overlapping, and summed in one operand alone.
  - Einsum: zagyxbs,gczdyx->dbzyca
    DataType: c32
    Indexed: true
    Copies: none
    Extents: a=9 b=8 c=5 d=9 g=5 s=2 x=3 y=2 z=2
    StridesA: 900 90 17 3 1 1 400
    MirrorA: x b
    ComplexConjugateA: true
    Beta: 1
    CEqualD: true
    DeviceScalars: true
    Alpha: [0, 1]
    MaxMultiprocessors: 3
    Parameters: {MacroTile: 128x32, DepthU: 16, StreamK: true}

  # Expressions, whose tensors have D's fastest index, lack it, or have it elsewhere.
  - Einsum: ["aebd,ce->dcba", "dabe,ec->dcba"]
    DataType: bf16
    Indexed: true
    Copies: none
    Extents: a=16 b=3 c=24 d=16 e=40
    Epilogue:
      Inputs: {bias: per_m, other: per_n, gate: matrix, limit: scalar}
      Outputs: {D: "min(acc + bias, limit) * gate + other", "before:f32": acc + bias}
    EpilogueIndices: [usual, bias=cb gate=abcd before=bcda]
    Offset: [0, 1]
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true, GlobalSplitU: [1, 2], EpilogueKernel: interpreted}

  # Gates, along an index of either operand.
  - Einsum: bcx,bkwc->bwk
    DataType: f32
    Extents: b=2 c=100 k=24 w=30 x=3
    MirrorA: x
    ZeroPadB: wc/1/1
    Offset: 1
    Epilogue: "bias: per_n; D = even(acc + bias) * odd(acc)"
    Copies: ABD
    Indexed: [false, true]
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true, GlobalSplitU: 2}
  - Einsum: dabe,ec->dcba
    DataType: bf16
    Extents: a=48 b=3 c=24 d=5 e=40
    Epilogue: "bias: per_m; residual: matrix; D = silu(first(acc + bias)) * second(acc) + residual; raw = acc"
    Copies: none
    Indexed: true
    Parameters: {MacroTile: 128x32, DepthU: 32, PingPong: true, GlobalSplitU: [1, 2]}

  # A copy interleaves the halves, which no plain kernel of f64 can fuse.
  - {Einsum: "ik,kj->ji", DataType: f64, Extents: i=70 j=9 k=20, Epilogue: "bias: per_m; s: per_n; D = first(s * acc + bias) - second(acc) + s",
     Alpha: [0, 1], Indexed: false, Copies: A, Parameters: {Family: simt, MacroTile: 64x64}}

  # 8 bits, which are gathered along K.
  - {Einsum: ["dabe,ce->dcba", "aebd,ce->dcba"], DataType: e4m3, Indexed: true, Copies: none, Extents: a=16 b=3 c=24 d=5 e=80,
     Parameters: {MacroTile: 128x32, DepthU: 64, PingPong: true}}

  # The library's other tiles, on plain matrices.
  - {DataType: f16, Transpose: NN, Indexed: true, M: 300, N: 140, K: 72, Parameters: {MacroTile: 256x128, DepthU: 64, PingPong: false}}
  - {DataType: f64, Transpose: NT, Indexed: [false, true], M: 150, N: 90, K: 40, Beta: 1,
     Parameters: {Family: dmma, MacroTile: 128x80, DepthU: 16, ClusterDim: 1x1, PingPong: false}}
  - {DataType: f64, Transpose: NN, M: 90, N: 70, K: 40, ActivationType: [none, relu],
     Parameters: {Family: dmma, MacroTile: 80x64, DepthU: 16, ClusterDim: 1x1, PingPong: true}}
