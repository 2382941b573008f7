#include "runtime/model/work_plan.hpp"

namespace tilesmith {

Division WorkPlan::split(i64 wanted, u64 workspace_bytes) const {
  if (wanted <= 1 || keeps_k_whole_) return {};
  const i64 fit = quotient(workspace_bytes, split_bytes());
  const i64 counted = std::max<i64>(tiles(), tsm::is_staircase(pattern_) ? k_blocks_ : 1);
  return {static_cast<int>(std::max<i64>(1, std::min({wanted, k_blocks_, fit, (i64{1} << 30) / counted})))};
}

Division WorkPlan::stream_k(int slots, u64 workspace_bytes) const {
  const i64 split_tiles = tiles() - slots * quotient(tiles(), slots);
  const i64 fit = quotient(workspace_bytes, tile_bytes()) + 1 - split_tiles;
  const i64 workers = std::min({i64{slots}, split_tiles * k_blocks_, fit});
  // With more workers than tiles, none has k-blocks of more than two.
  if (keeps_k_whole_ || workers <= split_tiles || split_tiles * k_blocks_ >= i64{1} << 31) return {};
  return {1, static_cast<int>(split_tiles), static_cast<int>(workers)};
}

Division WorkPlan::whole_diagonal() const {
  const auto diagonal = static_cast<int>(tiles_m_ * shape_.batch);
  return {1, diagonal, diagonal};
}

Division WorkPlan::shared_diagonal(int slots, u64 workspace_bytes) const {
  const i64 split_tiles = tiles() - slots * quotient(tiles() - tiles_m_ * shape_.batch, slots);
  const i64 fit = quotient(workspace_bytes, tile_bytes()) + 1 - split_tiles;
  const i64 workers = std::min({round_up<i64>(split_tiles, slots), split_tiles * k_blocks_, fit});
  if (workers < split_tiles || split_tiles * k_blocks_ >= i64{1} << 31) return whole_diagonal();
  return {1, static_cast<int>(split_tiles), static_cast<int>(workers)};
}

u64 WorkPlan::workspace_bytes(const Division& division) const {
  if (division.workers > 0) return tile_bytes() * (division.stream_k_tiles + division.workers - 1);
  return division.is_split() ? split_bytes() * division.splits : 0;
}

tsm::Schedule WorkPlan::schedule(const Division& division, int raster_width, int clusters) const {
  if (is_routed_) return routed_schedule(division, raster_width);
  if (tsm::is_staircase(pattern_)) return staircase_schedule(division, clusters);
  // Beside its diagonal, a triangle folds into a rectangle.
  const bool is_triangle = tsm::is_triangle(pattern_);
  const i64 rows = is_triangle ? tiles_m_ - 1 + tiles_m_ % 2 : tiles_m_;
  const i64 columns = is_triangle ? std::max<i64>(tiles_m_ / 2, 1) : tiles_n_;
  const int whole_tiles = static_cast<int>(tiles()) - division.stream_k_tiles;
  const i64 width = rows == 1 ? columns : std::min<i64>(raster_width, columns);
  const auto divisor = [](i64 value) { return tsm::Divisor(static_cast<tsm::u32>(value)); };
  return {whole_tiles * division.splits + 2 * division.workers,
          division.is_split() || is_triangle ? 0 : static_cast<int>(std::min<i64>(rows * width, whole_tiles)),
          divisor(width),
          divisor(k_blocks_),
          static_cast<int>(columns),
          divisor(rows * columns),
          divisor(columns % width),
          divisor(rows * width),
          divisor(division.splits),
          division.is_split(),
          pattern_,
          false,
          whole_tiles,
          division.workers,
          division.workers > 0 ? tsm::EvenSplit(division.stream_k_tiles * k_blocks_, division.workers)
                               : tsm::EvenSplit(k_blocks_, division.splits),
          {.triangle = {divisor(is_triangle ? tiles_m_ : 0),
                        static_cast<tsm::u32>(tiles() - tiles_m_ * shape_.batch)}}};
}

// To the scheduler, all its units are whole tiles.
tsm::Schedule WorkPlan::staircase_schedule(const Division& division, int clusters) const {
  const auto [lines, across] =
      stair_side(pattern_) == Side::a ? std::pair(tiles_m_, tiles_n_) : std::pair(tiles_n_, tiles_m_);
  const auto units = static_cast<int>(tiles() * division.splits);
  return {.units = units,
          .k_blocks = tsm::Divisor(k_blocks_),
          .tiles = tsm::Divisor(across),
          .raster_tiles = tsm::Divisor(units / lines),
          .splits = tsm::Divisor(division.splits),
          .pattern = pattern_,
          .whole_tiles = units,
          .staircase = {tsm::Divisor(std::min(units, clusters)), static_cast<tsm::u32>(lines)}};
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
