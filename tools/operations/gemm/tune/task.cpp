#include "tools/operations/gemm/tune/task.hpp"

#include <cmath>

#include "generator/families/fitting.hpp"
#include "generator/families/indexed.hpp"
#include "support/text.hpp"
#include "tools/common/console.hpp"

namespace tilesmith {
namespace {

// The model errs mostly on tiles, and next on clusters. So each further variant of one tile counts as this
// much slower, and one that has the same cluster too as more.
constexpr double tile_penalty = 0.02;
constexpr double cluster_penalty = 0.06;

// Only to share out the budget, so one middling tile will do.
double rough_microseconds(const Problem& problem, const Target& target) {
  Parameters middling;
  middling.tile = {problem.shape.m > 64 ? 128 : 64,
                   problem.shape.n > 64 && !is_complex(problem.input) ? 128 : 32};
  middling.cluster = {1, 1};
  return std::max(1.0, default_case(problem, middling, target).estimate);
}

}  // namespace

double Task::weight() const { return std::sqrt(calls * estimate); }

std::vector<Case> Task::cases(const Target& target) const {
  std::multimap<double, Case> ranked;
  std::set<Parameters> seen;
  std::map<Extent, int> tiles;
  std::map<std::pair<Extent, std::optional<Extent>>, int> clusters;
  std::vector<Parameters> all_candidates(candidates.begin(), candidates.end());
  for (const Parameters& candidate : candidates) {
    std::ranges::copy(companion_candidates(problem, candidate, target), std::back_inserter(all_candidates));
  }
  for (const Parameters& candidate : all_candidates) {
    for (const Case& each : searched_cases(problem, candidate, target)) {
      if (each.rejected != nullptr || !seen.insert(each.parameters).second) continue;
      const Extent tile = each.parameters.tile.value();
      const double penalty =
          tile_penalty * tiles[tile]++ + cluster_penalty * clusters[{tile, each.parameters.cluster}]++;
      ranked.emplace(each.estimate * (1 + penalty), each);
    }
  }
  std::vector<Case> all;
  all.reserve(ranked.size());
  for (auto& [score, each] : ranked) all.push_back(std::move(each));
  return all;
}

std::vector<Task> gemm_tasks(const TuneInputs& inputs, const Target& target) {
  std::map<std::string, Task> tasks;
  for (const auto& [problem, count] : inputs.calls.merged())
    tasks[describe(settings_of(problem))] = {problem, {Parameters{}}, count};
  for (const Problem& product : inputs.products(target))
    tasks.try_emplace(describe(settings_of(product)), Task{product, {Parameters{}}});
  i64 empty = 0;
  Notes notes;
  for (Block block : inputs.config.blocks) {
    fit_candidates(block, target, notes);
    for (const Problem& problem : block.problems) {
      if (!problem.has_product()) {
        ++empty;
        continue;
      }
      std::vector<Parameters>& candidates =
          tasks.try_emplace(describe(settings_of(problem)), Task{problem}).first->second.candidates;
      candidates.insert(candidates.end(), block.candidates.begin(), block.candidates.end());
    }
  }
  print_notes(notes);
  if (empty > 0) print_note("not timed: " + counted(empty, "problem") + " with nothing to multiply");

  const auto lacks_kernels = [&](const auto& entry) {
    return entry.second.problem.indexed && !has_indexed_kernels(entry.second.problem, target);
  };
  if (const std::size_t count = std::erase_if(tasks, lacks_kernels))
    print_note("not timed: " + counted(count, "Indexed problem") + ", for which " + target.name +
               " has no kernels");

  // A log may hold one, if its tensors overlap or broadcast.
  const auto is_too_large = [](const auto& entry) {
    const Problem& problem = entry.second.problem;
    const auto is_reached = [](const Matrix& matrix) {
      return IndexedTensor::of(matrix, false).suits_kernels();
    };
    return problem.indexed &&
           !std::ranges::all_of(std::array{problem.matrix_a(), problem.matrix_b(), problem.matrix_d()},
                                is_reached);
  };
  if (const std::size_t count = std::erase_if(tasks, is_too_large))
    print_note("not timed: " + counted(count, "Indexed problem") + " with a matrix of 2^31 elements or more");

  std::vector<Task> ordered;
  ordered.reserve(tasks.size());
  for (auto& [description, task] : tasks) {
    task.estimate = rough_microseconds(task.problem, target);
    ordered.push_back(std::move(task));
  }
  std::ranges::stable_sort(ordered, std::greater(), &Task::weight);
  return ordered;
}

}  // namespace tilesmith
