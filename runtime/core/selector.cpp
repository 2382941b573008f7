#include "runtime/core/selector.hpp"

#include <limits>

#include "runtime/core/realignment.hpp"

namespace tilesmith {

Selector::Selector(const Table& table, int multiprocessors)
    : table_(table), multiprocessors_(multiprocessors) {
  for (const Solution& solution : table.solutions)
    solutions_[tiling_of(solution).type.elements()].push_back(solution);
  for (auto& [type, solutions] : solutions_) {
    std::ranges::stable_sort(solutions, {},
                             [&](const Solution& solution) { return tiling_of(solution).family; });
  }
  for (const auto& [type, shape, solution] : table.tuned) {
    if (!WorkPlan(tiling_of(solution), shape).is_countable()) continue;
    tuned_[{type, shape}] = {
        solution,
        estimate(tiling_of(solution), shape, solution, largest_workspace, multiprocessors).division};
  }
}

std::span<const Solution> Selector::solutions_for(const ProblemType& type) const {
  const auto found = solutions_.find(type.elements());
  return found != solutions_.end() ? std::span(found->second) : std::span<const Solution>();
}

std::optional<Estimate> Selector::cost(const Solution& solution, const GemmCall& call, u64 copy_bytes) const {
  const Tiling& tiling = tiling_of(solution);
  const u64 taken = tiling.family == Family::wgmma ? copy_bytes : 0;
  if (!tiling.serves(call.type) || taken > call.workspace_bytes || tiling.cluster_size() > call.most_blocks ||
      !WorkPlan(tiling, call.shape).is_countable()) {
    return std::nullopt;
  }
  return estimate(tiling, call.shape, solution, call.workspace_bytes - taken, multiprocessors_for(call));
}

Choice Selector::complete(const Solution& solution, const GemmCall& call) const {
  const std::optional<Estimate> found = cost(solution, call, realignment_bytes(call));
  if (!found) throw Error(TSM_NOT_SUPPORTED, table_.kernels[solution.kernel].name + " cannot take this call");
  return {solution, found->division};
}

Choice Selector::select(const GemmCall& call) const {
  const u64 copy_bytes = realignment_bytes(call);
  const auto entry = tuned_.find({call.type.as_stored(), call.shape});
  if (entry != tuned_.end() && call.most_blocks >= multiprocessors_) {
    const auto& [solution, tuned] = entry->second;
    const std::optional<Estimate> found = cost(solution, call, copy_bytes);
    // Short of the workspace that it was tuned with, it may no longer be the best.
    if (found && found->division.splits >= tuned.splits && found->division.workers >= tuned.workers)
      return {solution, found->division};
  }

  std::optional<Choice> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Solution& solution : solutions_for(call.type)) {
    if (best && tiling_of(solution).family != tiling_of(best->solution).family) break;
    const std::optional<Estimate> found = cost(solution, call, copy_bytes);
    if (found && found->microseconds < least) {
      best = {solution, found->division};
      least = found->microseconds;
    }
  }
  if (best) return *best;
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + call.type.describe() + " at this size");
}

std::optional<Solution> Selector::select_for_group(std::span<const GemmCall* const> calls) const {
  std::array<Shape, tsm::most_groups> shapes;
  std::ranges::transform(calls, shapes.begin(), &GemmCall::shape);
  const GemmCall& first = *calls.front();
  std::optional<Solution> best;
  double least = std::numeric_limits<double>::infinity();
  for (const Solution& solution : solutions_for(first.type)) {
    const Tiling& tiling = tiling_of(solution);
    const auto is_countable = [&](const GemmCall* call) {
      return WorkPlan(tiling, call->shape).is_countable();
    };
    if (!tiling.type.grouped || !cost(solution, first, 0) || !std::ranges::all_of(calls, is_countable))
      continue;
    const double time =
        group_microseconds(tiling, std::span(shapes).first(calls.size()), multiprocessors_for(first));
    if (time < least) std::tie(best, least) = std::pair(solution, time);
  }
  return best;
}

}  // namespace tilesmith
