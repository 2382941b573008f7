#include "runtime/core/cost_model.hpp"

#include <cmath>

namespace tilesmith {
namespace {

constexpr double cycles_per_microsecond = 1700;
constexpr double memory_bytes_per_microsecond = 3.0e6;
constexpr double l2_bytes_per_cycle = 52;  // to one multiprocessor
constexpr double shared_bytes_per_cycle = 128;
constexpr double tensor_products_per_cycle = 2048;
constexpr double simt_products_per_cycle = 48;
constexpr double tile_start_cycles = 600;
constexpr double outputs_per_cycle = 16;
constexpr double reduction_launch_microseconds = 1.5;

double bytes_per_element(const ProblemType& type, Sparsity compressed_if) {
  return bytes_of(type.input) * (type.sparse == compressed_if ? 9.0 / 16 : 1.0);
}

// One slice takes as long as the slowest of: the arithmetic, feeding it from shared memory, and filling that.
double cycles_per_slice(const Tiling& tiling) {
  const double products = static_cast<double>(tiling.tile.area()) * tiling.depth;
  if (tiling.family == Family::simt) return products / simt_products_per_cycle;

  const double a_bytes = tiling.tile.m * tiling.depth * bytes_per_element(tiling.type, Sparsity::a);
  const double b_bytes = tiling.tile.n * tiling.depth * bytes_per_element(tiling.type, Sparsity::b);
  const double bands = (tiling.swapped ? tiling.tile.n : tiling.tile.m) / 64.0;
  const double operand_reads = tiling.swapped ? b_bytes + bands * a_bytes : a_bytes + bands * b_bytes;
  const double tensor_rate = tensor_products_per_cycle * (tiling.type.sparse == Sparsity::none ? 1 : 2);
  // Two stages cannot cover the latency of a load.
  const double stalls = tiling.stages == 2 ? 1.25 : 1;
  const double filling = (a_bytes / tiling.cluster.n + b_bytes / tiling.cluster.m) / l2_bytes_per_cycle;
  // Traffic from L2 costs power even when it is hidden, and the card is short of power.
  return stalls * std::max({products / tensor_rate, operand_reads / shared_bytes_per_cycle, filling}) +
         0.05 * filling;
}

// A cluster stays inside one group of 16 or 18 multiprocessors, so clusters of over 2 leave some idle.
int cluster_slots(const Tiling& tiling, int multiprocessors) {
  const int size = tiling.cluster.area();
  return std::max(1, (size > 2 ? multiprocessors * 10 / 11 : multiprocessors) / size);
}

double microseconds(const Tiling& tiling, const Shape& shape, int splits, int multiprocessors) {
  const auto real = [](auto value) { return static_cast<double>(value); };
  const WorkPlan plan(tiling, shape);
  const double units = real(plan.tiles) * splits;
  const double waves = std::ceil(units / cluster_slots(tiling, multiprocessors));
  const double unit_cycles = real(ceil_div<i64>(plan.slices, splits)) * cycles_per_slice(tiling) +
                             tile_start_cycles + tiling.tile.area() / outputs_per_cycle;

  const double input_bytes = real(shape.k) * (real(shape.m) * bytes_per_element(tiling.type, Sparsity::a) +
                                              real(shape.n) * bytes_per_element(tiling.type, Sparsity::b));
  const double output_bytes = real(shape.m) * real(shape.n) * bytes_of(tiling.type.output);
  const double memory = real(shape.batch) * (input_bytes + output_bytes) / memory_bytes_per_microsecond;
  const double compute = waves * unit_cycles / cycles_per_microsecond;
  // The two overlap well, but not wholly.
  const double product = std::max(compute, memory) + 0.1 * std::min(compute, memory);
  if (splits == 1) return product;
  return product + reduction_launch_microseconds +
         2 * real(plan.workspace_bytes(splits)) / memory_bytes_per_microsecond;
}

}  // namespace

Estimate estimate(const Tiling& tiling, const Shape& shape, int splits, u64 workspace_bytes,
                  int multiprocessors) {
  const WorkPlan plan(tiling, shape);
  const auto with = [&](i64 wanted) {
    const int usable = plan.usable_splits(static_cast<int>(wanted), workspace_bytes);
    return Estimate{usable, microseconds(tiling, shape, usable, multiprocessors)};
  };
  if (splits != 0) return with(splits);

  // Only the splits that just fill one, two or three waves can beat not splitting.
  Estimate best = with(1);
  const i64 slots = cluster_slots(tiling, multiprocessors);
  for (int waves = 1; waves <= 3; ++waves) {
    const Estimate next = with(waves * slots / plan.tiles);
    if (next.microseconds < best.microseconds) best = next;
  }
  return best;
}

}  // namespace tilesmith
