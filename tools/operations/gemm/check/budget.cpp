#include "tools/operations/gemm/check/budget.hpp"

#include <numeric>
#include <random>

#include "tools/operations/gemm/check/features.hpp"

namespace tilesmith {
namespace {

// Adds up rough costs in seconds. A kernel is compiled once.
class TimeEstimate {
 public:
  TimeEstimate(bool on_emulator, int jobs) : on_emulator_(on_emulator), jobs_(jobs) {}

  double total() const { return total_; }

  bool add_within(const Case& each, double limit) {
    const Extent tile = each.parameters.tile.value();
    const auto [m, n, k, batch] = each.problem.shape;
    const double work = work_of({round_up<i64>(m, tile.m), round_up<i64>(n, tile.n), k, batch});
    // The lanes meet at each matrix instruction, and those for wide types do few products.
    const bool is_shallow = each.tiling().has_matrix_instructions() && !is_low_precision(each.problem.input);
    const bool is_by_wgmma = runs_wgmma_from_stages(each.parameters.family.value()) && !is_shallow;
    const double rate = (is_by_wgmma  ? 0.7e9
                         : is_shallow ? 0.03e9
                                      : 0.15e9) /
                        (is_complex(each.problem.input) ? 3 : 1) / (each.problem.grouped ? 1.5 : 1);
    const double running = on_emulator_ ? (0.05 + work / rate) / jobs_ : 0.003 + work / 2e12;
    const double compiling = built_.contains(each.kernel()) ? 0 : (on_emulator_ ? 1.0 : 3.0) / jobs_;
    if (total_ + running + compiling > limit) return false;
    total_ += running + compiling;
    built_.insert(each.kernel());
    return true;
  }

 private:
  bool on_emulator_;
  int jobs_;
  double total_ = 0;
  std::set<std::string> built_;
};

std::vector<std::size_t> random_order(std::size_t count, u64 seed) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), std::mt19937_64(seed));
  return order;
}

}  // namespace

double work_of(const Shape& shape) {
  return Shape{shape.m, shape.n, std::max<i64>(shape.k, 16), shape.batch}.multiply_adds();
}

std::optional<Case> smaller_case(const Case& each, double most_work, const Target& target) {
  const Tiling tiling = each.tiling();
  const std::array<std::pair<i64 Shape::*, i64>, 4> steps{
      {{&Shape::m, tiling.tile.m * tiling.cluster.m},
       {&Shape::n, tiling.tile.n * tiling.cluster.n},
       {&Shape::k, tiling.depth * tiling.cluster_splits * each.parameters.splits.value_or(1)},
       {&Shape::batch, 1}}};
  Problem problem = each.problem;
  // Keep several whole steps of each size if that fits, so that every loop still turns.
  for (const i64 kept : {4, 3, 2, 1, 0}) {
    for (const auto& [size, step] : steps) {
      const i64 whole = each.problem.shape.*size;
      const i64 least = std::max<i64>(kept * step + whole % step, size == &Shape::batch ? 2 : 0);
      problem.shape.*size = std::min(whole, least == 0 ? step : least);
    }
    if (work_of(problem.shape) > (kept > 1 ? most_work / 8 : most_work)) continue;
    std::optional<Case> smaller = legal_case(problem, each.parameters, target);
    if (smaller) smaller->place = each.place;
    return smaller;
  }
  return std::nullopt;
}

Sample sample_cases(const std::vector<Case>& cases, bool on_emulator, int jobs, double seconds, u64 seed) {
  TimeEstimate whole(on_emulator, jobs);
  for (const Case& each : cases) whole.add_within(each, std::numeric_limits<double>::infinity());
  Sample sample{whole.total(), std::vector<bool>(cases.size(), whole.total() <= seconds)};
  if (whole.total() <= seconds) return sample;

  const std::vector<std::size_t> order = random_order(cases.size(), seed);
  std::vector<Case> shuffled;
  shuffled.reserve(order.size());
  for (const std::size_t i : order) shuffled.push_back(cases[i]);

  TimeEstimate spent(on_emulator, jobs);
  const auto affordable = [&](const Case& each) { return spent.add_within(each, seconds); };
  // Special values are no feature, and every kernel has the same activations.
  std::set<std::pair<tsm::Activation, std::string>> activations;
  for (const std::size_t i : order) {
    const Problem& problem = cases[i].problem;
    if (!problem.special_values || activations.contains({problem.activation, problem.epilogue}) ||
        !affordable(cases[i]))
      continue;
    activations.emplace(problem.activation, problem.epilogue);
    sample.chosen[i] = true;
  }
  FeatureSpace space;
  std::map<Group, FeatureSpace::Pairs> crossed;
  for (const std::size_t i : cover_pairs(shuffled, space, crossed, affordable))
    sample.chosen[order[i]] = true;
  for (const std::size_t i : order) sample.chosen[i] = sample.chosen[i] || affordable(cases[i]);
  return sample;
}

std::vector<bool> sample_each_kernel(const std::vector<Case>& cases, int most, u64 seed) {
  std::vector<std::size_t> order = random_order(cases.size(), seed);
  std::ranges::stable_partition(order, [&](std::size_t i) { return cases[i].problem.has_product(); });
  std::vector<bool> chosen(cases.size());
  std::map<std::string, int> counts;
  for (const std::size_t i : order) chosen[i] = ++counts[cases[i].kernel()] <= most;
  return chosen;
}

Sample sample_of(const std::vector<Case>& cases, const SampleOptions& options) {
  if (options.per_kernel > 0) return {0, sample_each_kernel(cases, options.per_kernel, options.seed)};
  return sample_cases(cases, options.on_emulator, options.jobs, options.seconds, options.seed);
}

}  // namespace tilesmith
