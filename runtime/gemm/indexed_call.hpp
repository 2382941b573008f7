// A GemmCall whose matrices stand for tensors.
#pragma once

#include "runtime/gemm/gemm_call.hpp"
#include "tsm/tensor_expression_arguments.h"

namespace tilesmith {

// From here on, the matrices of D and of gathered operands give only their sizes.
void set_indexing(GemmCall& call, Indexing indexing);

// The same by the call's own matrices, so that any product can check and time an indexed kernel. Throws
// TSM_NOT_SUPPORTED.
void index_matrices(GemmCall& call);

void add_indexing(tsm::TensorProduct& product, const GemmCall& call, const Tiling& tiling,
                  const Division& division);

}  // namespace tilesmith
