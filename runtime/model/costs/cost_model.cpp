#include "runtime/model/costs/cost_model.hpp"

#include "runtime/model/costs/pattern_cost.hpp"
#include "runtime/model/costs/quantised_cost.hpp"
#include "runtime/model/costs/routed_cost.hpp"
#include "runtime/model/costs/thin_cost.hpp"

namespace tilesmith {
namespace {

constexpr double exposed_k_blocks = 2;    // while the pipeline fills
constexpr double drifting_k = 4096;       // after so much of K, blocks are half as far apart as they get
constexpr double stream_k_stores = 1.5;   // a stream-K worker's k-blocks lie in one or two tiles
constexpr double worthwhile_fill = 0.05;  // the share of the slots that a further wave must gain
constexpr double never = std::numeric_limits<double>::infinity();

// A launch's own time and that of its traffic overlap poorly, since loads take longer the busier memory is.
double overlapped(double compute, double memory) { return std::sqrt(compute * compute + memory * memory); }

}  // namespace

// A cluster stays inside one group of 16 or 18 multiprocessors, so clusters of over 2 leave some idle.
int cluster_slots(const Tiling& tiling, int multiprocessors) {
  const int size = tiling.cluster_size();
  return std::max(1, (size > 2 ? multiprocessors * 10 / 11 : multiprocessors) / size);
}

double copy_microseconds(u64 copy_bytes, const CostConstants& constants) {
  constexpr double physical_share = 0.66;  // of the fitted rate of memory, which allows for overlap
  if (copy_bytes == 0) return 0;
  return constants.memory_latency_microseconds +
         2 * static_cast<double>(copy_bytes) / (physical_share * constants.memory_bytes_per_microsecond);
}

// A thin product is bound by memory, and gains by all that it gets early. In another, prefetches soon delay
// the first loads.
int usual_prefetch_mib(const Shape& shape) { return std::min(shape.m, shape.n) <= 128 ? 8 : 4; }

// One kernel on one call, with all that does not depend on how K is shared.
class KernelCost::Launch {
 public:
  Launch(const KernelCost& kernel, const CallProfile& call, const WorkPlan& plan, int multiprocessors)
      : kernel_(kernel),
        tiling_(kernel.tiling_),
        constants_(kernel.constants_),
        call_(call),
        plan_(plan),
        slots_(cluster_slots(tiling_, multiprocessors) * tiling_.resident_blocks),
        cluster_share_(real(tiling_.cluster_size()) / multiprocessors),
        inflow_(kernel.tile_.inflow(call, plan)),
        k_block_(kernel.tile_.k_block(inflow_.usual)),
        edge_k_block_(kernel.tile_.k_block(inflow_.at_edge)),
        final_stores_(kernel.tile_.final_stores(call)),
        partial_stores_(kernel.tile_.partial_stores(call)) {
    const auto [m, n, k, batch] = call.shape;
    const double a_bytes = real(m) * real(k) * real(batch) * call.a_bytes;
    const double b_bytes = real(n) * real(k) * real(batch) * call.b_bytes;
    const double a_read = a_bytes * (1 + call.a_skew * constants_.skewed_read_slowdown);
    const double b_read = b_bytes * (1 + call.b_skew * constants_.skewed_read_slowdown);
    const double tiles_m = real(plan.tiles_m());
    const double tiles_n = real(plan.tiles_n());
    read_bytes_ = a_read + b_read;
    shared_bytes_ = read_bytes_ - a_read / tiles_n - b_read / tiles_m;
    written_bytes_ = kernel.output_bytes(call) * (1 + call.d_skew * constants_.skewed_write_slowdown);
    k_block_share_ = tiling_.cluster_splits / (real(plan.tiles()) * real(plan.k_blocks()));
    l2_microseconds_ = (a_bytes * tiles_n * l2_slowdown(call.a_skew, tiling_.cluster.n) +
                        b_bytes * tiles_m * l2_slowdown(call.b_skew, tiling_.cluster.m)) /
                       constants_.l2_bytes_per_microsecond;
    power_microseconds_ = constants_.power_slowdown * kernel.tile_.tensor_k_block() * microseconds_per_cycle *
                          call.shape.multiply_adds() /
                          (real(tiling_.tile.area()) * tiling_.depth * multiprocessors);
  }

