#pragma once

#include <random>

#include "generator/config/csr_problem.hpp"
#include "runtime/csr/operations.hpp"
#include "tools/harness/csr_reference.hpp"
#include "tools/matrix/device_matrix.hpp"

namespace tilesmith {

// A CSR problem's operands on a device, and the judge of its result.
class CsrFixture {
 public:
  // Only draws the patterns, so that work() can be asked first.
  CsrFixture(Device& device, CsrProblem problem, u64 seed, u64 guard_bytes);

  // Products, entries and rows.
  double work() const;

  // New values in the same patterns: small integers, for which the answer is exact, or random ones.
  void fill(bool is_exact);
  // What is done once for a pattern, and what once for its values.
  void analyse(csr::Plan& plan, Stream stream = nullptr);
  void run(csr::Plan& plan, Stream stream = nullptr);

  std::optional<std::string> verify();
  u64 digest() const { return digest_; }  // of the result that verify() saw

  const CsrProblem& problem() const { return problem_; }
  const tsm_matrix& a() const { return *a_->get(); }
  const tsm_matrix& b() const { return *b_->get(); }  // or X
  const tsm_matrix& result() const { return *result_->get(); }

 private:
  void draw_values(Entries& entries);
  Entries drawn_dense(i64 rows);
  void fill_conversion();
  void fill_dense_product();
  Expected expected() const;
  i64 width() const { return problem_.operation == csr::Operation::spmv ? 1 : problem_.width.value_or(32); }

  Device& device_;
  CsrProblem problem_;
  DeviceMatrix::Layout layout_;
  std::mt19937_64 random_;
  bool is_exact_ = true;
  Entries left_;
  Entries right_;
  Entries before_;  // Y
  std::optional<DeviceMatrix> a_;
  std::optional<DeviceMatrix> b_;
  std::optional<DeviceMatrix> result_;
  u64 digest_ = 0;
};

}  // namespace tilesmith
