# The thin family: whole and ragged tiles, K in pieces and in single elements, and many tiles to a warp.
Problems:
  - Sizes:
      - {DataType: f16, Transpose: NN}
      - {DataType: f64, Transpose: TT}
    M: [3, 72]
    N: [1, 19]
    K: [2, 700]
    Batch: 5
    LdMultiple: [1, 8]
    Parameters:
      GlobalSplitU: [1, 3]
      Groups:
        - - {MacroTile: 4x8, LocalSplitU: 1}
          - {MacroTile: 4x2, LocalSplitU: 4}
          - {MacroTile: 4x4, LocalSplitU: 32}
