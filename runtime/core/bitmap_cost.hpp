// What the cost model knows of the bitmap family, measured on an H100.
#pragma once

#include "runtime/core/table.hpp"

namespace tilesmith {

constexpr double usual_packed_bytes = 0.57;  // a weight, with 80 % zeros

// Shared memory is the limit: expanding weights takes the same at any mask, and each band reads all of B.
inline double bitmap_slice_cycles(const Tiling& tiling) {
  const int warpgroups = tiling.tile.m / tsm::bitmap::band_rows * tiling.local_splits;
  const double columns = tiling.tile.n;
  const double for_128_weights = (warpgroups > 2 ? 5.3 : 6.3) + columns * (0.03 + 2.0 / tiling.tile.m);
  const double starved = tiling.stages < 4 * tiling.local_splits && columns < 128 ? 1.1 : 1;
  return tiling.tile.m * for_128_weights * starved;
}

}  // namespace tilesmith
