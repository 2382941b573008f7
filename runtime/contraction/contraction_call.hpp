#pragma once

#include <tilesmith/contraction.h>

#include "runtime/gemm/gemm_call.hpp"
#include "runtime/model/contraction/steps.hpp"

namespace tilesmith {

// tsm_contraction_args, checked. Construction throws as GemmCall's does.
struct ContractionCall {
  explicit ContractionCall(const tsm_contraction_args* given);

  // Queries may leave data null, or let it overlap; a launch may not.
  void require_pointers() const;

  // With the workspace behind the copies.
  GemmCall product(const contraction::ProductStep& step) const;

  tsm_contraction_args args;
  std::array<contraction::Tensor, contraction::roles> tensors;
  contraction::Contraction whole;
  u64 workspace = 0;  // aligned
  u64 workspace_bytes = 0;
  int most_blocks;
};

}  // namespace tilesmith