  // No sharing of K takes less, even without its adding. `contention` is the least that the k-blocks suffer.
  double least(double contention) const {
    const int resident = tiling_.resident_blocks;
    const double k_block = resident == 1 ? k_block_ : resident * kernel_.tile_.least_k_block();
    const Unit tile{real(plan_.k_blocks()) / tiling_.cluster_splits,
                    std::min(final_stores_, partial_stores_)};
    const double spread = microseconds(tile, contention * k_block) * real(plan_.tiles()) / slots_;
    const double reading = read_bytes_ / constants_.memory_bytes_per_microsecond;
    const double in_waves = softly_longest(spread, l2_microseconds_, reading) + power_microseconds_;
    return constants_.launch_microseconds +
           overlapped(in_waves + constants_.edge_weight * (spread - in_waves) +
                          exposed_k_blocks * k_block_ * microseconds_per_cycle,
                      constants_.memory_latency_microseconds + reading +
                          written_bytes_ / constants_.memory_bytes_per_microsecond);
  }

  double adding(const Division& division) const {
    if (!division.needs_reduction()) return 0;
    const double inside_d = division.workers == 0
                                ? 1
                                : real(call_.shape.m) * real(call_.shape.n) /
                                      (real(plan_.tiles_m()) * real(plan_.tiles_n()) * plan_.tile().area());
    return constants_.reduction_launch_microseconds +
           inside_d * static_cast<double>(plan_.workspace_bytes(division)) /
               constants_.reduction_bytes_per_microsecond;
  }

  Estimate with(Division division) const {
    division.has_second_pass = call_.needs_second_pass(tiling_);
    const bool is_stream_k = division.workers > 0;
    const i64 units = (plan_.tiles() - division.stream_k_tiles) * division.splits;
    // Stream-K's k-blocks come after all the whole tiles, however few those are.
    const i64 full_waves = is_stream_k ? quotient_up(units, slots_) : quotient(units, slots_);
    const double last_wave = real(is_stream_k ? division.workers : units - full_waves * slots_);
    const double clusters = std::min<double>(real(units + division.workers), slots_);
    const double busy_share = std::min(1.0, clusters * cluster_share_);
    const double waves = std::max(1.0, real(units) / slots_);

    const bool is_paired = tiling_.resident_blocks > 1 && clusters * cluster_share_ > 1.001;
    const double contention = 1 + kernel_.tile_.contention_slowdown() * busy_share;
    const bool is_lone_wave = tiling_.cluster.area() > 1 && units + division.workers <= slots_;
    const auto k_block_of = [&](double inflow, double usual) {
      return contention * (is_paired || is_lone_wave
                               ? kernel_.tile_.k_block(inflow, is_paired ? 2 : 1, is_lone_wave)
                               : usual);
    };
    const double k_block = k_block_of(inflow_.usual, k_block_);
    const double edge_k_block = k_block_of(inflow_.at_edge, edge_k_block_);
    const Unit whole{std::ceil(real(plan_.k_blocks()) / real(i64{division.splits} * tiling_.cluster_splits)),
                     division.is_split() ? partial_stores_ : final_stores_};
    const Unit last = is_stream_k ? stream_k_unit(division) : whole;

    const double walked_k = whole.k_blocks * waves * tiling_.depth;
    const double read_bytes =
        read_bytes_ + constants_.reread_share * shared_bytes_ * walked_k / (walked_k + drifting_k);
    const auto wave = [&](double count, const Unit& unit) {
      const double share = count * unit.k_blocks * k_block_share_;
      return softly_longest(microseconds(unit, k_block), share * l2_microseconds_,
                            share * read_bytes / constants_.memory_bytes_per_microsecond) +
             share * power_microseconds_;
    };
    double in_waves = full_waves > 0 ? real(full_waves) * wave(slots_, whole) : 0;
    if (last_wave > 0) in_waves += wave(last_wave, last) * (is_stream_k ? constants_.stream_k_slowdown : 1);
    const double at_edge =
        is_stream_k ? real(full_waves) * microseconds(whole, edge_k_block) + microseconds(last, edge_k_block)
                    : waves * microseconds(whole, edge_k_block);
    // Nothing hides the first k-blocks, nor the last stores.
    const double exposed =
        exposed_k_blocks * k_block +
        (tiling_.ping_pong || tiling_.has_finishers ? last.stores / (is_stream_k ? stream_k_stores : 1) : 0);
    const double compute =
        in_waves + constants_.edge_weight * (at_edge - in_waves) + exposed * microseconds_per_cycle;

    const double memory =
        constants_.memory_latency_microseconds +
        (read_bytes + written_bytes_) * (1 + constants_.idle_memory_slowdown * (1 - busy_share)) *
            (is_multistage(tiling_.family) ? std::max(1.0, constants_.mma_memory_slowdown) : 1) /
            constants_.memory_bytes_per_microsecond;
    const double reduction = adding(division);
    return {division,  overlapped(compute, memory) + starting(division, busy_share) + reduction,
            compute,   memory,
            reduction, real(units + division.workers) / slots_};
  }

