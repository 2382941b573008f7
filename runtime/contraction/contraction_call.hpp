#pragma once

#include <tilesmith/contraction.h>

#include "runtime/contraction/contraction_epilogue.hpp"
#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

// tsm_contraction_args, checked. Construction throws as GemmCall's does.
struct ContractionCall {
  explicit ContractionCall(const tsm_contraction_args* given, const Table& table = {});

  // Queries may leave data null, or let it overlap; a launch may not.
  void require_pointers() const;

  // Lets a launch touch all the tensors.
  void allow_copies(Enqueue& enqueue) const;

  // With the workspace behind the copies.
  GemmCall product(const contraction::ProductStep& step) const;

  tsm_contraction_args args;
  std::array<contraction::Tensor, contraction::roles> tensors;
  ContractionEpilogue epilogue;
  contraction::Contraction whole;
  u64 workspace = 0;  // aligned
  u64 workspace_bytes = 0;
  int most_blocks;
};

}  // namespace tilesmith
