#include "runtime/model/costs/family_cost.hpp"

#include "tsm/operands/slab_layout.h"

namespace tilesmith {
namespace {

double k_block_products(const Tiling& tiling) {
  return static_cast<double>(tiling.tile.area()) * tiling.depth * (is_complex(tiling.type.a) ? 4 : 1);
}

FamilyCost wgmma_cost(const Tiling& tiling, const CostConstants& constants) {
  const ProblemType& type = tiling.type;
  const int bands = tiling.tile.along(tiling.left_side()) / tsm::band_rows;
  const int consumers = tiling.ping_pong ? 1 : bands % 2 == 0 ? 2 : std::max(1, bands);
  const double tensor =
      k_block_products(tiling) * bytes_of(type.a) / constants.wgmma_bytes_per_cycle / (type.is_24() ? 2 : 1);
  const double promotion = !type.is_promoted() ? 1
                           : consumers == 1    ? constants.lone_promotion_slowdown
                                               : constants.promotion_slowdown;
  const double shared_bytes = k_block_bytes(tiling, tiling.left_side()) +
                              bands * k_block_bytes(tiling, other_side(tiling.left_side()));
  // A band's instructions wait for each other.
  const double steps = tiling.depth * bytes_of(type.a) / (type.is_24() ? 64.0 : 32.0);
  const double arithmetic =
      softly_longest(promotion * tensor, shared_bytes / constants.shared_bytes_per_cycle,
                     promotion * steps * constants.least_wgmma_cycles) +
      constants.k_block_cycles + (type.is_24() ? constants.metadata_cycles / consumers : 0);
  return {.arithmetic_cycles = arithmetic,
          .tensor_cycles = tensor,
          .counts_tma_loads = true,
          .storing_warpgroups = consumers,
          .contention_slowdown = constants.contention_slowdown};
}

// The producers' three warps work on the stages beside the products.
FamilyCost with_patches(FamilyCost cost, int rows, double cycles_each, const CostConstants& constants) {
  const double patches = 1.0 * rows / tsm::patch_rows;
  cost.arithmetic_cycles = softly_longest(cost.arithmetic_cycles, patches * cycles_each);
  cost.preparing_cycles = std::ceil(patches / 3) * 3 * cycles_each;
  cost.l2_slowdown = constants.prepared_l2_slowdown;
  return cost;
}

FamilyCost transposing_cost(const Tiling& tiling, const CostConstants& constants) {
  FamilyCost cost = wgmma_cost(tiling, constants);
  int rows = 0;
  for (const Side side : both_sides) {
    if (tiling.type.k_major(side)) continue;
    if (side == tiling.left_side() && tiling.type.a == DataType::tf32) {
      cost.arithmetic_cycles *= constants.lane_loaded_slowdown;
    } else {
      rows += tiling.tile.along(side);
    }
  }
  return with_patches(cost, rows, constants.transposed_patch_cycles, constants);
}

FamilyCost bf16x6_cost(const Tiling& tiling, const CostConstants& constants) {
  Tiling terms = tiling;
  terms.type.a = terms.type.b = DataType::bf16;
  terms.depth *= 6;
  FamilyCost cost = wgmma_cost(terms, constants);
  // A lone consumer splits its own operand while the tensor cores wait.
  cost.arithmetic_cycles =
      tiling.ping_pong ? cost.arithmetic_cycles + 2 * constants.split_k_block_cycles
                       : softly_longest(cost.arithmetic_cycles,
                                        cost.arithmetic_cycles / 2 + 2 * constants.split_k_block_cycles);
  return with_patches(cost, tiling.tile.n, constants.split_patch_cycles, constants);
}

FamilyCost dmma_cost(const Tiling& tiling, const CostConstants& constants) {
  const int teams = tiling.ping_pong ? 1 : 2;
  const int parts = is_complex(tiling.type.a) ? 2 : 1;
  // Of a lane, whose warp's part is about square.
  const double values =
      2 * std::sqrt(tiling.tile.area() / (4.0 * teams)) * tiling.depth * parts / tsm::wave_size;
  const double arithmetic = k_block_products(tiling) / constants.dmma_products_per_cycle +
                            teams * (values * constants.dmma_fragment_cycles + constants.dmma_k_block_cycles);
  return {.arithmetic_cycles = arithmetic,
          .counts_tma_loads = true,
          .storing_warpgroups = teams,
          .lone_cycles = tiling.ping_pong ? arithmetic * constants.dmma_lone_slowdown : 0,
          .l2_slowdown = constants.dmma_l2_slowdown};
}

FamilyCost mma_cost(const Tiling& tiling, const CostConstants& constants) {
  constexpr double fill_bytes_per_cycle = 264;
  constexpr double barrier_cycles = 100;
  const DataType input = tiling.family == Family::mx ? DataType::e4m3 : tiling.type.a;
  const double times_f64 = is_low_precision(input) ? 256.0 / bits_of(input) : 1;
  return {k_block_products(tiling) / constants.mma_products_per_cycle / times_f64 +
          (k_block_bytes(tiling, Side::a) + k_block_bytes(tiling, Side::b)) / fill_bytes_per_cycle +
          barrier_cycles};
}

// Measured on an H100. Expanding weights takes the same at any mask, and two warpgroups are too few to hide
// its latency.
FamilyCost bitmap_cost(const Tiling& tiling) {
  const int bands = tiling.tile.m / tsm::band_rows * tiling.local_splits;
  const int columns = tiling.tile.n;
  const double expanding = bands == 2 ? 6.3 : bands == 4 ? 5.2 : columns == 8 ? 4.6 : 5.15;
  const double multiplying = 0.043 * std::min(columns, 32) + 0.05 * std::max(columns - 32, 0);
  return {tiling.tile.m * (expanding + multiplying)};
}

FamilyCost simt_cost(const Tiling& tiling) {
  constexpr double products_per_cycle = 48;
  return {k_block_products(tiling) / products_per_cycle};
}

}  // namespace

FamilyCost family_cost(const Tiling& tiling, const CostConstants& constants) {
  switch (tiling.family) {
    case Family::quantised:  // for its epilogues; quantised_estimate() has the rest
    case Family::wgmma: return wgmma_cost(tiling, constants);
    case Family::transposing: return transposing_cost(tiling, constants);
    case Family::bf16x6: return bf16x6_cost(tiling, constants);
    case Family::dmma: return dmma_cost(tiling, constants);
    case Family::mx:
    case Family::mma: return mma_cost(tiling, constants);
    case Family::bitmap: return bitmap_cost(tiling);
    case Family::thin:  // thin_estimate() has all of it
    case Family::simt: break;
  }
  return simt_cost(tiling);
}

double k_block_bytes(const Tiling& tiling, Side side) {
  return tiling.tile.along(side) * tiling.depth * tiling.type.bytes_per_element(side);
}

}  // namespace tilesmith
