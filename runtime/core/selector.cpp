#include "runtime/core/selector.hpp"

#include <limits>

namespace tilesmith {

Selector::Selector(const Table& table, int multiprocessors)
    : table_(table), multiprocessors_(multiprocessors) {
  for (const TunedShape& entry : table.tuned) tuned_[{entry.type, entry.shape}] = entry.solution;
}

bool Selector::accepts(const Solution& solution, const GemmCall& call) const {
  const Tiling& tiling = tiling_of(solution);
  return tiling.serves(call.type) && (tiling.family == Family::simt || call.suits_tma()) &&
         WorkPlan(tiling, call.shape).is_countable();
}

Estimate Selector::cost(const Solution& solution, const GemmCall& call) const {
  return estimate(tiling_of(solution), call.shape, solution.splits, call.workspace_bytes, multiprocessors_);
}

Solution Selector::complete(Solution solution, const GemmCall& call) const {
  if (!accepts(solution, call)) {
    throw Error(TSM_NOT_SUPPORTED, table_.kernels[solution.kernel].name + " cannot take this call");
  }
  solution.splits = cost(solution, call).splits;
  return solution;
}

Solution Selector::select(const GemmCall& call) const {
  const auto tuned = tuned_.find({call.type.as_stored(), call.shape});
  if (tuned != tuned_.end() && accepts(tuned->second, call)) {
    const Solution solution = complete(tuned->second, call);
    const WorkPlan plan(tiling_of(solution), call.shape);
    // Short of the workspace that it was tuned with, it may no longer be the best.
    if (solution.splits >= plan.usable_splits(tuned->second.splits, largest_workspace)) return solution;
  }

  for (const Family family : {Family::wgmma, Family::simt}) {
    std::optional<Solution> best;
    double least = std::numeric_limits<double>::infinity();
    for (const Solution& solution : table_.solutions) {
      if (tiling_of(solution).family != family || !accepts(solution, call)) continue;
      const auto [splits, microseconds] = cost(solution, call);
      if (microseconds < least) {
        best = {solution.kernel, splits, solution.band};
        least = microseconds;
      }
    }
    if (best) return *best;
  }
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + call.type.describe() + " at this size");
}

}  // namespace tilesmith
