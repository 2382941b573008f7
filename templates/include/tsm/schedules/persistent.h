// Hands a cluster its units of work. Clusters are persistent: each takes every n-th unit, so no size meets a
// limit of the grid. No unit waits for another.
#pragma once

#include "tsm/schedules/block_tile.h"
#include "tsm/schedules/rectangle.h"
#include "tsm/schedules/split_k.h"
#include "tsm/schedules/stream_k.h"

namespace tsm {

// The way of splitting K is a launch argument. Units count on from one product of a group to the next.
template <class Tile, class AllProducts, int Chiplets = 1, class Tiles = Rectangle>
class PersistentScheduler {
  static constexpr bool is_alone = AllProducts::capacity == 1;

 public:
  using Arguments = AllProducts;

  TSM_FUNCTION explicit PersistentScheduler(const Arguments& products)
      : products_(products), unit_(first_unit()) {}

  TSM_FUNCTION const Product& product() const { return products_.items[is_alone ? 0 : index_]; }

  // Whether no unit can follow the one that next() gave.
  TSM_FUNCTION bool is_at_last() const {
    return (is_alone || index_ + 1 == products_.count) && unit_ >= static_cast<u32>(product().schedule.units);
  }

  // False when no work is left.
  TSM_FUNCTION bool next(Work& work) {
    for (;; unit_ += clusters()) {
      while (unit_ >= static_cast<u32>(product().schedule.units)) {
        if (is_alone || index_ + 1 == products_.count) return false;
        unit_ -= product().schedule.units;
        ++index_;
      }
      if (!StreamK<Tiles>::is_empty(product().schedule, unit_)) break;
    }
    // Outside the search, or ptxas no longer sees that the work is the same for all threads.
    work = work_of(product().schedule, unit_);
    unit_ += clusters();
    return true;
  }

  // For the first call of next(), where a kernel's first loads wait for the answer.
  TSM_FUNCTION bool first(Work& work) {
    if (unit_ >= static_cast<u32>(product().schedule.leading_units)) return next(work);
    work = Tiles::leading_work(product().schedule, unit_);
    unit_ += clusters();
    return true;
  }

 private:
  static TSM_FUNCTION int clusters() { return block_count() / Tile::cluster_size; }

  // Clusters are dealt to the chiplets in turn. Each chiplet has its own L2, and so gets neighbouring units.
  static TSM_FUNCTION u32 first_unit() {
    const u32 cluster = block_index() / Tile::cluster_size;
    if constexpr (Chiplets == 1) return cluster;
    return EvenSplit(clusters(), Chiplets).start(cluster % Chiplets) + cluster / Chiplets;
  }

  static TSM_FUNCTION Work work_of(const Schedule& schedule, u32 unit) {
    if (SplitK<Tiles>::applies(schedule)) return SplitK<Tiles>::work(schedule, unit);
    const u32 whole = schedule.whole_tiles;
    return unit < whole ? Tiles::work(schedule, unit) : StreamK<Tiles>::work(schedule, unit - whole);
  }

  const Arguments& products_;
  u32 unit_;
  int index_ = 0;
};

}  // namespace tsm
