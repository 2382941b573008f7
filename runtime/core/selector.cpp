#include "runtime/core/selector.hpp"

#include <limits>

#include "runtime/core/realignment.hpp"

namespace tilesmith {

Selector::Selector(const Table& table, int multiprocessors)
    : table_(table), multiprocessors_(multiprocessors) {
  for (auto [type, shape, solution] : table.tuned) {
    solution.splits = WorkPlan(tiling_of(solution), shape).usable_splits(solution.splits, largest_workspace);
    tuned_[{type, shape}] = solution;
  }
}

std::optional<Estimate> Selector::cost(const Solution& solution, const GemmCall& call, u64 copy_bytes) const {
  const Tiling& tiling = tiling_of(solution);
  const u64 taken = tiling.family == Family::simt ? 0 : copy_bytes;
  if (!tiling.serves(call.type) || taken > call.workspace_bytes ||
      !WorkPlan(tiling, call.shape).is_countable()) {
    return std::nullopt;
  }
  return estimate(tiling, call.shape, solution.splits, call.workspace_bytes - taken, multiprocessors_);
}

Solution Selector::complete(const Solution& solution, const GemmCall& call) const {
  const std::optional<Estimate> found = cost(solution, call, realignment_bytes(call));
  if (!found) throw Error(TSM_NOT_SUPPORTED, table_.kernels[solution.kernel].name + " cannot take this call");
  return {solution.kernel, found->splits, solution.band};
}

Solution Selector::select(const GemmCall& call) const {
  const u64 copy_bytes = realignment_bytes(call);
  if (const auto entry = tuned_.find({call.type.as_stored(), call.shape}); entry != tuned_.end()) {
    const Solution& tuned = entry->second;
    const std::optional<Estimate> found = cost(tuned, call, copy_bytes);
    // Short of the workspace that it was tuned with, it may no longer be the best.
    if (found && found->splits >= tuned.splits) return {tuned.kernel, found->splits, tuned.band};
  }

  for (const Family family : {Family::wgmma, Family::simt}) {
    std::optional<Solution> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Solution& solution : table_.solutions) {
      if (tiling_of(solution).family != family) continue;
      const std::optional<Estimate> found = cost(solution, call, copy_bytes);
      if (found && found->microseconds < least) {
        best = {solution.kernel, found->splits, solution.band};
        least = found->microseconds;
      }
    }
    if (best) return *best;
  }
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + call.type.describe() + " at this size");
}

}  // namespace tilesmith
