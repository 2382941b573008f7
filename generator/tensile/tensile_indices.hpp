// A contraction in Tensile's terms. Indices are numbers, and a tensor lists its fastest first.
#pragma once

#include "generator/config/contraction_problem.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

constexpr i64 left_open = -1;  // a stride or a pad that comes from elsewhere

struct TensilePad {
  int free;
  int summed;
  i64 start;
  i64 end;
};

struct TensileOperand {
  std::vector<int> indices;
  std::map<int, i64> constant_strides;
  std::vector<int> mirrored;
  std::vector<TensilePad> pads;
};

// One entry of ProblemSizes. Strides go by their place in the tensor's list.
struct TensileSizes {
  std::vector<i64> extents;
  std::array<std::vector<i64>, contraction::roles> strides = {};
  std::array<std::vector<i64>, 2> pad_starts = {};
  std::array<std::vector<i64>, 2> pad_ends = {};
};

struct TensileIndices {
  // Of a TensorContraction's ProblemType.
  static TensileIndices read(const Node& type);

  int count() const;
  static char letter(int index) { return "ijklmnopqrstuvwxyzabcdefgh"[index]; }

  // Sets the problem's indices, extents, strides and pads. Throws BadValue.
  void apply(const TensileSizes& sizes, ContractionProblem& problem) const;

  int result_count = 0;  // the first indices are those of C and D
  std::array<TensileOperand, 2> operands;
};

}  // namespace tilesmith
