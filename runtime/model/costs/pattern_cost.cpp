#include "runtime/model/costs/pattern_cost.hpp"

namespace tilesmith {
namespace {

class PatternLaunch {
 public:
  PatternLaunch(const Tiling& tiling, const CostConstants& constants, const TileCost& tile,
                const CallProfile& call, int multiprocessors)
      : plan(tiling, call.shape, call.pattern),
        slots(cluster_slots(tiling, multiprocessors) * tiling.resident_blocks),
        tiling_(tiling),
        constants_(constants),
        tile_(tile),
        call_(call),
        cluster_share_(real(tiling.cluster_size()) / multiprocessors),
        inflow_(tile.inflow(call, plan).usual) {}

  Estimate of_triangle(const Division& division) const {
    const double whole = real(plan.tiles() - division.stream_k_tiles);
    const double units = whole + division.workers;
    const double pace = k_block(units);
    const double own_k_blocks = std::ceil(real(plan.k_blocks()) * division.stream_k_tiles / division.workers);
    const double stores = (division.is_stream_k() ? 1.5 : 1) * tile_.partial_stores(call_);
    const double whole_waves = std::ceil(whole / slots);
    return finished(division, units,
                    whole_waves * unit(real(plan.k_blocks()) * pace, tile_.final_stores(call_)) +
                        (std::ceil(units / slots) - whole_waves) * unit(own_k_blocks * pace, stores));
  }

  // The lengths fall evenly from the longest to nothing, and the waves go back and forth.
  Estimate of_staircase(const Division& division) const {
    const double units = real(plan.tiles()) * division.splits;
    const double waves = units / slots;
    const double rows = real(call_.shape.rows_of(stair_side(call_.pattern)));
    const double longest = std::ceil(real(plan.k_blocks()) / division.splits) * k_block(units);
    const double mean = longest * std::min(1.0, (1 + tsm::stair_step / rows) / 2);
    const double stores = division.is_split() ? tile_.partial_stores(call_) : tile_.final_stores(call_);
    const double folded = waves <= 1   ? 0
                          : waves <= 2 ? 2 * unit(longest - 2 * (longest - mean) / waves, stores)
                                       : waves * unit(mean, stores) + unit(longest, stores) / (2 * waves);
    return finished(division, units, std::max(unit(longest, stores), folded));
  }

  const WorkPlan plan;
  const int slots;

 private:
  double k_block(double units) const {
    const double busy = std::min(units, real(slots)) * cluster_share_;
    return (1 + tile_.contention_slowdown() * std::min(busy, 1.0)) *
           (tile_.k_block(inflow_, busy > 1.001 ? 2 : 1) +
            constants_.power_slowdown * tile_.tensor_k_block());
  }

  double unit(double multiplying, double storing) const {
    const double in_turn = multiplying + storing + constants_.tile_start_cycles;
    return tiling_.ping_pong ? softly_longest(multiplying, in_turn / 2) : in_turn;
  }

  Estimate finished(const Division& division, double units, double cycles) const {
    const auto [m, n, k, batch] = call_.shape;
    const auto share = [&](Side side) {
      return tsm::is_staircase(call_.pattern) && stair_side(call_.pattern) == side ? 0.5 : 1;
    };
    const double written = real(m) * real(n) * bytes_of(tiling_.type.output) * constants_.write_slowdown *
                           (tsm::is_triangle(call_.pattern) ? 0.5 : 1);
    const double read =
        real(k) * (real(m) * call_.a_bytes * share(Side::a) + real(n) * call_.b_bytes * share(Side::b));
    const double busy = std::min(1.0, units * cluster_share_);
    const double memory =
        constants_.memory_latency_microseconds + real(batch) * (read + written) *
                                                     (1 + constants_.idle_memory_slowdown * (1 - busy)) /
                                                     constants_.memory_bytes_per_microsecond;
    const double compute = (cycles + 2 * k_block(units)) * microseconds_per_cycle;
    // Workers with whole tiles use every other slot.
    const double added = static_cast<double>(plan.workspace_bytes(division)) /
                         (division.workers > 0 && !division.is_stream_k() ? 2 : 1);
    const double reduction =
        division.needs_reduction()
            ? constants_.reduction_launch_microseconds + added / constants_.reduction_bytes_per_microsecond
            : 0;
    return {division,  constants_.launch_microseconds + std::hypot(compute, memory) + reduction,
            compute,   memory,
            reduction, units / slots};
  }

  const Tiling& tiling_;
  const CostConstants& constants_;
  const TileCost& tile_;
  const CallProfile& call_;
  double cluster_share_;  // of the multiprocessors
  double inflow_;
};

}  // namespace

Estimate pattern_estimate(const Tiling& tiling, const CostConstants& constants, const TileCost& tile,
                          const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                          int multiprocessors) {
  const PatternLaunch launch(tiling, constants, tile, call, multiprocessors);
  const WorkPlan& plan = launch.plan;
  const auto faster = [](const Estimate& one, const Estimate& other) {
    return other.microseconds < one.microseconds ? other : one;
  };
  if (tsm::is_triangle(call.pattern)) {
    const Estimate shared = launch.of_triangle(plan.shared_diagonal(launch.slots, workspace_bytes));
    const Estimate whole = launch.of_triangle(plan.whole_diagonal());
    return solution.stream_k ? shared : solution.splits == 1 ? whole : faster(whole, shared);
  }
  Estimate best = launch.of_staircase(plan.split(solution.splits, workspace_bytes));
  for (const int splits : {2, 3, 4, 6, 8, 12, 16}) {
    if (solution.splits == 0 && plan.tiles() * splits <= 8L * launch.slots)
      best = faster(best, launch.of_staircase(plan.split(splits, workspace_bytes)));
  }
  return best;
}

}  // namespace tilesmith
