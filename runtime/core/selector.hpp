#pragma once

#include <map>

#include "runtime/core/cost_model.hpp"
#include "runtime/core/gemm_call.hpp"
#include "runtime/core/table.hpp"

namespace tilesmith {

// A solution, settled for one call.
struct Choice {
  Solution solution;
  Division division;
};

// Chooses a solution: the tuned one for this very shape, else the one that the cost model likes best.
// simt takes every call of its types, so only a type that the library was not made for finds none.
class Selector {
 public:
  Selector(const Table& table, int multiprocessors);

  // Throws TSM_NOT_SUPPORTED.
  Choice select(const GemmCall& call) const;

  // Throws TSM_NOT_SUPPORTED if the solution's kernel cannot take the call.
  Choice complete(const Solution& solution, const GemmCall& call) const;

  // The best grouped kernel for calls of one type and cap that need no copy; nothing if there is none.
  std::optional<Solution> select_for_group(std::span<const GemmCall* const> calls) const;

  const Tiling& tiling_of(const Solution& solution) const { return *table_.kernels[solution.kernel].tiling; }

 private:
  std::span<const Solution> solutions_for(const ProblemType& type) const;
  int multiprocessors_for(const GemmCall& call) const { return std::min(multiprocessors_, call.most_blocks); }
  // Nothing if the solution cannot take the call. `copy_bytes` is its realignment_bytes().
  std::optional<Estimate> cost(const Solution& solution, const GemmCall& call, u64 copy_bytes) const;

  const Table& table_;
  int multiprocessors_;
  std::map<ProblemType, std::vector<Solution>> solutions_;  // by elements(), those of simt last
  std::map<std::pair<ProblemType, Shape>, Choice> tuned_;
};

}  // namespace tilesmith
