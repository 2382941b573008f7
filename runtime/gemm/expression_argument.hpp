#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// Fills in what a kernel needs of the call's expression, and with `interprets` its program too.
void add_expression(tsm::InterpretedProduct& product, const GemmCall& call, bool interprets);

// Lets the kernel move its matrices by TMA, if they all suit that.
void add_maps(tsm::FusedProduct& product, const Library& library, const GemmCall& call, const Tiling& tiling,
              bool cache_hints);

}  // namespace tilesmith
