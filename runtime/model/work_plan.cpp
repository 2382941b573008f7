#include "runtime/model/work_plan.hpp"

namespace tilesmith {

Division WorkPlan::split(i64 wanted, u64 workspace_bytes) const {
  if (wanted <= 1 || keeps_k_whole_) return {};
  const i64 fit = quotient(workspace_bytes, split_bytes());
  return {static_cast<int>(
      std::max<i64>(1, std::min({wanted, k_blocks_, fit, (i64{1} << 30) / std::max<i64>(tiles(), 1)})))};
}

Division WorkPlan::stream_k(int slots, u64 workspace_bytes) const {
  const i64 split_tiles = tiles() - slots * quotient(tiles(), slots);
  const i64 fit = quotient(workspace_bytes, tile_bytes()) + 1 - split_tiles;
  const i64 workers = std::min({i64{slots}, split_tiles * k_blocks_, fit});
  // With more workers than tiles, none has k-blocks of more than two.
  if (keeps_k_whole_ || workers <= split_tiles || split_tiles * k_blocks_ >= i64{1} << 31) return {};
  return {1, static_cast<int>(split_tiles), static_cast<int>(workers)};
}

u64 WorkPlan::workspace_bytes(const Division& division) const {
  if (division.workers > 0) return tile_bytes() * (division.stream_k_tiles + division.workers - 1);
  return division.is_split() ? split_bytes() * division.splits : 0;
}

tsm::Schedule WorkPlan::schedule(const Division& division, int raster_width) const {
  if (is_routed_) return routed_schedule(division, raster_width);
  const int whole_tiles = static_cast<int>(tiles()) - division.stream_k_tiles;
  const i64 width = tiles_m_ == 1 ? tiles_n_ : std::min<i64>(raster_width, tiles_n_);
  const auto divisor = [](i64 value) { return tsm::Divisor(static_cast<tsm::u32>(value)); };
  return {whole_tiles * division.splits + 2 * division.workers,
          division.is_split() ? 0 : static_cast<int>(std::min<i64>(tiles_m_ * width, whole_tiles)),
          divisor(width),
          divisor(k_blocks_),
          static_cast<int>(tiles_n_),
          divisor(tiles_m_ * tiles_n_),
          divisor(tiles_n_ % width),
          divisor(tiles_m_ * width),
          divisor(division.splits),
          division.is_split(),
          whole_tiles,
          division.workers,
          division.workers > 0 ? tsm::EvenSplit(division.stream_k_tiles * k_blocks_, division.workers)
                               : tsm::EvenSplit(k_blocks_, division.splits)};
}

tsm::Schedule WorkPlan::routed_schedule(const Division& division, int raster_width) const {
  const i64 column_units = tiles_m_ * division.splits;
  const i64 width = std::min<i64>(raster_width, tiles_n_);
  return {.units = static_cast<int>(column_units * tiles_n_),
          .raster_width = tsm::Divisor(width),
          .k_blocks = tsm::Divisor(k_blocks_),
          .tiles = tsm::Divisor(column_units),
          .raster_tiles = tsm::Divisor(column_units * width),
          .splits = tsm::Divisor(division.splits),
          .is_split = division.is_split(),
          .k_split = tsm::EvenSplit(k_blocks_, division.splits)};
}

tsm::PartialSums WorkPlan::partial_sums(const Division& division, u64 workspace) const {
  if (division.workers > 0) return {{workspace}, {tile_.m}, {0}, {tile_.area()}, tile_.m, tile_.n};
  const tsm::Elements matrix{partial_ld() * shape_.n};
  return {{workspace}, {partial_ld()}, is_routed_ ? tsm::Elements{0} : matrix, matrix * shape_.batch, 0, 0};
}

}  // namespace tilesmith
