#include "runtime/core/cost_model.hpp"

#include <cmath>

#include "runtime/core/bitmap_cost.hpp"

namespace tilesmith {
namespace {

constexpr double cycles_per_microsecond = 1700;
constexpr double simt_products_per_cycle = 48;
constexpr double promotion_cycles = 20;
constexpr double large_parameter_microseconds = 2;

double real(i64 value) { return static_cast<double>(value); }

double bytes_per_element(const ProblemType& type, Sparsity compressed_if) {
  const double bytes = bytes_of(type.input);
  if (type.packed && compressed_if == Sparsity::a) return usual_packed_bytes;
  return type.sparse == compressed_if ? bytes / 2 + (bytes == 4 ? 0.25 : 0.125) : bytes;
}

// The shorter of two overlapping times shows the more, the nearer it comes to the longer.
double softly_greater(double a, double b, const CostConstants& constants) {
  const auto [shorter, longer] = std::minmax(a, b);
  return longer + constants.overlap_loss * shorter * shorter / longer;
}

// One slice takes as long as the slowest of: the arithmetic, feeding it from shared memory, and filling that.
double cycles_per_slice(const Tiling& tiling, const CostConstants& constants) {
  const ProblemType& type = tiling.type;
  const double products = real(tiling.tile.area()) * tiling.depth * (is_complex(type.input) ? 4 : 1);
  if (tiling.family == Family::simt) return products / simt_products_per_cycle;
  if (tiling.family == Family::bitmap) return bitmap_slice_cycles(tiling);

  const double a_bytes = tiling.tile.m * tiling.depth * bytes_per_element(type, Sparsity::a);
  const double b_bytes = tiling.tile.n * tiling.depth * bytes_per_element(type, Sparsity::b);
  const double filling =
      (a_bytes / tiling.cluster.n + b_bytes / tiling.cluster.m) / constants.l2_bytes_per_cycle;
  // The same threads fill and multiply, and meet at a barrier.
  if (tiling.family == Family::mma)
    return products / constants.mma_products_per_cycle /
               (suits_wgmma(type.input) ? 32.0 / bytes_of(type.input) : 1) +
           0.25 * filling + 100;

  const double bands = (tiling.swapped ? tiling.tile.n : tiling.tile.m) / 64.0;
  const double operand_reads = tiling.swapped ? b_bytes + bands * a_bytes : a_bytes + bands * b_bytes;
  double arithmetic = products * bytes_of(type.input) / constants.wgmma_bytes_per_cycle;
  if (type.sparse != Sparsity::none) arithmetic /= constants.sparse_speedup;
  const bool is_promoted = is_fp8(type.input) && !type.fast_sums;
  if (is_promoted)
    arithmetic *=
        bands == 1 || tiling.ping_pong ? constants.lone_promotion_slowdown : constants.promotion_slowdown;
  const double slowest = std::max({arithmetic, operand_reads / constants.shared_bytes_per_cycle, filling,
                                   (a_bytes + b_bytes) / constants.inflow_bytes_per_cycle});
  const double busy = slowest + constants.hidden_fill_share * filling + (is_promoted ? promotion_cycles : 0);
  return softly_greater(busy, (constants.load_cycles + busy) / tiling.stages, constants);
}

// Larger tiles leave no registers for it.
bool holds_output(const Tiling& tiling) {
  return tiling.family == Family::wgmma && tiling.d_box.inner != 0 && !tiling.ping_pong &&
         !tiling.type.grouped && tiling.tile.area() <= 128 * 256;
}

// A cluster stays inside one group of 16 or 18 multiprocessors, so clusters of over 2 leave some idle.
int cluster_slots(const Tiling& tiling, int multiprocessors) {
  const int size = tiling.cluster_size();
  return std::max(1, (size > 2 ? multiprocessors * 10 / 11 : multiprocessors) / size);
}

}  // namespace

KernelCost::KernelCost(const Tiling& tiling, const CostConstants& constants)
    : tiling_(tiling),
      constants_(constants),
      slice_cycles_(tiling.pace * cycles_per_slice(tiling, constants)),
      finishing_cycles_(constants.tile_start_cycles + tiling.tile.area() / constants.outputs_per_cycle +
                        (tiling.cluster_splits > 1 ? constants.cluster_sum_cycles +
                                                         tiling.tile.area() / constants.cluster_sums_per_cycle
                                                   : 0)),
      hidden_cycles_(holds_output(tiling) ? std::max(0.0, 1 - constants.held_output_share) *
                                                tiling.tile.area() / constants.outputs_per_cycle
                                          : 0),
      a_bytes_(bytes_per_element(tiling.type, Sparsity::a)),
      b_bytes_(bytes_per_element(tiling.type, Sparsity::b)) {}

double KernelCost::unit_cycles(i64 slices) const {
  const double multiplying =
      real(tiling_.cluster_splits == 1 ? slices : ceil_div<i64>(slices, tiling_.cluster_splits)) *
      slice_cycles_;
  return tiling_.ping_pong ? std::max(multiplying, (multiplying + finishing_cycles_) / 2)
                           : multiplying + finishing_cycles_ - hidden_cycles_;
}

double KernelCost::memory_microseconds(const Shape& shape) const {
  const double input_bytes = real(shape.k) * (real(shape.m) * a_bytes_ + real(shape.n) * b_bytes_);
  const double output_bytes = real(shape.m) * real(shape.n) * bytes_of(tiling_.type.output);
  return real(shape.batch) * (input_bytes + output_bytes) / constants_.memory_bytes_per_microsecond;
}

double KernelCost::overlapped(double compute, double memory) const {
  return softly_greater(compute, memory, constants_) + constants_.launch_microseconds +
         (tiling_.type.grouped ? large_parameter_microseconds : 0);
}

Estimate KernelCost::with(const WorkPlan& plan, const Division& division, int slots, double memory) const {
  const double whole_waves = real((plan.tiles() - division.dealt_tiles) * division.splits) / slots;
  double cycles = std::ceil(whole_waves) * unit_cycles(ceil_div<i64>(plan.slices(), division.splits));
  if (division.workers > 0)
    cycles += constants_.stream_k_slowdown *
                  unit_cycles(ceil_div<i64>(plan.slices() * division.dealt_tiles, division.workers)) +
              unit_cycles(0) + 2 * hidden_cycles_;
  // Nothing hides the last epilogue, and in ping-pong one warpgroup does it alone.
  cycles += hidden_cycles_;
  if (tiling_.ping_pong) cycles += 2 * finishing_cycles_ - constants_.tile_start_cycles;
  const double compute = cycles / cycles_per_microsecond;
  const double reduction =
      !division.needs_reduction()
          ? 0
          : constants_.reduction_launch_microseconds + static_cast<double>(plan.workspace_bytes(division)) /
                                                           constants_.reduction_bytes_per_microsecond;
  return {division,  overlapped(compute, memory) + reduction,     compute, memory,
          reduction, whole_waves + real(division.workers) / slots};
}

Estimate KernelCost::estimate(const Shape& shape, const Solution& solution, u64 workspace_bytes,
                              int multiprocessors, double to_beat) const {
  const WorkPlan plan(tiling_, shape);
  const int slots = cluster_slots(tiling_, multiprocessors);
  const double memory = memory_microseconds(shape);
  if (solution.stream_k) return with(plan, plan.stream_k(slots, workspace_bytes), slots, memory);
  if (solution.splits != 0) return with(plan, plan.split(solution.splits, workspace_bytes), slots, memory);

  Estimate best = with(plan, {}, slots, memory);
  const double evenly_spread = real(plan.tiles()) * real(plan.slices()) * slice_cycles_ /
                               (slots * tiling_.cluster_splits) / cycles_per_microsecond;
  if (overlapped(evenly_spread, memory) + constants_.reduction_launch_microseconds >=
      std::min(best.microseconds, to_beat))
    return best;
  const auto consider = [&](const Division& division) {
    if (!division.needs_reduction()) return;
    const Estimate next = with(plan, division, slots, memory);
    if (next.microseconds < best.microseconds) best = next;
  };
  // Only the splits that just fill one, two or three waves can beat not splitting.
  for (i64 waves = 1; waves <= 3; ++waves)
    consider(plan.split(waves * slots / plan.tiles(), workspace_bytes));
  consider(plan.stream_k(slots, workspace_bytes));
  return best;
}

double KernelCost::group_microseconds(std::span<const Shape> shapes, int multiprocessors) const {
  double total = 0;
  double longest = 0;
  double memory = 0;
  for (const Shape& shape : shapes) {
    const WorkPlan plan(tiling_, shape);
    const double unit = unit_cycles(plan.slices());
    total += real(plan.tiles()) * unit;
    longest = std::max(longest, unit);
    memory += memory_microseconds(shape);
  }
  const double waves = std::ceil(total / longest / cluster_slots(tiling_, multiprocessors));
  return overlapped((waves * longest + (tiling_.ping_pong ? finishing_cycles_ : 0)) / cycles_per_microsecond,
                    memory);
}

Estimate estimate(const Tiling& tiling, const Shape& shape, const Solution& solution, u64 workspace_bytes,
                  int multiprocessors) {
  static constexpr CostConstants h100;
  return KernelCost(tiling, h100).estimate(shape, solution, workspace_bytes, multiprocessors);
}

}  // namespace tilesmith
