#pragma once

#include <map>

#include "runtime/core/cost_model.hpp"
#include "runtime/core/gemm_call.hpp"
#include "runtime/core/table.hpp"

namespace tilesmith {

// Chooses a solution: the tuned one for this very shape, else the one that the cost model likes best.
// simt takes every call of its types, so only a type that the library was not made for finds none.
class Selector {
 public:
  Selector(const Table& table, int multiprocessors);

  // The result's `splits` is final. Throws TSM_NOT_SUPPORTED.
  Solution select(const GemmCall& call) const;

  // Settles the splits of a given solution. Throws TSM_NOT_SUPPORTED if its kernel cannot take the call.
  Solution complete(const Solution& solution, const GemmCall& call) const;

 private:
  const Tiling& tiling_of(const Solution& solution) const { return *table_.kernels[solution.kernel].tiling; }
  // Nothing if the solution cannot take the call. `copy_bytes` is its realignment_bytes().
  std::optional<Estimate> cost(const Solution& solution, const GemmCall& call, u64 copy_bytes) const;

  const Table& table_;
  int multiprocessors_;
  std::map<std::pair<ProblemType, Shape>, Solution> tuned_;
};

}  // namespace tilesmith
