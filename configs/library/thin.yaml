# Matrix-vector products, tall and skinny ones, and batches of small matrices.
Problems:
  - M: 64
    N: 8
    K: 64
    Sizes:
      - {DataType: [f16, bf16, f32, f64, c32, c64], Transpose: [NN, NT, TN, TT]}
      - {DataType: [tf32, e4m3, i8], Transpose: TN}
    Parameters:
      Groups:
        - - {MacroTile: 4x4, LocalSplitU: 1}
          - {MacroTile: 4x4, LocalSplitU: 32}
          - {MacroTile: 4x1, LocalSplitU: 4}
          - {MacroTile: 4x1, LocalSplitU: 32}

  # The smallest of these types are stored in whole lines only with a thread for each column.
  - M: 64
    N: 8
    K: 64
    Sizes: [{DataType: [f64, c32, c64], Transpose: [NN, NT, TN, TT]}]
    Parameters: {MacroTile: 4x1, LocalSplitU: 1}

  # For c64 and 8-bit types, this tile would not fit the registers.
  - M: 64
    N: 8
    K: 64
    Sizes:
      - {DataType: [f16, bf16, f32, f64, c32], Transpose: [NN, NT, TN, TT]}
      - {DataType: tf32, Transpose: TN}
    Parameters: {MacroTile: 4x8}
