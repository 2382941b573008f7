// One warp's way through a patch of an operand in a stage. A patch of 32-bit values has a lane for each row.
#pragma once

#include "tsm/operands/dense_tma.h"

namespace tsm {

// An operand as it lands. Each patch lies where it will when it is K-major.
template <class Tile, Axis RowAxis, class T, bool KMajor>
using PatchesByTma =
    DenseByTma<Tile, RowAxis, T, KMajor, InOrder, KMajor ? patch_line_bytes : patch_rows * sizeof(T)>;

// The 16 bytes that are number `piece` in the lane's own line, of `LineBytes` each.
template <int LineBytes = patch_line_bytes>
TSM_FUNCTION Shared<Pack<u32, 4>> own_piece(Shared<Untyped> patch, int piece) {
  return {(patch.address + swizzled(lane_index() * LineBytes, LineBytes)) ^ static_cast<u32>(piece) * 16};
}

// Afterwards the lane may overwrite its own line.
template <bool KMajor>
TSM_FUNCTION Pack<u32, 32> load_own_row(Shared<Untyped> patch) {
  Pack<u32, 32> row;
  if constexpr (KMajor) {
    TSM_UNROLL
    for (int piece = 0; piece < 8; ++piece) {
      const Pack<u32, 4> values = load(own_piece(patch, piece));
      TSM_UNROLL
      for (int i = 0; i < 4; ++i) row[4 * piece + i] = values[i];
    }
  } else {
    const u32 first = patch.address + lane_index() * 4;
    TSM_UNROLL
    for (u32 i = 0; i < 32; ++i) {
      const u32 k = i % 4 * 8 + i / 4;  // lines that are swizzled alike share an address register
      row[static_cast<int>(k)] = load(Shared<u32>{(first ^ k % 8 * 16) + k * patch_line_bytes});
    }
    sync_warp();
  }
  return row;
}

}  // namespace tsm
