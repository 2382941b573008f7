#pragma once

#include "tools/operations/contraction/stored_tensor.hpp"
#include "tools/operations/gemm/reference/precision.hpp"

namespace tilesmith {

// A contraction's tensors on the device, and the right answer, from matrices that the oracle unfolds.
class ContractionFixture {
 public:
  // Exact inputs are small integers, and the others normal values.
  ContractionFixture(Oracle& oracle, const ContractionProblem& problem, bool is_exact, u64 seed,
                     u64 guard_bytes = default_guard_bytes);

  ContractionFixture(const ContractionFixture&) = delete;
  ContractionFixture& operator=(const ContractionFixture&) = delete;

  tsm_contraction_args arguments() const;  // without a workspace
  const Buffer& buffer(contraction::Role role) const { return stored_.at(role).column().buffer; }

  // What is wrong with an output, or with the memory around it; nothing if all is right. It leaves the
  // outputs poisoned.
  std::optional<std::string> verify();

 private:
  using Role = contraction::Role;

  void add_expression(u64 guard_bytes);
  void fill(const TestMatrix& matrix, u64 salt, int largest) const;
  void run_reference(tsm::oracle::Reference outputs) const;
  std::optional<std::string> verify_expression();
  template <class Expect>
  std::optional<std::string> verify_output(const std::string& name, const StoredTensor& output,
                                           const Expect& expect);
  tsm::c64 rounded(double re, double im) const { return {precision_.rounded(re), precision_.rounded(im)}; }

  Oracle& oracle_;
  ContractionProblem problem_;
  Precision precision_;
  bool is_exact_;
  u64 seed_;
  std::map<Role, StoredTensor> stored_;  // C only if it is apart from D, and may be read
  std::map<std::string, StoredTensor> terms_;
  std::map<std::string, double> numbers_;  // the expression's scalars
  std::vector<tsm_tensor_operand> operands_;
  TestMatrix before_;
  Buffer scalars_;
};

}  // namespace tilesmith
