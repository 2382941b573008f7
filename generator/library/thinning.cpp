#include "generator/library/thinning.hpp"

#include <fmt/core.h>

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {
namespace {

// A kernel that was never timed on a problem is doubted this much beyond its estimate.
constexpr double doubt = 1.15;
constexpr double unserved = 1e30;

// What each problem costs the workload on each kernel.
struct Costs {
  std::vector<std::string> kernels;
  std::vector<std::vector<double>> times;  // by kernel, then problem

  double total(const std::vector<std::size_t>& kept) const {
    double sum = 0;
    for (std::size_t problem = 0; problem < times.front().size(); ++problem) {
      double least = unserved;
      for (const std::size_t kernel : kept) least = std::min(least, times[kernel][problem]);
      sum += least;
    }
    return sum;
  }

  // The kernel that helps most beside `kept`. Serving one more problem comes before any gain in time.
  std::size_t best_addition(const std::vector<std::size_t>& kept) const {
    std::vector<double> least(times.front().size(), unserved);
    for (const std::size_t kernel : kept)
      std::ranges::transform(least, times[kernel], least.begin(),
                             [](double a, double b) { return std::min(a, b); });
    const auto left_with = [&](const std::vector<double>& own) {
      std::pair<int, double> left;
      for (std::size_t problem = 0; problem < own.size(); ++problem) {
        const double time = std::min(least[problem], own[problem]);
        if (time == unserved)
          ++left.first;
        else
          left.second += time;
      }
      return left;
    };
    return std::ranges::min_element(times, {}, left_with) - times.begin();
  }
};

Costs costs_of(const std::vector<TuningResult>& current, const Target& target) {
  std::map<std::string, Tiling> tilings;
  std::map<TableKey, std::map<std::string, double>> measured;
  for (const TuningResult& result : current) {
    if (!result.microseconds) continue;
    const std::string kernel = result.as_case().kernel();
    if (result.stage != Stage::dropped) tilings.try_emplace(kernel, result.as_case().tiling());
    auto& times = measured[table_key(result.problem)];
    // Brief times come first, and those of a race stand in only where there is none.
    const auto [entry, is_new] = times.try_emplace(kernel, *result.microseconds);
    if (!result.is_final()) entry->second = std::min(entry->second, *result.microseconds);
  }
  Costs costs;
  const std::vector<TuningResult> best = winners(current);
  for (const auto& [kernel, tiling] : tilings) {
    costs.kernels.push_back(kernel);
    std::vector<double>& times = costs.times.emplace_back();
    for (const TuningResult& winner : best) {
      const auto& known = measured.at(table_key(winner.problem));
      const CallProfile call = winner.problem.profile();
      const auto estimated = [&](const Tiling& some) {
        return estimate(some, call, {}, largest_workspace, target.multiprocessors).microseconds;
      };
      const double winning = known.at(winner.as_case().kernel());
      if (!tiling.serves(winner.problem.type().as_read_by(winner.parameters.family.value()))) {
        times.push_back(unserved);
      } else if (known.contains(kernel)) {
        times.push_back(winner.calls * known.at(kernel));
      } else {
        times.push_back(winner.calls * winning * doubt *
                        std::max(1.0, estimated(tiling) / estimated(winner.as_case().tiling())));
      }
    }
  }
  return costs;
}

}  // namespace

Thinned keep_best_kernels(const std::vector<TuningResult>& current, int most, const Target& target) {
  std::set<std::string> names;
  for (const TuningResult& winner : winners(current)) names.insert(winner.as_case().kernel());
  if (std::ssize(names) <= most) return {current, 1};

  const Costs costs = costs_of(current, target);
  std::vector<std::size_t> all_winners;
  for (std::size_t kernel = 0; kernel < costs.kernels.size(); ++kernel) {
    if (names.contains(costs.kernels[kernel])) all_winners.push_back(kernel);
  }
  std::vector<std::size_t> kept;
  while (std::ssize(kept) < most) kept.push_back(costs.best_addition(kept));
  // An early pick was a compromise, which later ones may have made needless.
  for (int turn = 0; turn < 2 * most; ++turn) {
    kept.erase(kept.begin());
    kept.push_back(costs.best_addition(kept));
  }
  if (costs.total(kept) >= unserved) {
    throw std::invalid_argument(fmt::format(
        "--max-kernels {} is too few: each type and transpose of the workload needs a kernel", most));
  }
  names.clear();
  for (const std::size_t kernel : kept) names.insert(costs.kernels[kernel]);
  Thinned thinned{current, costs.total(kept) / costs.total(all_winners)};
  std::erase_if(thinned.results,
                [&](const TuningResult& result) { return !names.contains(result.as_case().kernel()); });
  return thinned;
}

}  // namespace tilesmith
