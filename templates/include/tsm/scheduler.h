// Turns the number of a unit of work into a tile and a range of K. Blocks are persistent: each takes
// every block_count()-th unit, so no size meets a limit of the grid.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

struct Work {
  int batch;
  int split;
  int tile_m;
  int tile_n;
  int first_slice;
  int end_slice;
};

TSM_FUNCTION Work work_of(const Schedule& schedule, u32 unit) {
  const u32 tiles = schedule.tiles_m * schedule.tiles_n;
  const u32 tile = unit % tiles;
  const u32 split = unit / tiles % schedule.splits;

  const u32 band_tiles = schedule.band * schedule.tiles_m;
  const u32 band_start = tile / band_tiles * schedule.band;
  const u32 band_width = lesser<u32>(schedule.band, schedule.tiles_n - band_start);
  const u32 in_band = tile % band_tiles;

  // The first splits take one slice more than the others.
  const u32 share = static_cast<u32>(schedule.slices) / schedule.splits;
  const u32 longer = static_cast<u32>(schedule.slices) % schedule.splits;
  const u32 first_slice = split * share + lesser(split, longer);

  return {static_cast<int>(unit / tiles / schedule.splits),
          static_cast<int>(split),
          static_cast<int>(in_band / band_width),
          static_cast<int>(band_start + in_band % band_width),
          static_cast<int>(first_slice),
          static_cast<int>(first_slice + share + (split < longer ? 1 : 0))};
}

}  // namespace tsm
