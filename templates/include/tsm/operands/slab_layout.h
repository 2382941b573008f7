// How a dense operand lies in a stage, for TMA and wgmma: in slabs, whose lines are swizzled at their own
// width. The generator uses it too.
#pragma once

#include "tsm/units.h"

namespace tsm {

struct SlabLayout {
  int element_bytes;
  int rows;
  int depth;
  bool k_major;
  int longest_line = 128;  // in bytes

  // The widest swizzle that divides the operand's contiguous side.
  TSM_FUNCTION constexpr int line_bytes() const {
    const int contiguous = (k_major ? depth : rows) * element_bytes;
    return lesser(longest_line, contiguous & -contiguous);
  }
  TSM_FUNCTION constexpr int slab_lines() const { return k_major ? rows : depth; }
  TSM_FUNCTION constexpr int slab_bytes() const { return slab_lines() * line_bytes(); }
  TSM_FUNCTION constexpr int bytes() const { return rows * depth * element_bytes; }

  // Before the swizzle.
  TSM_FUNCTION constexpr Bytes offset(int row, int k) const {
    const int along_line = (k_major ? k : row) * element_bytes;
    return {along_line / line_bytes() * slab_bytes() + (k_major ? row : k) * line_bytes() +
            along_line % line_bytes()};
  }
};

// What one warp prepares for wgmma at a time: so many rows, by one line of K.
constexpr int patch_rows = 32;
constexpr int patch_line_bytes = 128;
constexpr int patch_bytes = patch_rows * patch_line_bytes;

}  // namespace tsm
