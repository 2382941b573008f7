// Hands a cluster its units of a routed product, whose columns only the device knows. A warp looks at as many
// experts at a time as it has lanes, so all its lanes must call next() together.
#pragma once

#include "tsm/arch/collectives.h"
#include "tsm/schedules/block_tile.h"
#include "tsm/schedules/expert_columns.h"

namespace tsm {

// An expert's columns are shared evenly among its tiles, in multiples of `Step`. The members are those of
// PersistentScheduler. Here the schedule's `tiles` are the units of one column of tiles, and its `units` are
// the most that there can be.
template <class Tile, class AllProducts, int Step = Tile::size(Axis::n)>
class RoutedScheduler {
  static constexpr u32 widest = Tile::size(Axis::n);
  static_assert(Tile::cluster_blocks(Axis::n) == 1 && AllProducts::capacity == 1);

 public:
  using Arguments = AllProducts;

  TSM_FUNCTION explicit RoutedScheduler(const Arguments& products)
      : products_(products), unit_(block_index() / Tile::cluster_size) {}

  TSM_FUNCTION const Product& product() const { return products_.items[0]; }
  static TSM_FUNCTION bool is_at_last() { return false; }

  TSM_FUNCTION bool first(Work& work) {
    if (!product().routing.is_constant) wait_for_previous_kernel();
    return next(work);
  }

  TSM_FUNCTION bool next(Work& work) {
    const Schedule& schedule = product().schedule;
    if (unit_ >= static_cast<u32>(schedule.units)) return false;
    const u32 tile_column = unit_ / schedule.tiles;
    u64 passed = warp_votes(tiles_so_far_ <= tile_column);
    while (count_ones(passed) == wave_size) {
      if (next_expert_ >= product().routing.experts) return false;
      look_further();
      passed = warp_votes(tiles_so_far_ <= tile_column);
    }
    const int lane = count_ones(passed);
    const Columns columns{shuffle(own_.first, lane), shuffle(own_.end, lane)};
    const u32 tiles_before = shuffle(tiles_so_far_, lane) - tiles_of(columns);
    work = work_of(schedule, next_expert_ - wave_size + lane, columns,
                   unit_ - tiles_before * schedule.tiles.value());
    unit_ += block_count() / Tile::cluster_size;
    return true;
  }

 private:
  static TSM_FUNCTION u32 tiles_of(Columns columns) { return ceil_div<u32>(columns.count(), widest); }

  TSM_FUNCTION void look_further() {
    const Routing& routing = product().routing;
    const int n = static_cast<int>(product().shape.n);
    const int expert = next_expert_ + lane_index();
    own_ = columns_of(routing, lesser(expert, routing.experts - 1), n);
    // The later experts' ends come to L1 meanwhile.
    if (next_expert_ == 0) opaque(end_of(routing, lesser(lane_index() * 32, routing.experts - 1), n));
    const u32 own_tiles = expert < routing.experts ? tiles_of(own_) : 0;
    tiles_so_far_ = shuffle(tiles_so_far_, wave_size - 1) + warp_inclusive_sum(own_tiles);
    next_expert_ += wave_size;
  }

  // `unit` counts from the expert's first, a raster group at a time.
  static TSM_FUNCTION Work work_of(const Schedule& schedule, int expert, Columns columns, u32 unit) {
    const u32 tiles = tiles_of(columns);
    u32 row = unit;
    if (tiles > 1) {
      const u32 group_start = unit / schedule.raster_tiles * schedule.raster_width.value();
      const u32 in_group = unit % schedule.raster_tiles;
      const u32 group_width = lesser(schedule.raster_width.value(), tiles - group_start);
      const u32 width = Step == widest ? widest : round_up<u32>(ceil_div<u32>(columns.count(), tiles), Step);
      row = in_group / group_width;
      columns.first += static_cast<int>((group_start + in_group - row * group_width) * width);
      columns.end = lesser(columns.end, columns.first + static_cast<int>(width));
    }
    const u32 split = row % schedule.splits;
    const Work whole{expert, static_cast<int>(row / schedule.splits),          0,    0,
                     0,      schedule.is_split ? static_cast<int>(split) : -1, true, columns};
    return part_of(whole, split, schedule.k_split);
  }

  const Arguments& products_;
  u32 unit_;
  int next_expert_ = 0;   // after those that the lanes have
  Columns own_{};         // of this lane's expert
  u32 tiles_so_far_ = 0;  // along N, of that expert and all before it
};

}  // namespace tsm
