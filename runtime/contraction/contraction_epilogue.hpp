// The expression of a tsm_contraction_args, and its operands.
#pragma once

#include <tilesmith/contraction.h>

#include "runtime/library/table.hpp"
#include "runtime/model/contraction/steps.hpp"
#include "runtime/model/epilogues/epilogue.hpp"

namespace tilesmith {

// A tsm_tensor, checked. `name` is that of its argument.
contraction::Tensor tensor_of(const std::string& name, const tsm_tensor* layout, const void* data,
                              bool may_conjugate = false);

// Construction throws TSM_INVALID_ARGUMENT.
struct ContractionEpilogue {
  struct NamedTensor {
    std::string name;
    contraction::Tensor tensor;
    bool is_output;
    bool is_half = false;  // as in contraction::TermTensor
  };

  // The table has the epilogues that a call may name.
  ContractionEpilogue(const tsm_contraction_args& args, const Table& table);

  // For one product. They point into this.
  std::vector<tsm_epilogue_operand> operands_of(const contraction::ProductStep& step) const;

  // With its terms in the order of the graph's operands.
  Indexing ordered_for(const Epilogue& lowered, Indexing indexing) const;

  Gating gating = Gating::none;
  std::string text;  // without the kinds of its inputs, which each route decides; empty if there is none
  std::vector<NamedTensor> tensors;  // the contraction's terms
  std::vector<std::pair<std::string, double>> numbers;
};

}  // namespace tilesmith
