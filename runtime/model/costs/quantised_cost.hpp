// How long a launch of the quantised family takes. Its tiles are small and its launches short, so it is bound
// by its own instructions and by the ends of its tiles far more often than the dense families are.
#pragma once

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// As KernelCost::estimate(). `expression_cycles` is what the epilogue adds to a tile.
Estimate quantised_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                            const Solution& solution, u64 workspace_bytes, int multiprocessors,
                            double expression_cycles);

}  // namespace tilesmith
