// A left operand of tf32 that is not K-major. Lanes load their own fragments, which wgmma takes from
// registers.
#pragma once

#include "tsm/operands/patch.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor>
class Tf32ByLanes : public PatchesByTma<Tile, RowAxis, T, KMajor> {
  static_assert(!KMajor && Tile::depth * sizeof(T) == patch_line_bytes);

 public:
  static constexpr int patches = 0;

  // Where a lane that has `row` starts. Odd lanes take their two k the other way round, so that no load has a
  // bank conflict.
  static TSM_FUNCTION u32 place_of(int row) {
    const int lane = lane_index();
    return swizzled(static_cast<u32>(Tf32ByLanes::offset(row, lane % 4 + lane % 2 * 4).value),
                    patch_line_bytes);
  }

  static TSM_FUNCTION Pack<u32, 4> fragment(Shared<Untyped> stage, u32 place, int band, int step) {
    const auto further = static_cast<u32>(Tf32ByLanes::offset(band * band_rows, 8 * step).value);
    const bool is_odd = lane_index() % 2 != 0;
    Pack<u32, 4> found;
    TSM_UNROLL
    for (int half = 0; half < 2; ++half) {
      const auto at = [&](int k) {
        const u32 own =
            place ^ swizzled(static_cast<u32>(Tf32ByLanes::offset(8 * half, k).value), patch_line_bytes);
        return load(Shared<u32>{stage.address + own + further});
      };
      const u32 first = at(0);
      const u32 second = at(4);
      found[half] = is_odd ? second : first;
      found[2 + half] = is_odd ? first : second;
    }
    return found;
  }
};

}  // namespace tsm
