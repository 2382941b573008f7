#pragma once

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// As KernelCost::estimate, for a triangle of D or a staircase.
Estimate pattern_estimate(const Tiling& tiling, const CostConstants& constants, const TileCost& tile,
                          const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                          int multiprocessors);

}  // namespace tilesmith
