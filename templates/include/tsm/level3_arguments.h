// What the runtime passes to the kernels that work on the diagonal blocks of a triangular or symmetric
// matrix.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

// Blocks of `block_rows` along the diagonal of a square matrix, of which only one triangle may be read.
struct DiagonalBlocks {
  DenseOperand matrix;
  i64 rows;
  i64 batches;
  bool is_lower;
};

// to = alpha * T * from, or the solution of T * to = alpha * from, for each block T and its rows of the
// others. Their "k" runs along T's side, and their "rows" are the right-hand sides.
struct Sweep {
  DiagonalBlocks blocks;
  DenseOperand from;
  DenseOperand to;    // may be `from`
  DenseOperand copy;  // gets `from`, unless it is null
  i64 sides;          // right-hand ones
  int panel_sides;    // of a unit of work
  Divisor panels;
  Divisor block_count;
  EvenSplit shares;  // of the units, among the blocks of threads
  Factor alpha;
  bool is_scaled;  // or else an earlier step has applied alpha, and it counts only if it is 0
  bool is_unit;
  bool is_constant;  // the blocks may be read before wait_for_previous_kernel
};

// Each block of a symmetric or Hermitian matrix, with both its triangles. They become batches of `to`.
struct Mirroring {
  static constexpr int patch_rows = 16;  // that a warp of 32 takes
  static constexpr int patch_columns = 8;

  DiagonalBlocks blocks;
  i64 block_rows;
  OutputMatrix to;
  bool is_hermitian;
};

}  // namespace tsm
