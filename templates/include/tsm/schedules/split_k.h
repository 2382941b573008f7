// Every tile's K in equal parts, whose sums the reduction kernel adds. `Tiles` says which tiles there are.
#pragma once

#include "tsm/schedules/work.h"

namespace tsm {

template <class Tiles>
struct SplitK {
  static TSM_FUNCTION bool applies(const Schedule& schedule) { return schedule.is_split; }

  static TSM_FUNCTION Work work(const Schedule& schedule, u32 unit) {
    const u32 pass = unit / schedule.tiles;
    Work whole = Tiles::work(schedule, pass / schedule.splits, unit % schedule.tiles);
    whole.slot = static_cast<int>(pass % schedule.splits);
    return part_of(whole, whole.slot, schedule.k_split);
  }
};

}  // namespace tsm
