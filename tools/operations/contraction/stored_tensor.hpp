#pragma once

#include <tilesmith/contraction.h>

#include "generator/config/contraction_problem.hpp"
#include "tools/operations/gemm/reference/answer.hpp"

namespace tilesmith {

// One of a contraction's tensors in poisoned device memory, and its way to and from the reference's matrices.
// The rows of those are a gate's kind of index, or else A's.
class StoredTensor {
 public:
  using Way = tsm::oracle::Unfold::Way;

  StoredTensor(Oracle& oracle, const ContractionProblem& problem, contraction::Role role, u64 guard_bytes);
  StoredTensor(Oracle& oracle, const ContractionProblem& problem, const ContractionTerm& term,
               u64 guard_bytes);

  const tsm_tensor* layout() const { return &layout_; }
  void* data() const { return column_.view.data; }
  const TestMatrix& column() const { return column_; }  // all its memory

  TestMatrix new_matrices() const;
  void unfold(const TestMatrix& matrices, Way way) const;
  TestMatrix unfolded(Way way = Way::read) const;

  // What has changed in and around an output whose elements were all taken.
  std::optional<std::string> stray_writes(const std::string& name) const;

 private:
  StoredTensor(Oracle& oracle, const contraction::Tensor& tensor, u64 guard_bytes);

  // `sides` are the kinds of the matrices' rows and columns.
  void describe(const ContractionProblem& problem, const std::string& indices,
                const std::vector<i64>& strides, std::array<contraction::Kind, 2> sides, bool is_half);

  Oracle* oracle_;
  tsm_tensor layout_{};
  TestMatrix column_;
  tsm::oracle::IndexedTensor indexed_{};
  Matrix matrices_;
};

// The operand that has the reference's rows.
contraction::Role left_role_of(const ContractionProblem& problem);

}  // namespace tilesmith
