#pragma once

#include "runtime/gemm/gemm_call.hpp"
#include "runtime/model/realignment.hpp"

namespace tilesmith {

// The kernel that copies an operand, if it needs that.
Helper realignment_helper(const GemmCall& call, Side side);

// Enqueues the copies, and returns the call that reads them and has the rest of the workspace.
GemmCall realign(Library& library, const GemmCall& call, bool dependent_launch, Stream stream);

}  // namespace tilesmith
