#include "runtime/model/costs/tile_cost.hpp"

namespace tilesmith {
namespace {

constexpr double cache_line_bytes = 128;
constexpr double unreleased_stages = 0.5;  // by the consumers, in the mean, beyond the one that they multiply
constexpr int large_piece = 64 * 64;
constexpr int small_piece = 64 * 16;

// Of multicast's extra latency. On an H100, only small tiles were seen to suffer.
double lone_wave_slowdown(const Tiling& tiling) { return tiling.tile.area() < 128 * 128 ? 3.5 : 1; }

}  // namespace

TileCost::TileCost(const Tiling& tiling, const CostConstants& constants)
    : tiling_(tiling),
      constants_(constants),
      family_(family_cost(tiling, constants)),
      a_(operand(Side::a)),
      b_(operand(Side::b)),
      arithmetic_(family_.arithmetic_cycles * (tiling.type.grouped ? constants.grouped_slowdown : 1)),
      latency_(latency(constants.multicast_load_cycles)),
      lone_wave_latency_(latency(lone_wave_slowdown(tiling) * constants.multicast_load_cycles)),
      least_k_block_(k_block(a_.inside + b_.inside, tiling.resident_blocks) / tiling.resident_blocks) {}

double TileCost::latency(double multicast_cycles) const {
  if (!family_.counts_tma_loads) return 0;
  return (constants_.load_cycles + family_.preparing_cycles +
          (tiling_.cluster.area() > 1 ? multicast_cycles : 0) + arithmetic_) /
         std::max(1.0, tiling_.stages - unreleased_stages);
}

TileCost::Operand TileCost::operand(Side side) const {
  const int rows = tiling_.tile.along(side);
  if (!family_.counts_tma_loads) return {rows, 0, 0, 0, 0};
  const ProblemType& type = tiling_.type;
  const double bytes = k_block_bytes(tiling_, side);
  const bool is_multicast = tiling_.cluster.along(other_side(side)) > 1;
  const double line_cycles = constants_.line_cycles * (is_multicast ? constants_.multicast_line_share : 1);
  const double whole_lines = bytes / cache_line_bytes;
  const int line_length = tiling_.box(side).inner;
  // A compressed operand is padded, and so has no outside.
  if (type.formats.is_compressed(side) || line_length == 0)
    return {rows, whole_lines, whole_lines * line_cycles, 0, 0};
  const double lines = bytes / (line_length * bytes_of(type.element(side)));
  return {rows, lines, lines * line_cycles, whole_lines * constants_.outside_line_cycles,
          type.k_major(side) ? 0 : line_length};
}

TileCost::Inflow TileCost::inflow_of(const Operand& operand, i64 rows, i64 cluster_tiles, int cluster_rows,
                                     double skew) const {
  const double inside = operand.inside * (1 + skew * constants_.skewed_line_slowdown);
  const auto rows_outside =
      static_cast<int>(std::min<i64>(cluster_tiles * cluster_rows - rows, operand.rows));
  const bool cuts_lines = operand.cut_rows != 0 && (rows & (operand.cut_rows - 1)) != 0;
  const double extra = std::max(0.0, operand.outside - inside) * rows_outside / operand.rows +
                       (cuts_lines ? tiling_.depth * constants_.line_cycles : 0);
  return {inside + extra / static_cast<double>(cluster_tiles), inside + extra};
}

TileCost::Inflow TileCost::inflow(const CallProfile& call, const WorkPlan& plan) const {
  const Inflow a = inflow_of(a_, call.shape.m, plan.tiles_m(), plan.tile().m, call.a_skew);
  const Inflow b = inflow_of(b_, call.shape.n, plan.tiles_n(), plan.tile().n, call.b_skew);
  return {a.usual + b.usual, a.at_edge + b.at_edge};
}

double TileCost::share_inside_d(const Shape& shape) const {
  const Extent all{tiling_.tile.m * tiling_.cluster.m, tiling_.tile.n * tiling_.cluster.n};
  return static_cast<double>(std::min<i64>(shape.m, all.m) * std::min<i64>(shape.n, all.n)) / all.area();
}

double TileCost::partial_stores(const CallProfile& call) const {
  const double area = tiling_.tile.area();
  if (tiling_.family == Family::dmma)
    return constants_.dmma_tile_cycles + area * bytes_of(tiling_.type.sum()) * share_inside_d(call.shape) /
                                             constants_.dmma_stored_bytes_per_cycle;
  if (tiling_.cluster_splits > 1)
    return constants_.cluster_sum_cycles +
           area / (tiling_.cluster_splits * family_.storing_warpgroups * constants_.cluster_sums_per_cycle);
  // A store that is skipped still costs half.
  return area * (1 + share_inside_d(call.shape)) / (2 * constants_.direct_outputs_per_cycle) *
         (tiling_.swapped ? constants_.swapped_direct_slowdown : 1);
}

// Each pass of a warpgroup takes up to 32 staged sums a thread.
double TileCost::staged_stores(const CallProfile& call) const {
  const EpilogueWork& work = call.epilogue;
  const double area = tiling_.tile.area();
  const double passes = std::ceil(area / (family_.storing_warpgroups * large_piece));
  const double steps = 1 + work.steps * (call.suits_wide_stores ? 1 : 2);
  return passes * (steps * constants_.staged_step_cycles + work.read_bytes * constants_.input_piece_cycles) +
         area * (work.instructions / constants_.lone_expression_lanes +
                 (call.suits_wide_stores
                      ? 1 / constants_.bulk_outputs_per_cycle
                      : 1 / (family_.storing_warpgroups * constants_.single_outputs_per_cycle)));
}

double TileCost::expression_stores(const CallProfile& call) const {
  const EpilogueWork& work = call.epilogue;
  const double area = tiling_.tile.area();
  const int piece = tiling_.d_box.inner * tiling_.d_box.outer;
  const bool is_interpreted = tiling_.epilogue_kernel == EpilogueKernel::interpreted;
  if (is_interpreted && (runs_wgmma_from_stages(tiling_.family) || tiling_.family == Family::bitmap))
    return staged_stores(call);
  const bool is_in_bulk = piece != 0 && call.suits_wide_stores;
  const double instructions =
      work.instructions + work.reads * (is_in_bulk ? 1 : constants_.direct_read_instructions);
  const double computing =
      area * instructions /
      (family_.storing_warpgroups > 1 ? constants_.expression_lanes : constants_.lone_expression_lanes);
  const int sides = tiling_.type.epilogue.gating() == Gating::none ? 1 : 2;
  const double pieces = area / (piece != 0 ? piece * sides : small_piece) / family_.storing_warpgroups;
  const double stepping = is_interpreted ? pieces * work.steps * constants_.step_cycles : 0;
  if (!is_in_bulk) {
    const double storing = area / (family_.storing_warpgroups * constants_.single_outputs_per_cycle);
    return (computing + stepping + storing) * share_inside_d(call.shape) + 2 * constants_.bulk_piece_cycles;
  }
  return computing + area * work.written_bytes / 2 / constants_.bulk_outputs_per_cycle +
         pieces * (constants_.bulk_piece_cycles + (work.read_bytes > 0 ? constants_.input_piece_cycles : 0));
}

double TileCost::expression_cycles(const CallProfile& call) const {
  if (call.epilogue_kind == EpilogueKind::plain && call.suits_wide_stores && tiling_.is_general()) return 0;
  const double plain = tiling_.tile.area() / constants_.bulk_outputs_per_cycle;
  return tiling_.cluster_splits > 1 ? 0 : std::max(0.0, final_stores(call) - plain);
}

double TileCost::final_stores(const CallProfile& call) const {
  if (!tiling_.is_general() && tiling_.cluster_splits == 1) return expression_stores(call);
  if (call.epilogue_kind == EpilogueKind::update && tiling_.updates_in_place())
    return 2 * partial_stores(call) - constants_.dmma_tile_cycles;
  const bool is_fused = call.epilogue_kind != EpilogueKind::plain;
  const bool is_plain =
      (call.suits_wide_stores || tiling_.family == Family::dmma) &&
      (!is_fused || (call.epilogue_kind == EpilogueKind::bias && tiling_.adds_bias_in_place()));
  if (tiling_.cluster_splits > 1 || (is_plain && tiling_.type.output == tiling_.type.sum()))
    return partial_stores(call);
  const double area = tiling_.tile.area();
  const int piece = tiling_.d_box.inner * tiling_.d_box.outer;
  if (is_plain && piece != 0)
    return area / constants_.bulk_outputs_per_cycle +
           constants_.bulk_piece_cycles * area / (piece * family_.storing_warpgroups);
  const double rate = (is_fused ? constants_.fused_outputs_per_cycle : constants_.single_outputs_per_cycle) /
                      (piece < large_piece ? constants_.small_piece_slowdown : 1);
  return area * share_inside_d(call.shape) / (family_.storing_warpgroups * rate) +
         2 * constants_.bulk_piece_cycles;
}

}  // namespace tilesmith
