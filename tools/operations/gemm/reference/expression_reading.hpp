// The harness's own reading of an Epilogue. It shares the parser with the runtime, and nothing after that.
#pragma once

#include <span>

#include "generator/config/problem.hpp"
#include "runtime/model/epilogues/definition.hpp"
#include "templates/harness/expression.h"
#include "tools/operations/gemm/reference/test_matrix.hpp"

namespace tilesmith {

// Scalars are not drawn, since one 0 would hide the whole product.
double nth_scalar(i64 nth, bool is_integer);

class ExpressionReading {
 public:
  struct Operand {
    std::string name;
    OperandKind kind;
    DataType type;
    bool is_typed;  // by the definition
    i64 rows;       // of the product's M, or half as many
  };

  // The problem must be valid, and have an Epilogue.
  explicit ExpressionReading(const Problem& problem);

  const std::vector<Operand>& inputs() const { return inputs_; }
  const std::vector<Operand>& outputs() const { return outputs_; }  // D is the first

  // Completes and runs `step`, which has acc and says where the results for the nth output go. Returns how
  // many are open. `sources` has the instruction that fetches each input.
  u64 evaluate(Oracle& oracle, std::size_t nth, std::span<const tsm::oracle::Instruction> sources,
               const TestMatrix& output, tsm::oracle::Evaluate step) const;

  // The rows of the product that one row of D comes from.
  std::vector<i64> rows_behind(i64 row) const;

 private:
  void halve_inputs_outside_gates(const Term& term);
  std::size_t input_named(const std::string& name) const;
  void emit(const Term& term, int slot, const std::string& gate,
            std::span<const tsm::oracle::Instruction> sources,
            std::vector<tsm::oracle::Instruction>& all) const;

  i64 m_;
  DataType arithmetic_;
  std::vector<Operand> inputs_;
  std::vector<Operand> outputs_;
  std::vector<Term> terms_;  // of each output
};

}  // namespace tilesmith