 private:
  struct Unit {
    double k_blocks;  // of each block
    double stores;    // in cycles
  };

  double l2_slowdown(double skew, int sharers) const {
    return kernel_.tile_.l2_slowdown() * (1 + skew * constants_.skewed_l2_slowdown) *
           (sharers > 1 ? constants_.multicast_l2_slowdown : 1);
  }

  Unit stream_k_unit(const Division& division) const {
    return {std::ceil(real(plan_.k_blocks()) * division.stream_k_tiles /
                      (division.workers * tiling_.cluster_splits)),
            stream_k_stores * partial_stores_};
  }

  double microseconds(const Unit& unit, double k_block) const {
    return kernel_.unit_cycles(unit.k_blocks * k_block, unit.stores) * microseconds_per_cycle;
  }

  double starting(const Division& division, double busy_share) const {
    return constants_.launch_microseconds +
           (tiling_.cluster_size() > 1 ? constants_.cluster_launch_microseconds : 0) +
           (tiling_.type.grouped ? constants_.grouped_launch_microseconds : 0) +
           (tiling_.ping_pong ? 0 : constants_.cooperative_launch_microseconds) +
           (division.needs_reduction() ? constants_.blocked_reduction_microseconds * busy_share : 0);
  }

  const KernelCost& kernel_;
  const Tiling& tiling_;
  const CostConstants& constants_;
  const CallProfile& call_;
  const WorkPlan& plan_;
  int slots_;             // clusters that run at once
  double cluster_share_;  // of the multiprocessors
  TileCost::Inflow inflow_;
  double k_block_;
  double edge_k_block_;
  double final_stores_;
  double partial_stores_;
  double k_block_share_;  // of all the work, in one k-block for each block of a cluster

