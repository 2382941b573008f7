#pragma once

#include <functional>

#include "tools/operations/gemm/reference/expression_reading.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"
#include "tools/operations/gemm/reference/test_matrix.hpp"

namespace tilesmith {

// The part of a Fixture that an Epilogue brings: its inputs, and its outputs beside D.
class ExpressionFixture {
 public:
  // Fills the nth input, which is a vector or a matrix.
  using Filler = std::function<void(const TestMatrix& input, bool is_matrix, std::size_t nth)>;

  ExpressionFixture(Oracle& oracle, const Problem& problem, const TestMatrix& d, bool has_integers,
                    u64 guard_bytes, const Filler& fill);

  ExpressionFixture(const ExpressionFixture&) = delete;
  ExpressionFixture& operator=(const ExpressionFixture&) = delete;

  // D is output 0.
  std::size_t output_count() const { return reading_.outputs().size(); }
  const std::string& output_name(std::size_t nth) const { return reading_.outputs()[nth].name; }
  const TestMatrix& output(std::size_t nth) const { return nth == 0 ? d_ : outputs_[nth - 1]; }

  void add_to(tsm_gemm_args& args) const;

  // Poisons the outputs beside D, and puts in D the input that lies there.
  void reset();

  u64 evaluate(std::size_t nth, const tsm::oracle::Evaluate& step) const {
    return reading_.evaluate(oracle_, nth, sources_, output(nth), step);
  }

 private:
  Oracle& oracle_;
  std::string definition_;
  ExpressionReading reading_;
  const TestMatrix& d_;
  std::vector<TestMatrix> inputs_;
  std::vector<TestMatrix> outputs_;
  std::optional<std::size_t> input_in_d_;
  std::vector<tsm::oracle::Instruction> sources_;  // of each input
  std::vector<tsm_epilogue_operand> operands_;
};

}  // namespace tilesmith
