// How a tiling divides a shape into units of work, and the scratch that sharing K needs.
#pragma once

#include <algorithm>
#include <cstdint>
#include <utility>

#include "runtime/model/kernel.hpp"

namespace tilesmith {

// Aligning a caller's workspace can cost this much of it.
constexpr u64 workspace_alignment = 128;
constexpr u64 largest_workspace = (u64{128} << 20) - workspace_alignment;

// Of numbers that are not negative. A choice of kernel takes hundreds, and many processors divide 32 bits
// several times as fast as 64.
inline i64 quotient(u64 value, u64 divisor) {
  return static_cast<i64>((value | divisor) >> 32 == 0
                              ? static_cast<std::uint32_t>(value) / static_cast<std::uint32_t>(divisor)
                              : value / divisor);
}
inline i64 quotient_up(i64 value, i64 divisor) { return quotient(value + divisor - 1, divisor); }

// How clusters share the K of a tile: all tiles split alike, or stream-K, or neither.
struct Division {
  int splits = 1;
  int stream_k_tiles = 0;  // the last ones, whose k-blocks `workers` share
  int workers = 0;
  bool has_second_pass = false;  // for the epilogue, even with one split

  bool is_split() const { return splits > 1 || has_second_pass; }
  bool is_stream_k() const { return workers > stream_k_tiles; }
  bool needs_reduction() const { return is_split() || workers > 0; }
};

class WorkPlan {
 public:
  WorkPlan(const Tiling& tiling, const Shape& shape, Pattern pattern = Pattern::whole)
      : shape_(shape),
        tile_{tiling.tile.m * tiling.cluster.m, tiling.tile.n * tiling.cluster.n},
        sum_bytes_(bytes_of(tiling.type.sum())),
        tiles_m_(quotient_up(shape.m, tile_.m)),
        tiles_n_(quotient_up(shape.n, tile_.n)),
        k_blocks_(quotient_up(shape.k, tiling.depth)),
        pattern_(pattern),
        is_routed_(tiling.type.routed),
        keeps_k_whole_(tiling.type.quantises_d) {
    // At most, since each expert may add a ragged one.
    if (is_routed_) tiles_n_ += std::min(std::exchange(shape_.batch, 1), shape.n) - 1;
  }

  // Of a cluster each.
  i64 tiles() const {
    return (tsm::is_triangle(pattern_) ? tiles_m_ * (tiles_m_ + 1) / 2 : tiles_m_ * tiles_n_) * shape_.batch;
  }
  i64 tiles_m() const { return tiles_m_; }
  i64 tiles_n() const { return tiles_n_; }
  Extent tile() const { return tile_; }
  i64 k_blocks() const { return k_blocks_; }

  // Kernels count units and k-blocks in 32 bits.
  bool is_countable() const {
    const i64 shared_tiles = tsm::is_triangle(pattern_) ? tiles_m_ * shape_.batch : 1;
    return tiles() < i64{1} << 30 && k_blocks_ < (i64{1} << 31) / shared_tiles;
  }

  // No split is left without a k-block, and all fit the workspace.
  Division split(i64 wanted, u64 workspace_bytes) const;

  // Shares out the k-blocks of the tiles that would leave a last wave of `slots` clusters partly idle.
  Division stream_k(int slots, u64 workspace_bytes) const;

  // A triangle's tiles on the diagonal always go through the workspace: each whole, which takes the least of
  // it, or shared out with those that would leave a last wave partly idle.
  Division whole_diagonal() const;
  Division shared_diagonal(int slots, u64 workspace_bytes) const;

  u64 workspace_bytes(const Division& division) const;

  // Only a staircase needs to know how many clusters run at once.
  tsm::Schedule schedule(const Division& division, int raster_width, int clusters = 1) const;
  tsm::PartialSums partial_sums(const Division& division, u64 workspace) const;

 private:
  tsm::Schedule routed_schedule(const Division& division, int raster_width) const;
  tsm::Schedule staircase_schedule(const Division& division, int clusters) const;
  i64 partial_ld() const { return round_up<i64>(shape_.m, tsm::run_length); }
  u64 split_bytes() const { return partial_ld() * shape_.n * shape_.batch * sum_bytes_; }
  u64 tile_bytes() const { return static_cast<u64>(tile_.area()) * sum_bytes_; }

  Shape shape_;
  Extent tile_;
  int sum_bytes_;
  i64 tiles_m_;
  i64 tiles_n_;
  i64 k_blocks_;
  Pattern pattern_;
  bool is_routed_;
  bool keeps_k_whole_;
};

}  // namespace tilesmith
