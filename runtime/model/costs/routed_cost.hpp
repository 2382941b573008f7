#pragma once

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// As KernelCost::estimate(), for a routed product. Its columns are taken to fall to the experts at random.
Estimate routed_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                         const Solution& solution, u64 workspace_bytes, int multiprocessors);

}  // namespace tilesmith
