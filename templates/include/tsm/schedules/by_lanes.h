// Hands a unit of work to every few lanes, for tiles that are too small for a block. They take every n-th
// unit, as the clusters of a PersistentScheduler do. There is no stream-K.
#pragma once

#include "tsm/schedules/block_tile.h"
#include "tsm/schedules/rectangle.h"
#include "tsm/schedules/split_k.h"

namespace tsm {

template <int Threads, int Lanes, class Tiles = Rectangle>
class LaneScheduler {
 public:
  TSM_FUNCTION explicit LaneScheduler(const Schedule& schedule)
      : schedule_(schedule), unit_(block_index() * (Threads / Lanes) + thread_index() / Lanes) {}

  // A warp stays together, so its last lanes may get empty work. False when none of it has any.
  TSM_FUNCTION bool next(Work& work) {
    const u32 units = schedule_.units;
    if (unit_ - lane_index() / Lanes >= units) return false;
    const u32 own = lesser(unit_, units - 1);
    work =
        SplitK<Tiles>::applies(schedule_) ? SplitK<Tiles>::work(schedule_, own) : Tiles::work(schedule_, own);
    if (unit_ >= units) work.end_k_block = work.first_k_block;
    unit_ += block_count() * (Threads / Lanes);
    return true;
  }

 private:
  const Schedule& schedule_;
  u32 unit_;
};

}  // namespace tsm
