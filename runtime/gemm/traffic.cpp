#include "runtime/gemm/traffic.hpp"

#include <bit>

namespace tilesmith {
namespace {

i64 prefetch_bytes(const Shape& shape, const Solution& solution) {
  return i64{solution.prefetch_mib < 0 ? usual_prefetch_mib(shape) : solution.prefetch_mib} << 20;
}

tsm::CacheHint hint_for_bytes(const Card& card, u64 bytes, const Matrix& matrix, bool passes_once) {
  const bool is_reused = !passes_once || (matrix.batch > 1 && matrix.stride == 0);
  return is_reused || bytes <= card.large_bytes() ? tsm::CacheHint::normal : tsm::CacheHint::evict_first;
}

tsm::CacheHint operand_hint(const Card& card, const GemmCall& call, Side side, bool passes_once) {
  const Matrix& matrix = call.operand(side);
  return call.compressed(side) ? hint_for_bytes(card, call.compressed(side).bytes(), matrix, passes_once)
                               : hint_for(card, matrix, passes_once);
}

// Weights pass once only where most experts have one tile along N, since several drift apart.
TrafficPlan routed_traffic(const Card& card, const GemmCall& call, const Tiling& tiling,
                           const Solution& solution) {
  const bool a_once = 4 * call.shape.n <= 3 * call.shape.batch * tiling.tile.n;
  return {{operand_hint(card, call, Side::a, a_once && solution.cache_hints), 1, call.a.is_constant},
          {tsm::CacheHint::normal, 1, false},
          0};
}

}  // namespace

tsm::CacheHint hint_for(const Card& card, const Matrix& matrix, bool passes_once) {
  return hint_for_bytes(card, matrix.span() * bytes_of(matrix.type), matrix, passes_once);
}

TrafficPlan plan_traffic(const Card& card, const GemmCall& call, const Tiling& tiling,
                         const Solution& solution, const tsm::Schedule& schedule, int resident_clusters) {
  if (call.type.routed) return routed_traffic(card, call, tiling, solution);
  if (call.type.pattern != Pattern::whole)
    return {
        {tsm::CacheHint::normal, 1, call.a.is_constant}, {tsm::CacheHint::normal, 1, call.b.is_constant}, 0};
  const auto raster_width = static_cast<int>(schedule.raster_width.value());
  const int tiles_m = static_cast<int>(schedule.tiles.value()) / schedule.tiles_n;
  const int clusters = std::min(schedule.units - schedule.workers, resident_clusters);

  // Of the first wave.
  const int a_sharers =
      std::bit_floor<unsigned>(std::clamp(clusters / tiles_m, raster_width, schedule.tiles_n));
  const int b_sharers = std::bit_floor<unsigned>(std::clamp(clusters / raster_width, 1, tiles_m));
  const auto fetched_bytes = [&](Side side) {
    const int rows = tiling.tile.along(side) * tiling.cluster.along(side);
    return call.compressed(side) ? call.compressed(side).k_block_bytes(rows, tiling.depth)
                                 : rows * tiling.depth * bytes_of(call.type.element(side));
  };
  const i64 wave_bytes =
      i64{clusters} * tiling.cluster_splits *
      (ceil_div(fetched_bytes(Side::a), a_sharers) + ceil_div(fetched_bytes(Side::b), b_sharers));
  const i64 early_k_blocks = std::min<i64>(ceil_div(prefetch_bytes(call.shape, solution), wave_bytes), 256);

  // An operand passes once if all the tiles that need a part of it run side by side.
  const bool a_once = raster_width == schedule.tiles_n;
  const bool b_once = i64{tiles_m} * raster_width <= resident_clusters;
  return {{operand_hint(card, call, Side::a, a_once && solution.cache_hints), a_sharers, call.a.is_constant},
          {operand_hint(card, call, Side::b, b_once && solution.cache_hints), b_sharers, call.b.is_constant},
          static_cast<int>(early_k_blocks)};
}

}  // namespace tilesmith
