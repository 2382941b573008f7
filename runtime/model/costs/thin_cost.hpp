// How long a launch of the thin family takes.
#pragma once

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// As KernelCost::estimate().
Estimate thin_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                       const Solution& solution, u64 workspace_bytes, int multiprocessors);

}  // namespace tilesmith
