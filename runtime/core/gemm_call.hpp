#pragma once

#include "runtime/core/matrix.hpp"
#include "runtime/core/sparse24_format.hpp"
#include "runtime/core/work_plan.hpp"

namespace tilesmith {

// tsm_gemm_args, checked. Construction throws TSM_INVALID_ARGUMENT and names the argument.
struct GemmCall {
  explicit GemmCall(const tsm_gemm_args* given);

  // Queries may leave matrices null; a launch may not.
  void require_pointers() const;

  bool has_product() const { return shape.k != 0 && epilogue.alpha != 0.0F; }
  bool only_scales_product() const { return epilogue.beta == 0.0F && !has_fused_terms(); }
  bool changes_nothing() const;

  // The operand that `type.sparse` names.
  const Matrix& sparse_matrix() const { return type.sparse == Sparsity::a ? a : b; }
  Sparse24Format sparse_format() const;

  // The last one is left for the workspace.
  std::array<Region, 7> regions() const;

  ProblemType type;
  Shape shape;
  Matrix a;
  Matrix b;
  Matrix c;
  Matrix d;
  Matrix bias;
  Matrix alpha_vector;
  tsm::Epilogue epilogue{};
  u64 workspace = 0;  // aligned
  u64 workspace_bytes = 0;

 private:
  bool has_fused_terms() const {
    return bias.address != 0 || alpha_vector.address != 0 || epilogue.activation != tsm::Activation::none;
  }
};

}  // namespace tilesmith
