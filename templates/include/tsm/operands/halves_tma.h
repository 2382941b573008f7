// A K-major A whose two halves TMA brings to a stage in turns: row 0, row M / 2, row 1, and so on. An
// epilogue that gates the halves then finds its pairs side by side.
#pragma once

#include "tsm/operands/dense_tma.h"

namespace tsm {

// The tensor's dimensions are then K, the half, and the row in it, which counts on through the batches. An
// interpreter also takes calls with no such gate.
struct HalvesInTurn {
  static TSM_FUNCTION Pack<int, 2> outer_coordinates(const TiledOperand& operand, int line, int before) {
    return {{operand.is_in_halves ? 0 : line, operand.is_in_halves ? before + line / 2 : before}};
  }
};

template <class Tile, Axis RowAxis, class T, bool KMajor>
using HalvesByTma = DenseByTma<Tile, RowAxis, T, KMajor, HalvesInTurn>;

}  // namespace tsm
