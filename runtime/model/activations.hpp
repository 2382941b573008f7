// What the host knows of each activation, from the rows of tsm/activation_types.h.
#pragma once

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>
#include <utility>

#include "tsm/arguments.h"

namespace tilesmith {

struct ActivationRow {
  tsm::Activation activation;
  bool reads_e = false;
  std::string_view name;      // in Python
  std::string_view spelling;  // in configs and logs, as Tensile has it
  std::string_view formula;   // of x, e, p0 and p1, in the operations of tsm/expression_arguments.h
  int parameters = 0;
  std::array<std::optional<double>, 2> defaults = {};  // in Python, where one without must be given
  bool is_exact = false;                               // on integers
};

#define TSM_ROW(id, code, is_input, ...) \
  ActivationRow{.activation = tsm::Activation::id, .reads_e = (is_input), .name = #id, __VA_ARGS__},
inline constexpr std::array activation_rows{TSM_ACTIVATIONS(TSM_ROW)};
#undef TSM_ROW

constexpr const ActivationRow& row_of(tsm::Activation activation) {
  return activation_rows[static_cast<int>(activation)];
}
static_assert(std::ranges::all_of(activation_rows,
                                  [](const auto& row) { return &row_of(row.activation) == &row; }));

constexpr auto names(tsm::Activation /*tag*/) {
  std::array<std::pair<tsm::Activation, std::string_view>, activation_rows.size()> all;
  std::ranges::transform(activation_rows, all.begin(),
                         [](const ActivationRow& row) { return std::pair(row.activation, row.spelling); });
  return all;
}

}  // namespace tilesmith
