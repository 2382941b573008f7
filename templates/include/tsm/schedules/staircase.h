// Every tile of D, with the k-blocks that a staircase has in the tile's rows or columns. The longest units
// come first, and every other wave is dealt backwards, so that all clusters get about as many k-blocks. With
// splits, each tile's own range is split evenly, and a part may be empty.
#pragma once

#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile>
struct Staircase {
  static TSM_FUNCTION Work work(const Schedule& schedule, u32 unit) {
    const Divisor& wave = schedule.staircase.wave;
    const u32 waves_after = static_cast<u32>(schedule.units - 1) / wave - unit / wave;
    if (waves_after % 2 != 0) unit += wave.value() - 1 - 2 * (unit % wave);

    // Here a raster group is a line of equally long tiles, in all batches and splits.
    const u32 line = unit / schedule.raster_tiles;
    const u32 pass = unit % schedule.raster_tiles / schedule.tiles;
    const int across = static_cast<int>(unit % schedule.tiles);
    const bool is_rising = rises(schedule.pattern);
    const bool is_in_a = has_stairs_in_a(schedule.pattern);
    const u32 along = is_rising ? schedule.staircase.lines - 1 - line : line;

    const u32 step = is_in_a ? along / step_tiles(Axis::m) : along / step_tiles(Axis::n);
    const u32 all = schedule.k_blocks.value();
    const u32 edge = lesser((step + (is_rising ? 1 : 0)) * (stair_step / Tile::depth), all);
    const u32 first = is_rising ? 0 : edge;
    const u32 length = is_rising ? edge : all - edge;
    const u32 split = pass % schedule.splits;
    return {static_cast<int>(pass / schedule.splits),
            is_in_a ? static_cast<int>(along) : across,
            is_in_a ? across : static_cast<int>(along),
            static_cast<int>(first + length * split / schedule.splits),
            static_cast<int>(first + length * (split + 1) / schedule.splits),
            schedule.splits.value() > 1 ? static_cast<int>(split) : -1};
  }

 private:
  static TSM_FUNCTION constexpr u32 step_tiles(Axis axis) {
    return greater(stair_step / (Tile::size(axis) * Tile::cluster_blocks(axis)), 1);
  }
};

}  // namespace tsm
