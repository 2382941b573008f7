// An epilogue, checked and lowered to operations on single elements. Gates are pushed down to what is read
// and written, so every operation has D's shape.
#pragma once

#include "runtime/model/epilogues/definition.hpp"
#include "tsm/expression_arguments.h"

namespace tilesmith {

using tsm::Gating;

struct OperationRow {
  tsm::Operation operation;
  std::string_view name;
  int arguments;
};

#define TSM_ROW(name, arguments, is_long) OperationRow{tsm::Operation::name, #name, arguments},
inline constexpr std::array operation_rows{TSM_OPERATIONS(TSM_ROW)};
#undef TSM_ROW

constexpr const OperationRow& row_of(tsm::Operation operation) {
  return operation_rows[static_cast<int>(operation)];
}

// All that an epilogue is made from.
struct EpilogueSource {
  std::string definition;  // on one line
  DataType output = DataType::f16;
  // m or n for each vector that scales the product before it becomes acc. An a follows them if alpha is on
  // the device, since its 0 must hide even scales that are NaN.
  std::string scales = {};
  bool scales_d = false;  // D has a scale, or its amax is found

  auto operator<=>(const EpilogueSource&) const = default;
};

struct EpilogueGraph {
  // An argument of a call.
  struct Operand {
    std::string name;
    OperandKind kind;
    DataType type;
    bool is_output = false;
    bool is_half = false;  // it stands outside a gate, so its rows, if it has any, are half of M
  };

  // An operand, or under a gate one side of its rows: 0 for the even ones or the first half, and 1.
  struct Leaf {
    int operand;
    std::optional<int> side;

    auto operator<=>(const Leaf&) const = default;
  };

  struct Node {
    enum class Kind { sums, leaf, constant, operation };

    Kind kind;
    int index = 0;  // the side of the sums, or the leaf
    double constant = 0;
    tsm::Operation operation = {};
    std::vector<int> arguments = {};  // earlier nodes
  };

  struct Write {
    int leaf;
    int node;
  };

  const Operand& operand_of(int leaf) const { return operands[leaves[leaf].operand]; }
  bool is_matrix(int leaf) const { return operand_of(leaf).kind == OperandKind::matrix; }
  bool is_gated() const { return gating != Gating::none; }

  // The leaves that are matrices, or are not, among the outputs or the inputs.
  std::vector<int> leaves_that(bool are_matrices, bool are_outputs) const;

  // TMA cannot take every other row of a matrix.
  bool suits_tma() const;

  EpilogueSource source;
  EpilogueDefinition definition;
  Gating gating = Gating::none;
  std::vector<Operand> operands;  // the definition's outputs, its inputs, and the vectors of scales
  std::vector<Leaf> leaves;       // D is the first
  std::vector<Node> nodes;
  std::vector<Write> writes;  // D's is the last, so D may take an input's place
};

// Throws BadEpilogue, with the output and the column.
EpilogueGraph lower(const EpilogueSource& source);

// What a matrix may hold beside a D of this type. Scalars and vectors have auxiliary_types().
TypeList matrix_types(DataType output);

}  // namespace tilesmith
