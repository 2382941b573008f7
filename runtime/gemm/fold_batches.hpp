// Batches that share A are one product with a longer N, if their other matrices lie end to end. It has fuller
// tiles, and reads A once.
#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// It leaves a call as it is if that is pinned, or was tuned as it is.
void fold_batches(GemmCall& call, const Library& library);

// A caller's single call, checked and folded.
inline GemmCall read_call(const tsm_gemm_args* args, const Library& library) {
  GemmCall call(args, library.table());
  fold_batches(call, library);
  return call;
}

}  // namespace tilesmith
