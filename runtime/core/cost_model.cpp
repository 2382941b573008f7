#include "runtime/core/cost_model.hpp"

#include <cmath>

namespace tilesmith {
namespace {

constexpr double cycles_per_microsecond = 1700;
constexpr double memory_bytes_per_microsecond = 3.0e6;
constexpr double l2_bytes_per_cycle = 52;  // to one multiprocessor
constexpr double shared_bytes_per_cycle = 128;
constexpr double wgmma_bytes_per_cycle = 4096;  // multiply-adds times the size of an input
constexpr double mma_products_per_cycle = 128;
constexpr double simt_products_per_cycle = 48;
constexpr double tile_start_cycles = 600;
constexpr double outputs_per_cycle = 16;
constexpr double cluster_sum_cycles = 1000;
constexpr double reduction_launch_microseconds = 1.5;
constexpr double large_parameter_microseconds = 2;

double real(i64 value) { return static_cast<double>(value); }

double bytes_per_element(const ProblemType& type, Sparsity compressed_if) {
  const double bytes = bytes_of(type.input);
  return type.sparse == compressed_if ? bytes / 2 + (bytes == 4 ? 0.25 : 0.125) : bytes;
}

// One slice takes as long as the slowest of: the arithmetic, feeding it from shared memory, and filling that.
double cycles_per_slice(const Tiling& tiling) {
  const ProblemType& type = tiling.type;
  const double products = real(tiling.tile.area()) * tiling.depth * (is_complex(type.input) ? 4 : 1);
  if (tiling.family == Family::simt) return products / simt_products_per_cycle;

  const double a_bytes = tiling.tile.m * tiling.depth * bytes_per_element(type, Sparsity::a);
  const double b_bytes = tiling.tile.n * tiling.depth * bytes_per_element(type, Sparsity::b);
  const double filling = (a_bytes / tiling.cluster.n + b_bytes / tiling.cluster.m) / l2_bytes_per_cycle;
  // The same threads fill and multiply, and meet at a barrier.
  if (tiling.family == Family::mma) return products / mma_products_per_cycle + 0.25 * filling + 100;

  const double bands = (tiling.swapped ? tiling.tile.n : tiling.tile.m) / 64.0;
  const double operand_reads = tiling.swapped ? b_bytes + bands * a_bytes : a_bytes + bands * b_bytes;
  const double tensor_rate =
      wgmma_bytes_per_cycle / bytes_of(type.input) * (type.sparse == Sparsity::none ? 1 : 2);
  // Two stages cannot cover the latency of a load; promotion idles the tensor cores, most of all where there
  // is no second consumer to take them over.
  const bool is_promoted = is_fp8(type.input) && !type.fast_sums;
  const double stalls = tiling.stages == 2 ? 1.25 : 1;
  const double arithmetic = products / tensor_rate *
                            (!is_promoted                     ? 1
                             : bands == 1 || tiling.ping_pong ? 1.6
                                                              : 1.1);
  // Traffic from L2 costs power even when it is hidden, and the card is short of power.
  return stalls * std::max({arithmetic, operand_reads / shared_bytes_per_cycle, filling}) + 0.05 * filling +
         (is_promoted ? 20 : 0);
}

double unit_cycles(const Tiling& tiling, i64 slices) {
  const double multiplying = real(ceil_div<i64>(slices, tiling.cluster_splits)) * cycles_per_slice(tiling);
  const double finishing = tile_start_cycles + tiling.tile.area() / outputs_per_cycle;
  if (tiling.ping_pong) return std::max(multiplying, (multiplying + finishing) / 2);
  return multiplying + finishing + (tiling.cluster_splits > 1 ? cluster_sum_cycles : 0);
}

// A cluster stays inside one group of 16 or 18 multiprocessors, so clusters of over 2 leave some idle.
int cluster_slots(const Tiling& tiling, int multiprocessors) {
  const int size = tiling.cluster_size();
  return std::max(1, (size > 2 ? multiprocessors * 10 / 11 : multiprocessors) / size);
}

double memory_microseconds(const ProblemType& type, const Shape& shape) {
  const double input_bytes = real(shape.k) * (real(shape.m) * bytes_per_element(type, Sparsity::a) +
                                              real(shape.n) * bytes_per_element(type, Sparsity::b));
  const double output_bytes = real(shape.m) * real(shape.n) * bytes_of(type.output);
  return real(shape.batch) * (input_bytes + output_bytes) / memory_bytes_per_microsecond;
}

double launch_microseconds(const Tiling& tiling, double cycles, double memory) {
  // Nothing hides the last epilogue of ping-pong.
  if (tiling.ping_pong) cycles += tile_start_cycles + 2 * tiling.tile.area() / outputs_per_cycle;
  const double compute = cycles / cycles_per_microsecond;
  // The two overlap well, but not wholly.
  return std::max(compute, memory) + 0.1 * std::min(compute, memory) +
         (tiling.type.grouped ? large_parameter_microseconds : 0);
}

double microseconds(const Tiling& tiling, const Shape& shape, const WorkPlan& plan, const Division& division,
                    int slots) {
  const i64 waves = ceil_div<i64>((plan.tiles() - division.dealt_tiles) * division.splits, slots);
  double cycles = real(waves) * unit_cycles(tiling, ceil_div<i64>(plan.slices(), division.splits));
  if (division.workers > 0) {
    cycles += unit_cycles(tiling, ceil_div<i64>(plan.slices() * division.dealt_tiles, division.workers)) +
              unit_cycles(tiling, 0);
  }
  const double product = launch_microseconds(tiling, cycles, memory_microseconds(tiling.type, shape));
  if (!division.needs_reduction()) return product;
  return product + reduction_launch_microseconds +
         2 * static_cast<double>(plan.workspace_bytes(division)) / memory_bytes_per_microsecond;
}

}  // namespace

Estimate estimate(const Tiling& tiling, const Shape& shape, const Solution& solution, u64 workspace_bytes,
                  int multiprocessors) {
  const WorkPlan plan(tiling, shape);
  const int slots = cluster_slots(tiling, multiprocessors);
  const auto with = [&](const Division& division) {
    return Estimate{division, microseconds(tiling, shape, plan, division, slots)};
  };
  if (solution.stream_k) return with(plan.stream_k(slots, workspace_bytes));
  if (solution.splits != 0) return with(plan.split(solution.splits, workspace_bytes));

  // Only the splits that just fill one, two or three waves can beat not splitting.
  Estimate best = with({});
  for (i64 waves = 1; waves <= 3; ++waves) {
    const Division division = plan.split(waves * slots / plan.tiles(), workspace_bytes);
    if (division.splits == 1) continue;
    const Estimate next = with(division);
    if (next.microseconds < best.microseconds) best = next;
  }
  return best;
}

double group_microseconds(const Tiling& tiling, std::span<const Shape> shapes, int multiprocessors) {
  double total = 0;
  double longest = 0;
  double memory = 0;
  for (const Shape& shape : shapes) {
    const WorkPlan plan(tiling, shape);
    const double unit = unit_cycles(tiling, plan.slices());
    total += real(plan.tiles()) * unit;
    longest = std::max(longest, unit);
    memory += memory_microseconds(tiling.type, shape);
  }
  const double waves = std::ceil(total / longest / cluster_slots(tiling, multiprocessors));
  return launch_microseconds(tiling, waves * longest, memory);
}

}  // namespace tilesmith
