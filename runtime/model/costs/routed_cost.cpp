// A routed product costs what a batch does that has as many tiles, each as wide as the mean of its own.
#include "runtime/model/costs/routed_cost.hpp"

namespace tilesmith {
namespace {

struct ExpectedTiles {
  double experts;  // that have any column
  double count;    // along N, of all experts
  double width;    // that is multiplied
};

ExpectedTiles expected_tiles(const Tiling& tiling, const Shape& shape) {
  // The middles of nine equal shares of a normal distribution.
  constexpr std::array deviations{-1.7, -0.97, -0.59, -0.28, 0.0, 0.28, 0.59, 0.97, 1.7};
  const double n = real(shape.n);
  const double all = real(shape.batch);
  const double experts = all * (1 - std::pow(1 - 1 / all, n));
  const double mean = n / experts;
  const double spread = std::sqrt(std::max(0.0, mean - 1) * (1 - 1 / all));
  const bool idles = tiling.swapped && tiling.type.is_promoted();
  const double step = idles ? tsm::band_rows : tiling.column_step();
  const double least = idles ? step : tiling.least_columns();
  double tiles = 0;
  double columns = 0;
  for (const double deviation : deviations) {
    const double own = std::max(1.0, std::round(mean + deviation * spread));
    tiles += std::ceil(own / tiling.tile.n);
    columns += std::max(std::ceil(own / step) * step, std::ceil(own / tiling.tile.n) * least);
  }
  return {experts, experts * tiles / deviations.size(), columns / tiles};
}

// Under a lasting load the card is at its power limit. What comes from L2 takes its share of that, and so
// does decoding the same weights again.
double power_microseconds(const Tiling& tiling, const CallProfile& call, const ExpectedTiles& tiles,
                          double loaded_width) {
  constexpr double bytes_per_microsecond = 35e6;
  constexpr double weights_per_microsecond = 12e6;
  const double weights = real(round_up<i64>(call.shape.m, tiling.tile.m)) * real(call.shape.k);
  if (tiling.family == Family::quantised)
    return is_fp8(tiling.type.a) ? 0 : (tiles.count - tiles.experts) * weights / weights_per_microsecond;
  return tiles.count * weights *
         (call.a_bytes + loaded_width * call.b_bytes / (tiling.tile.m * tiling.cluster.m)) /
         bytes_per_microsecond;
}

}  // namespace

Estimate routed_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                         const Solution& solution, u64 workspace_bytes, int multiprocessors) {
  const ExpectedTiles tiles = expected_tiles(tiling, call.shape);
  Tiling narrowed = tiling;
  narrowed.type.routed = false;
  // A narrow tile saves only half of what it could if it is loaded whole, or if a team idles.
  const bool is_loaded_whole = tiling.b_box.outer * tiling.cluster.m == tiling.tile.n;
  const double width = is_loaded_whole || tiling.swapped ? (tiles.width + tiling.tile.n) / 2 : tiles.width;
  if (tiling.swapped) {
    narrowed.pace *= width / tiling.tile.n;
  } else {
    narrowed.tile.n = static_cast<int>(std::lround(width));
  }
  const i64 columns = tiling.swapped ? std::llround(tiles.width) : narrowed.tile.n;
  CallProfile batch = call;
  batch.shape = {call.shape.m, columns, call.shape.k, std::max<i64>(1, std::llround(tiles.count))};
  // An expert's tiles run side by side, and read its weights from memory once.
  batch.a_bytes *= static_cast<float>(tiles.experts / tiles.count);
  const KernelCost cost(narrowed, constants);

  const WorkPlan plan(tiling, call.shape);
  const auto with = [&](int splits) {
    Division division = plan.split(splits, workspace_bytes);
    division.has_second_pass = call.needs_second_pass(tiling);
    Estimate found = cost.product_estimate(batch, {.splits = division.splits}, largest_workspace,
                                           multiprocessors, std::numeric_limits<double>::infinity());
    found.division = division;
    return found;
  };
  Estimate best = with(std::max(1, solution.splits));
  for (int splits = 2; solution.splits == 0 && splits <= 8 && best.waves < 1; splits *= 2) {
    const Estimate next = with(splits);
    if (next.microseconds < best.microseconds) best = next;
  }
  best.microseconds += power_microseconds(tiling, call, tiles, is_loaded_whole ? tiling.tile.n : tiles.width);
  return best;
}

}  // namespace tilesmith
