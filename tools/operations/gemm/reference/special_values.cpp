#include "tools/operations/gemm/reference/special_values.hpp"

#include <array>

#include "tools/operations/gemm/reference/expression_reading.hpp"

namespace tilesmith {

using tsm::oracle::Input;
using tsm::oracle::Special;

std::string special_name(Special special) {
  return std::array{"NaN",
                    "infinity",
                    "-infinity",
                    "the largest value",
                    "minus the largest value",
                    "the least subnormal",
                    "a negative subnormal"}
      .at(static_cast<int>(special));
}

std::vector<SpecialSource> special_sources(const Problem& problem, i64 m, i64 n) {
  std::vector<SpecialSource> sources;
  const auto add = [&](bool is_read, const char* name, DataType type, Special special) {
    if (!is_read || special >= Special::zero) return;
    // A type without infinities holds its largest value in their place, and an integer has no NaN or
    // subnormals.
    const double value = tsm::oracle::special_value(special, type);
    if (is_integer(type) && !(std::abs(value) > 1)) return;
    if (std::isinf(value) && !tsm::oracle::has_infinity(type))
      special = value > 0 ? Special::largest : Special::negative_largest;
    sources.push_back({special_name(special), name});
  };
  const std::optional<ExpressionReading> reading =
      problem.epilogue.empty() ? std::nullopt : std::optional(ExpressionReading(problem));
  const std::vector<i64> rows = reading ? reading->rows_behind(m) : std::vector{m};
  for (const i64 row : rows)
    add(problem.has_product() && !problem.quantisation(Side::a), "A", problem.stored_a(),
        special_in(Input::a_or_b, row));
  add(problem.has_product() && !problem.quantisation(Side::b), "B", problem.stored_b(),
      special_in(Input::a_or_b, n));
  add(problem.reads_c(), "C", problem.type().output, special_in(Input::c, m, n));
  add(problem.bias != VectorUse::none, "the bias", problem.bias_vector().type,
      special_in(Input::bias, problem.bias == VectorUse::along_m ? m : n));
  add(problem.reads_e(), "E", problem.matrix_e().type, special_in(Input::e, m, n));
  if (!reading) return sources;
  for (const auto& [name, kind, type, is_typed, own_rows] : reading->inputs()) {
    add(kind == OperandKind::per_n, name.c_str(), type, special_in(Input::bias, n));
    for (const i64 row : own_rows == problem.shape.m ? rows : std::vector{m}) {
      add(kind == OperandKind::per_m, name.c_str(), type, special_in(Input::bias, row));
      add(kind == OperandKind::matrix, name.c_str(), type, special_in(Input::c, row, n));
    }
  }
  return sources;
}

}  // namespace tilesmith
