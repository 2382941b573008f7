#include "runtime/model/costs/thin_cost.hpp"

namespace tilesmith {
namespace {

constexpr double warp_lanes = 32;
constexpr double issued_per_cycle = 4;  // instructions of warps, by a multiprocessor
constexpr double cache_line = 128;
constexpr double general_run_instructions = 120;

// On thin shapes, measured wgmma kernels beat their estimates by up to this much, and mma ones do not.
double caution(const Tiling& tiling) { return is_low_precision(tiling.type.a) ? 1.35 : 1; }

// The tiles of so many neighbouring units: how many batches they reach, and how many tiles along each side.
struct Neighbours {
  Neighbours(double units, const WorkPlan& plan, int raster_width) {
    const double tiles_m = real(plan.tiles_m());
    const double tiles_n = real(plan.tiles_n());
    const double in_batch = std::min(units, tiles_m * tiles_n);
    batches = units / in_batch;
    along_m = std::min(tiles_m, in_batch / std::min<double>({in_batch, tiles_n, 1.0 * raster_width}));
    along_n = in_batch / along_m;
  }
  double along(Side side) const { return side == Side::a ? along_m : along_n; }

  double batches;
  double along_m;
  double along_n;
};

// What one operand costs. The first two are a warp's, for each k of a lane.
struct Loads {
  double instructions;
  double l1_lines;
  double l2_bytes;
  double memory_bytes;
};

Loads loads_of(Side side, const Tiling& tiling, const CallProfile& call, const WorkPlan& plan,
               int raster_width, const CostConstants& constants) {
  const double size = bytes_of(tiling.type.a);
  const double rows = tiling.tile.along(side);
  const double lanes = tiling.local_splits;
  const double all_rows = real(call.shape.rows_of(side));
  const double k = real(call.shape.k);
  const bool k_major = tiling.type.k_major(side);
  const Neighbours warp(warp_lanes / lanes, plan, raster_width);
  const Neighbours block(Tiling::thin_threads / lanes, plan, raster_width);

  const double line = k_major ? 16 : std::min(16.0, rows * size);
  const bool has_pieces = call.line_alignment >= line && k * size >= 16 * lanes;
  const double load_bytes = has_pieces ? line : size;
  const double loads = rows * size / load_bytes;
  // Of one load, the bytes that lie together, and the cache lines.
  const double warp_rows = std::min(all_rows, warp.along(side) * rows);
  const double run = k_major ? lanes * load_bytes : warp_rows * size;
  const double lanes_span = lanes * (has_pieces ? 16 : size) * all_rows;  // if they lie along a strided K
  const double scattered =
      k_major ? warp.along(side) * std::ceil(run / cache_line)
              : std::min(lanes * std::ceil(run / cache_line), std::ceil(lanes_span / cache_line));
  const double lines = warp.batches * std::min(scattered, warp_rows * k * size / cache_line);

  const double bytes = all_rows * k * size * real(call.shape.batch);
  const double sharers =
      std::ceil(real(side == Side::a ? plan.tiles_n() : plan.tiles_m()) / block.along(other_side(side)));
  // Memory is slow at short runs that lie far apart.
  const double step = k_major ? tiling.depth * size : block.along(side) * rows * size;
  const double slowdown =
      (k_major ? k : all_rows) * size <= 2 * cache_line ? 1 : std::max(1.0, 1.5 - step / 512);
  return {loads * (has_pieces ? constants.thin_load_instructions : constants.thin_element_instructions),
          loads * std::max(lines, load_bytes * warp_lanes / cache_line), bytes * sharers, bytes * slowdown};
}

// A warp's, to multiply one k of each lane.
double arithmetic_instructions(const Tiling& tiling) {
  const DataType input = tiling.type.a;
  const double converting = !is_low_precision(input) ? 0 : bytes_of(input) == 1 ? 2 : 1;
  return tiling.tile.area() * (is_complex(input) ? 4 : 1) * (real_type(input) == DataType::f64 ? 2 : 1) +
         converting * (tiling.tile.m + tiling.tile.n);
}

// And to finish a unit.
double finishing_instructions(const Tiling& tiling, const CallProfile& call, const CostConstants& constants) {
  const double lanes = tiling.local_splits;
  const bool is_quick = lanes == 1 && (call.epilogue_kind == EpilogueKind::plain || !tiling.is_general());
  return constants.thin_unit_instructions +
         std::log2(lanes) * tiling.tile.area() * (1 + bytes_of(tiling.type.sum()) / 4.0) +
         std::ceil(tiling.tile.n / lanes) *
             (is_quick ? constants.thin_run_instructions : general_run_instructions);
}

// The cache lines that a warp's stores of one unit each touch. Short columns lie end to end.
double stored_lines(const Tiling& tiling, const CallProfile& call) {
  const double run_bytes = tsm::run_length * bytes_of(tiling.type.output);
  const double runs = warp_lanes / tiling.local_splits;
  const double together =
      tiling.tile.n == 1 ? runs : std::min(runs, std::ceil(real(call.shape.m) / tsm::run_length));
  return tiling.tile.n * std::ceil(run_bytes / 16) * runs / together *
         std::ceil(together * run_bytes / cache_line);
}

}  // namespace

Estimate thin_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                       const Solution& solution, u64 workspace_bytes, int multiprocessors) {
  const WorkPlan plan(tiling, call.shape);
  const Loads a = loads_of(Side::a, tiling, call, plan, solution.raster_width, constants);
  const Loads b = loads_of(Side::b, tiling, call, plan, solution.raster_width, constants);
  const double lanes = tiling.local_splits;
  const double k_cycles =
      nearly_longest((arithmetic_instructions(tiling) + a.instructions + b.instructions) / issued_per_cycle,
                     (a.l1_lines + b.l1_lines) * constants.thin_line_cycles);
  const double unit_cycles = finishing_instructions(tiling, call, constants) / issued_per_cycle +
                             stored_lines(tiling, call) * constants.thin_stored_line_cycles;
  const i64 slots = i64{multiprocessors} * tiling.resident_blocks * tiling.units_per_cluster();
  const double outputs = call.shape.multiply_adds() / real(call.shape.k);
  const double output_bytes =
      std::max<double>(bytes_of(tiling.type.output), call.epilogue.written_bytes + call.epilogue.read_bytes);
  const double memory =
      nearly_longest((a.memory_bytes + b.memory_bytes + outputs * output_bytes) /
                         (constants.thin_memory_share * constants.memory_bytes_per_microsecond),
                     (a.l2_bytes + b.l2_bytes) / constants.thin_l2_bytes_per_microsecond);

  const auto with = [&](Division division) -> Estimate {
    division.has_second_pass = call.needs_second_pass(tiling);
    const double units = real(plan.tiles() * division.splits);
    const double k_blocks = std::ceil(real(plan.k_blocks()) / division.splits);
    const double k = std::ceil(std::min(k_blocks * tiling.depth, real(call.shape.k)) / lanes);
    const double blocks = std::ceil(units / tiling.units_per_cluster() / multiprocessors);
    const double issuing =
        blocks * Tiling::thin_threads / warp_lanes * (k * k_cycles + unit_cycles) * microseconds_per_cycle;
    const double waves = units / real(slots);
    const double waiting = std::ceil(waves) * (k_blocks + 1) * constants.thin_load_microseconds;
    const double compute = softly_longest(issuing, waiting);
    // The reduction kernel takes 16 partial sums at a time.
    const double reduction = !division.needs_reduction()
                                 ? 0
                                 : constants.reduction_launch_microseconds +
                                       constants.blocked_reduction_microseconds +
                                       division.splits * constants.thin_load_microseconds / 64 +
                                       static_cast<double>(plan.workspace_bytes(division)) /
                                           constants.reduction_bytes_per_microsecond;
    const double total = softly_longest(compute, memory) + constants.thin_launch_microseconds + reduction;
    return {division, constants.launch_microseconds + caution(tiling) * total, compute, memory, reduction,
            waves};
  };
  if (solution.splits != 0) return with(plan.split(solution.splits, workspace_bytes));
  Estimate best = with({});
  for (i64 splits = quotient(slots, plan.tiles()), tries = 0; splits > 1 && tries < 3; splits /= 4, ++tries) {
    const Estimate next = with(plan.split(std::min<i64>(splits, 4096), workspace_bytes));
    if (next.microseconds < best.microseconds) best = next;
  }
  return best;
}

}  // namespace tilesmith
