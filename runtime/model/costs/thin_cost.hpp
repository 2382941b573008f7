// How long a launch of the thin family takes. Unlike the rest of the model, this is derived from an H100's
// limits and fitted to nothing.
#pragma once

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {

// Whether so few products use each element that a thin kernel may be the fastest.
bool is_thin(const Shape& shape);

// As KernelCost::estimate().
Estimate thin_estimate(const Tiling& tiling, const CostConstants& constants, const CallProfile& call,
                       const Solution& solution, u64 workspace_bytes, int multiprocessors);

// Of the copies that a thin kernel does without.
double copy_microseconds(u64 copy_bytes, const CostConstants& constants);

}  // namespace tilesmith