  // Of the whole product.
  double read_bytes_;
  double shared_bytes_;  // of those, by several clusters
  double written_bytes_;
  double l2_microseconds_;
  double power_microseconds_;
};

KernelCost::KernelCost(const Tiling& tiling, const CostConstants& constants)
    : tiling_(tiling),
      constants_(constants),
      tile_(tiling, constants),
      d_bytes_(bytes_of(tiling.type.output) * constants.write_slowdown) {}

double KernelCost::input_bytes(const CallProfile& call) {
  const auto [m, n, k, batch] = call.shape;
  return real(batch) * real(k) * (real(m) * call.a_bytes + real(n) * call.b_bytes);
}

// With the matrices that the epilogue reads.
double KernelCost::output_bytes(const CallProfile& call) const {
  const EpilogueWork& work = call.epilogue;
  const double each =
      work.written_bytes > 0 ? work.written_bytes * constants_.write_slowdown + work.read_bytes : d_bytes_;
  return real(call.shape.batch) * real(call.shape.m) * real(call.shape.n) * each;
}

double KernelCost::unit_cycles(double multiplying, double storing) const {
  if (tiling_.has_finishers)
    return softly_longest(multiplying + constants_.tile_start_cycles, storing + constants_.tile_start_cycles);
  const double in_turn = multiplying + storing + constants_.tile_start_cycles;
  return tiling_.ping_pong ? softly_longest(multiplying, in_turn / 2) : in_turn;
}

double KernelCost::passes_microseconds(const CallProfile& call) const {
  constexpr double interpreted_sums_per_microsecond = 600e3;
  constexpr double quantising_share = 0.6;  // of a pass's time, for a kernel that does it itself
  const double sums =
      real(tiling_.type.routed ? 1 : call.shape.batch) * real(call.shape.m) * real(call.shape.n);
  const double interpreting = call.needs_second_pass(tiling_) ? sums / interpreted_sums_per_microsecond : 0;
  if (!call.quantises_d) return interpreting;
  // The pass reads D, and writes half as much.
  const double pass =
      copy_microseconds(static_cast<u64>(0.75 * sums * call.epilogue.written_bytes), constants_);
  return interpreting + (tiling_.type.quantises_d
                             ? quantising_share * (pass - constants_.memory_latency_microseconds)
                             : pass);
}

Estimate KernelCost::estimate(const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                              int multiprocessors, double to_beat) const {
  const double passes = passes_microseconds(call);
  Estimate found = product_estimate(call, solution, workspace_bytes, multiprocessors, to_beat - passes);
  found.microseconds += passes;
  return found;
}

Estimate KernelCost::product_estimate(const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                                      int multiprocessors, double to_beat) const {
  if (call.pattern != Pattern::whole)
    return pattern_estimate(tiling_, constants_, tile_, call, solution, workspace_bytes, multiprocessors);
  if (tiling_.type.routed)
    return routed_estimate(tiling_, constants_, call, solution, workspace_bytes, multiprocessors);
  if (tiling_.family == Family::thin)
    return thin_estimate(tiling_, constants_, call, solution, workspace_bytes, multiprocessors);
  if (tiling_.family == Family::quantised)
    return quantised_estimate(tiling_, constants_, call, solution, workspace_bytes, multiprocessors,
                              tile_.expression_cycles(call));
  const WorkPlan plan(tiling_, call.shape);
  const int slots = cluster_slots(tiling_, multiprocessors);

  // Bounds from below, which settle most kernels and most splits at a fraction of the cost.
  const double tile_time =
      real(plan.k_blocks()) * tile_.least_k_block() * microseconds_per_cycle / tiling_.cluster_splits;
  const double contention =
      1 + tile_.contention_slowdown() * slots * tiling_.cluster_size() / multiprocessors;
  const double spread_time = tile_time * contention * real(plan.tiles()) / slots;
  const double memory = constants_.memory_latency_microseconds +
                        (input_bytes(call) + output_bytes(call)) / constants_.memory_bytes_per_microsecond;
  if (constants_.launch_microseconds + overlapped(spread_time, memory) >= to_beat) return {{}, never};

  const Launch launch(*this, call, plan, multiprocessors);
  // Stream-K finishes its whole tiles itself.
  const bool may_stream = !call.needs_second_pass(tiling_);
  if (solution.stream_k && may_stream) return launch.with(plan.stream_k(slots, workspace_bytes));
  if (solution.splits != 0) return launch.with(plan.split(solution.splits, workspace_bytes));

  const double least = launch.least(contention);
  const double least_unsplit = constants_.launch_microseconds + overlapped(tile_time, memory);
  Estimate best = std::max(least, least_unsplit) < to_beat ? launch.with({}) : Estimate{{}, never};
  const auto may_win = [&](double adding) { return least + adding < std::min(best.microseconds, to_beat); };
  if (!may_win(constants_.reduction_launch_microseconds)) return best;
  const auto consider = [&](const Division& division) {
    if (!division.needs_reduction() || !may_win(launch.adding(division))) return;
    const Estimate next = launch.with(division);
    if (next.microseconds < best.microseconds) best = next;
  };
  // Only the splits that just fill one, two or three waves can beat not splitting. More waves have more to
  // store and add, so they are tried only if they are fuller.
  double fill_to_reach = 0;
  for (i64 waves = 1; waves <= 3; ++waves) {
    const Division division = plan.split(quotient(waves * slots, plan.tiles()), workspace_bytes);
    const double fill = real(division.splits * plan.tiles()) / real(waves * slots);
    if (fill > 1 || fill < fill_to_reach) continue;
    fill_to_reach = fill + worthwhile_fill;
    consider(division);
  }
  if (may_stream) consider(plan.stream_k(slots, workspace_bytes));
  return best;
}

double KernelCost::group_microseconds(std::span<const CallProfile> calls, int multiprocessors) const {
  double total = 0;
  double longest = 0;
  double bytes = 0;
  for (const CallProfile& call : calls) {
    const WorkPlan plan(tiling_, call.shape);
    const double unit = unit_cycles(real(plan.k_blocks()) * (1 + tile_.contention_slowdown()) *
                                        tile_.k_block(tile_.inflow(call, plan).usual),
                                    tile_.final_stores(call));
    total += real(plan.tiles()) * unit;
    longest = std::max(longest, unit);
    bytes += input_bytes(call) + output_bytes(call);
  }
  const double waves = std::ceil(total / longest / cluster_slots(tiling_, multiprocessors));
  return overlapped(waves * longest * microseconds_per_cycle,
                    bytes / constants_.memory_bytes_per_microsecond);
}

Estimate estimate(const Tiling& tiling, const CallProfile& call, const Solution& solution,
                  u64 workspace_bytes, int multiprocessors) {
  static constexpr CostConstants h100;
  return KernelCost(tiling, h100).estimate(call, solution, workspace_bytes, multiprocessors);
}

}  // namespace tilesmith
