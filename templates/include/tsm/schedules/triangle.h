// The square tiles that meet one triangle of D. Those beside the diagonal come first: the triangle's two ends
// are folded into a rectangle, which keeps its raster. Those on the diagonal come last, where stream-K leaves
// them to the reduction kernel. So no GEMM kernel has to mask its stores.
#pragma once

#include "tsm/schedules/rectangle.h"

namespace tsm {

struct Triangle {
  static TSM_FUNCTION Work work(const Schedule& schedule, u32 tile) {
    const Divisor& side = schedule.triangle.side;
    if (tile >= schedule.triangle.off_diagonal) {
      const u32 nth = tile - schedule.triangle.off_diagonal;
      const int place = static_cast<int>(nth % side);
      return {static_cast<int>(nth / side), place, place, 0, static_cast<int>(schedule.k_blocks.value()), -1};
    }
    Work work = Rectangle::work(schedule, tile);
    const int last = static_cast<int>(side.value()) - 1;
    const int odd = static_cast<int>(side.value() % 2);
    const bool is_folded = work.tile_m < work.tile_n + odd;
    const int far = is_folded ? last - work.tile_m : work.tile_m + 1 - odd;
    const int near = is_folded ? last - odd - work.tile_n : work.tile_n;
    work.tile_m = schedule.pattern == Pattern::lower_d ? far : near;
    work.tile_n = schedule.pattern == Pattern::lower_d ? near : far;
    return work;
  }
};

}  // namespace tsm
