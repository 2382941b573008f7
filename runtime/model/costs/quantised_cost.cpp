#include "runtime/model/costs/quantised_cost.hpp"

namespace tilesmith {
namespace {

constexpr double cycles_per_microsecond = 1755;  // that the constants were fitted with
constexpr double stream_k_ends = 1.5;            // a stream-K worker's k-blocks lie in one or two tiles

// One k-block of one block, while so many share its multiprocessor.
class KBlockCycles {
 public:
  KBlockCycles(const Tiling& tiling, const CostConstants& constants, double blocks)
      : tiling_(tiling),
        constants_(constants),
        blocks_(blocks),
        bands_(tiling.tile.along(tiling.left_side()) / tsm::band_rows),
        columns_(tiling.tile.along(other_side(tiling.left_side()))),
        teams_(tiling.local_splits > 1 ? (bands_ + 1) / 2
               : bands_ % 2 == 0       ? 2
                                       : bands_) {}

  double all() const {
    const double bytes = k_block_bytes(tiling_, Side::a) + k_block_bytes(tiling_, Side::b);
    const int stages_ahead = std::max(1, tiling_.stages - tiling_.local_splits);
    return softly_longest(is_fp8(tiling_.type.a) ? block_scaled() : decoded(),
                          bytes / constants_.quantised_bytes_per_cycle,
                          constants_.quantised_load_cycles / stages_ahead / blocks_);
  }

 private:
  // Decoding hides under the products only in part, and the less the fewer warps there are.
  double decoded() const {
    const Coding& coding = tiling_.type.coding(tiling_.left_side());
    const double step = constants_.decoding_cycles +
                        (coding.codes == Codes::e2m1 ? constants_.e2m1_decoding_cycles : 0) +
                        (coding.codes == Codes::int8 ? constants_.int8_decoding_cycles : 0) +
                        (is_scaled_in_pairs(coding, tiling_.type.a) ? 0 : constants_.f32_scaling_cycles) +
                        constants_.decoding_latency_cycles / (teams_ * tiling_.local_splits * blocks_) +
                        constants_.decoded_column_cycles * columns_;
    return nearly_longest(4.0 * bands_ * columns_,
                          8 * bands_ * step + constants_.decoded_k_block_cycles * teams_);
  }

  // A consumer's products wait while it scales its sums, and only another consumer fills the gap.
  double block_scaled() const {
    const double tensor = 2.0 * bands_ * columns_;
    const bool has_column_scales = !tiling_.type.coding(other_side(tiling_.left_side())).is_by_band;
    const double scaling = constants_.scaled_column_cycles * columns_ +
                           (has_column_scales ? constants_.column_scales_cycles : 0);
    const double tensor_bound = tensor * constants_.block_scaled_slowdown;
    const double consumer_bound = (tensor * constants_.lone_promotion_slowdown + bands_ * scaling) / teams_;
    return std::pow(std::pow(tensor_bound, 6) + std::pow(consumer_bound, 6), 1.0 / 6);
  }

  const Tiling& tiling_;
  const CostConstants& constants_;
  double blocks_;
  int bands_;
  int columns_;
  int teams_;  // consumers that share a k-block
};

struct Launch {
  const Tiling& tiling;
  const CostConstants& constants;
  const CallProfile& call;
  const WorkPlan& plan;
  int slots;  // clusters that have a multiprocessor for each block
  double expression_cycles;

  double share_inside_d() const {
    return real(std::min<i64>(call.shape.m, tiling.tile.m) * std::min<i64>(call.shape.n, tiling.tile.n)) /
           tiling.tile.area();
  }

  double partial_store_cycles() const {
    return tiling.tile.area() * (1 + share_inside_d()) / (2 * constants.quantised_sums_per_cycle);
  }

  // From a tile's last k-block to the next tile's first.
  double end_cycles(bool is_partial) const {
    const double area = tiling.tile.area();
    const int sharers = tiling.cluster_splits;
    const double storing = sharers > 1 ? constants.quantised_cluster_cycles +
                                             area * (sharers - 1) / sharers / constants.peer_sums_per_cycle
                           : is_partial ? partial_store_cycles()
                                        : area / constants.quantised_outputs_per_cycle;
    return constants.quantised_tile_cycles + storing + (is_partial ? 0 : expression_cycles) +
           (tiling.local_splits - 1) * area / constants.local_sums_per_cycle;
  }

