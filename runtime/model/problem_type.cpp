#include "runtime/model/problem_type.hpp"

namespace tilesmith {

std::string list_of(const TypeList& types) {
  std::string text;
  for (const DataType type : types)
    text += (text.empty() ? "" : type == *std::prev(types.end()) ? " or " : ", ") + name_of(type);
  return text;
}

ProblemType ProblemType::as_stored() const {
  ProblemType stored = *this;
  stored.trans_a = stored_k_major(Side::a);
  stored.trans_b = !stored_k_major(Side::b);
  return stored;
}

ProblemType ProblemType::as_laid_out() const {
  ProblemType laid_out = *this;
  laid_out.trans_a = k_major(Side::a);
  laid_out.trans_b = !k_major(Side::b);
  return laid_out;
}

ProblemType ProblemType::of_kernel() const {
  ProblemType stored = as_stored();
  stored.zero_tenths = 0;
  stored.epilogue = {};
  return stored;
}

std::string ProblemType::describe() const {
  return name_of(a) + (b != a ? " x " + name_of(b) : "") + " to " + name_of(output) + ", " + transposes() +
         (formats.are_dense() ? "" : ", " + std::string(formats.sparsity().label));
}

std::string ProblemType::objection() const {
  const TypeList& outputs = output_types(a);
  if (outputs.empty()) return name_of(a) + " input";
  if (b != math_type_of_b(b, a)) return name_of(a) + " input with " + name_of(b);
  if (!outputs.contains(output))
    return name_of(a) + " input with " + name_of(output) + " output (it takes " + list_of(outputs) + ")";
  for (const Side side : both_sides) {
    const FormatRow& format = row_of(formats.of(side));
    if (!format.holds(element(side)))
      return std::string(format.noun) + " with " + name_of(element(side)) + " input";
  }
  return {};
}

}  // namespace tilesmith
