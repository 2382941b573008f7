// An epilogue as its author gives it: named inputs, and an expression for each output.
#pragma once

#include "runtime/model/epilogues/syntax.hpp"
#include "runtime/model/types.hpp"

namespace tilesmith {

// It has the values of tsm_epilogue_kind.
enum class OperandKind { scalar, per_m, per_n, matrix };

constexpr Names<OperandKind, 4> names(OperandKind /*tag*/) {
  return {{{OperandKind::scalar, "scalar"},
           {OperandKind::per_m, "per_m"},
           {OperandKind::per_n, "per_n"},
           {OperandKind::matrix, "matrix"}}};
}

constexpr std::size_t most_epilogue_inputs = 12;
constexpr std::size_t most_epilogue_outputs = 4;

// On one line, it is statements that semicolons separate:
//
//   gated; bias: per_m; gate: matrix:f32; D = silu(acc + bias) * gate; before:f32 = acc + bias
//
// The name and the types may be left out, and so may `D =`.
struct EpilogueDefinition {
  // Without a type, a matrix has D's, and anything else that of a bias.
  struct Input {
    std::string name;
    OperandKind kind;
    std::optional<DataType> type = {};
  };
  struct Output {
    std::string name;
    std::string expression;
    std::optional<DataType> type = {};
  };

  // These throw BadEpilogue. None looks into an expression.
  static EpilogueDefinition parse(std::string_view line);
  void add_input(std::string_view input, std::string_view kind_and_type);
  void add_input(Input input);
  void add_output(std::string_view name_and_type, std::string_view expression);
  void set_name(std::string_view given);

  std::string line() const;

  std::string name;
  std::vector<Input> inputs;
  std::vector<Output> outputs;  // D is the first

 private:
  void require_new(std::string_view operand) const;
};

// The same line, gating alternate rows in place of halves.
std::string with_halves_interleaved(const std::string& line);

}  // namespace tilesmith
