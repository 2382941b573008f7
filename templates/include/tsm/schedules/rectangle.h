// Every tile of D with all of K, a raster group at a time.
#pragma once

#include "tsm/schedules/work.h"

namespace tsm {

struct Rectangle {
  static TSM_FUNCTION Work work(const Schedule& schedule, u32 batch, u32 tile) {
    const u32 group_start = tile / schedule.raster_tiles * schedule.raster_width.value();
    const u32 in_group = tile % schedule.raster_tiles;
    const bool is_last = static_cast<int>(group_start + schedule.raster_width.value()) > schedule.tiles_n;
    const Divisor width = is_last ? schedule.last_raster_width : schedule.raster_width;
    return {static_cast<int>(batch),
            static_cast<int>(in_group / width),
            static_cast<int>(group_start + in_group % width),
            0,
            static_cast<int>(schedule.k_blocks.value()),
            -1};
  }

  // For one of the schedule's `leading_units`.
  static TSM_FUNCTION Work leading_work(const Schedule& schedule, u32 tile) {
    return {0, static_cast<int>(tile / schedule.raster_width), static_cast<int>(tile % schedule.raster_width),
            0, static_cast<int>(schedule.k_blocks.value()),    -1};
  }

  // Tiles count on through the batches.
  static TSM_FUNCTION Work work(const Schedule& schedule, u32 tile) {
    return work(schedule, tile / schedule.tiles, tile % schedule.tiles);
  }
};

}  // namespace tsm