  double memory_microseconds() const {
    const auto [m, n, k, batch] = call.shape;
    const double bytes = real(k) * (real(m) * call.a_bytes + real(n) * call.b_bytes) +
                         real(m) * real(n) * bytes_of(tiling.type.output) * constants.write_slowdown;
    return real(batch) * bytes / (constants.quantised_memory_share * constants.memory_bytes_per_microsecond);
  }

  double adding_microseconds(const Division& division) const {
    if (!division.needs_reduction()) return 0;
    const double sums =
        division.workers > 0
            ? real(division.workers + plan.tiles() % slots) * plan.tile().area() * share_inside_d()
            : real(call.shape.m) * real(call.shape.n) * real(call.shape.batch) * division.splits;
    return constants.quantised_reduction_microseconds +
           4 * sums / constants.quantised_sum_bytes_per_microsecond;
  }

  Estimate with(Division division) const {
    division.has_second_pass = call.needs_second_pass(tiling);
    const double units = real(plan.tiles()) * division.splits;
    const double waves = units / slots;
    const double rounds = std::ceil(waves);
    // Block-scaled kernels were not seen to gain by sharing a multiprocessor.
    const double paired = is_fp8(tiling.type.a) ? 1 : std::min<double>(tiling.resident_blocks, rounds);
    const double k_block = tiling.pace * KBlockCycles(tiling, constants, paired).all() *
                           (1 + constants.quantised_contention_slowdown * std::min(1.0, waves));
    const double k_blocks = real(plan.k_blocks()) / tiling.cluster_splits;
    const double end = end_cycles(division.is_split() || division.has_second_pass);

    double cycles = -end;    // the last end overlaps nothing, and is added below
    double full_rounds = 1;  // the share of the time, and of the traffic, in which all slots are busy
    double full_traffic = 1;
    if (division.workers > 0) {
      const double whole = std::floor(waves);
      cycles += (whole + (waves - whole) * constants.stream_k_slowdown) * k_blocks * k_block + whole * end +
                stream_k_ends * (constants.quantised_tile_cycles + partial_store_cycles());
    } else {
      // Consumers that split K take its k-blocks in turn, and the last turn is half hidden.
      const double own = std::ceil(k_blocks / division.splits);
      const double in_turns = std::ceil(own / tiling.local_splits) * tiling.local_splits;
      cycles += rounds * (own + in_turns) / 2 * k_block + std::ceil(rounds / paired) * end;
      if (tiling.has_finishers && !division.is_split())
        cycles -= (rounds - 1) * std::min(expression_cycles, own * k_block);
      full_rounds = std::floor(waves) / rounds;
      full_traffic = std::floor(waves) / waves;
    }
    const double compute = cycles / cycles_per_microsecond;
    const double memory = memory_microseconds();
    const double reduction = adding_microseconds(division);
    const double overlapped = softly_longest(compute * full_rounds, memory * full_traffic) +
                              softly_longest(compute * (1 - full_rounds), memory * (1 - full_traffic));
    return {division,
            constants.quantised_launch_microseconds + overlapped + end / cycles_per_microsecond + reduction,
            compute,
            memory,
            reduction,
            waves};
  }
};

}  // namespace

Estimate quantised_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                            const Solution& solution, u64 workspace_bytes, int multiprocessors,
                            double expression_cycles) {
  const WorkPlan plan(tiling, call.shape);
  const int slots = cluster_slots(tiling, multiprocessors);
  const Launch launch{tiling, constants, call, plan, slots, expression_cycles};
  const bool may_stream = !call.needs_second_pass(tiling);
  if (solution.stream_k && may_stream) return launch.with(plan.stream_k(slots, workspace_bytes));
  if (solution.splits != 0) return launch.with(plan.split(solution.splits, workspace_bytes));

  Estimate best = launch.with({});
  const auto consider = [&](const Division& division) {
    if (!division.needs_reduction()) return;
    const Estimate next = launch.with(division);
    if (next.microseconds < best.microseconds) best = next;
  };
  for (i64 waves = 1; waves <= 3; ++waves)
    consider(plan.split(quotient(waves * slots, plan.tiles()), workspace_bytes));
  // Where a plain split fills the GPU it is faster, since its blocks walk K together and so share what L2
  // has.
  if (may_stream && 2 * plan.tiles() > slots) consider(plan.stream_k(slots, workspace_bytes));
  return best;
}

}  // namespace tilesmith
