#pragma once

#include "generator/config/contraction_problem.hpp"
#include "runtime/contraction/contraction_call.hpp"
#include "tools/operations/gemm/reference/answer.hpp"
#include "tools/operations/gemm/reference/precision.hpp"

namespace tilesmith {

// A contraction's tensors on the device, and the right answer, from matrices that the oracle unfolds.
class ContractionFixture {
 public:
  // Exact inputs are small integers, and the others normal values.
  ContractionFixture(Oracle& oracle, const ContractionProblem& problem, bool is_exact, u64 seed,
                     u64 guard_bytes = default_guard_bytes);

  tsm_contraction_args arguments() const;  // without a workspace
  const Buffer& buffer(contraction::Role role) const { return stored_[role].buffer; }

  // What is wrong with D, or with the memory around it; nothing if all is right. It leaves D poisoned.
  std::optional<std::string> verify();

 private:
  using Role = contraction::Role;

  TestMatrix matrices_for(Role role) const;
  void unfold(Role role, const TestMatrix& matrices, tsm::oracle::Unfold::Way way) const;
  void fill(const TestMatrix& matrix, Role role) const;
  void expect(const TestMatrix& result, const Answer& answer) const;
  Role holder_of(Role role) const {
    return role == contraction::of_c && problem_.c_equals_d ? contraction::of_d : role;
  }
  tsm::c64 rounded(double re, double im) const { return {precision_.rounded(re), precision_.rounded(im)}; }

  Oracle& oracle_;
  ContractionProblem problem_;
  Precision precision_;
  bool is_exact_;
  u64 seed_;
  std::array<TestMatrix, contraction::roles> stored_;  // each as one column
  std::array<tsm_tensor, contraction::roles> layouts_{};
  TestMatrix before_;
  Buffer scalars_;
};

}  // namespace tilesmith
