#pragma once

#include <memory>
#include <vector>

#include "runtime/formats/compressed_operand.hpp"
#include "runtime/gemm/epilogue_operands.hpp"
#include "runtime/library/arguments.hpp"
#include "runtime/library/enqueue.hpp"
#include "runtime/model/epilogues/fields.hpp"
#include "runtime/model/indexing.hpp"
#include "runtime/model/request.hpp"

namespace tilesmith {

// A vector of the epilogue: one column for each batch.
struct Vector {
  Matrix values;
  tsm::Axis axis = tsm::Axis::m;
  const char* name = "";  // of its argument

  bool is_used() const { return values.address != 0; }
  tsm::EpilogueVector as_argument() const { return {{values.address}, {values.stride}, values.type, axis}; }
};

// tsm_gemm_args, checked. Construction throws TSM_INVALID_ARGUMENT and names the argument, or
// TSM_NOT_SUPPORTED for types that do not go together.
struct GemmCall : GemmRequest {
  // The table has the epilogues that a call may name.
  GemmCall(const tsm_gemm_args* given, const Table& table);
  explicit GemmCall(const tsm_gemm_args* given);  // with none

  // Queries may leave matrices null, or let them overlap; a launch may not.
  void require_pointers() const;

  bool has_product() const { return shape.k != 0 && may_be_nonzero(scalars.alpha); }
  bool reads_c() const { return may_be_nonzero(scalars.beta); }
  bool reads_e() const { return row_of(scalars.activation).reads_e; }
  bool changes_nothing() const;  // of D, E or amax
  bool sums_rows_of(tsm_operand operand) const { return !gradient.is_empty() && gradient_of == operand; }
  bool sums_rows_of(Side side) const { return sums_rows_of(side == Side::a ? TSM_OPERAND_A : TSM_OPERAND_B); }

  const CompressedOperand& compressed(Side side) const {
    return side == Side::a ? compressed_a : compressed_b;
  }
  QuantisedMatrix d_as_tokens() const;
  tsm::Epilogue epilogue() const;
  tsm::Routing routing_argument(bool kernel_gathers) const;

  // The memory of `ends` and of `gather`.
  std::array<Region, 2> index_regions() const;

  // One of the operands of the expression's graph, be that the caller's or made of the fields.
  EpilogueOperand epilogue_operand(int index) const;

  // The call for a block of D, as cut_to() has it.
  GemmCall part(const Shape& start, const Shape& size) const;

  // The memory of A, B, D and C, where they are strided.
  std::array<Region, 4> operand_regions() const;

  // Lets launches touch all that the call names, and so much of its workspace.
  void allow(Enqueue& enqueue, u64 bytes_of_workspace) const;

  CompressedOperand compressed_a;
  CompressedOperand compressed_b;
  Matrix c;
  Matrix e;
  Matrix gradient;  // of the bias: one column for each batch
  tsm_operand gradient_of = TSM_OPERAND_D;
  Vector bias;
  std::array<Vector, 3> scale_vectors;       // those in use come first
  std::vector<EpilogueOperand> custom;       // as custom_operands() gives them
  tsm::Epilogue scalars{};                   // without its sizes, matrices and vectors
  tsm::Routing routing{};                    // without its experts and its B
  std::shared_ptr<const Indexing> indexing;  // if its type is indexed
  bool has_real_diagonal = false;  // of a triangle: C's imaginary parts are not read there, and D's are 0
  u64 quantised_d = 0;
  u64 workspace = 0;  // aligned
  const char* pinned_kernel = nullptr;

 private:
  bool has_terms_beyond_bias() const;
  bool has_fused_terms() const {
    return epilogue_kind == EpilogueKind::custom || bias.is_used() || has_terms_beyond_bias();
  }

  std::vector<Region> further_regions() const;  // beside A, B, C and D

  std::string scale_axes() const;
  EpilogueFields fields() const;

  void read_operand(Side side, const tsm_gemm_args& args);
  void read_routing(const tsm_gemm_args& args);
  void read_outputs(const tsm_gemm_args& args);
  void read_quantised_d(const tsm_gemm_args& args);
  void read_epilogue(const tsm_gemm_args& args);
  void read_scales(const tsm_gemm_args& args);
  void follow_quantised(Side side);
  void read_expression(const tsm_gemm_args& args, const Table& table);
  void read_gradient(const tsm_gemm_args& args);
  void require_fit_for_pattern() const;
};

}  // namespace tilesmith
