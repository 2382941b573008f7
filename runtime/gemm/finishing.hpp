// The kernel after a product that left its sums in the workspace.
#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// The call's reduction. Where that is `interpret`, a large D may get `interpret_wide` in its place.
Helper finisher_of(const GemmCall& call);

// Adds up the partial sums, and finishes D. With no splits and no tiling, there is no product.
void finish_sums(const Library& library, const Enqueue& enqueue, const GemmCall& call,
                 tsm::InterpretedProduct& product, const Division& division, const Tiling* tiling);

}  // namespace tilesmith
