// How a tiling divides a shape into units of work, and the scratch that splitting K needs.
#pragma once

#include <algorithm>

#include "runtime/core/table.hpp"

namespace tilesmith {

// Aligning a caller's workspace can cost this much of it.
constexpr u64 workspace_alignment = 128;
constexpr u64 largest_workspace = (u64{128} << 20) - workspace_alignment;

struct WorkPlan {
  WorkPlan(const Tiling& tiling, const Shape& shape)
      : tiles_m(ceil_div<i64>(shape.m, i64{tiling.tile.m} * tiling.cluster.m)),
        tiles_n(ceil_div<i64>(shape.n, i64{tiling.tile.n} * tiling.cluster.n)),
        tiles(tiles_m * tiles_n * shape.batch),
        slices(ceil_div<i64>(shape.k, tiling.depth)),
        partial_ld(round_up<i64>(shape.m, tsm::run_length)),
        split_bytes(partial_ld * shape.n * shape.batch * sizeof(float)) {}

  // Kernels count units and slices in 32 bits.
  bool is_countable() const { return tiles < i64{1} << 30 && slices < i64{1} << 31; }

  // No split is left without a slice, and all fit the workspace.
  int usable_splits(int wanted, u64 workspace_bytes) const {
    const auto fit = static_cast<i64>(workspace_bytes / split_bytes);
    return static_cast<int>(std::max<i64>(1, std::min({i64{wanted}, slices, fit})));
  }

  u64 workspace_bytes(int splits) const { return splits > 1 ? split_bytes * splits : 0; }

  i64 tiles_m;  // of a cluster each
  i64 tiles_n;
  i64 tiles;
  i64 slices;
  i64 partial_ld;
  u64 split_bytes;
};

}  // namespace tilesmith
