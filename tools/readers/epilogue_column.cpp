#include "tools/readers/epilogue_column.hpp"

#include <fmt/format.h>

#include "generator/config/diagnostics.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

const std::vector<NamedEpilogue> epilogues_without_activation{
    {.name = "bias", .bias = VectorUse::along_m},
    {.name = "accumulate", .accumulates = true},
    {.name = "accumulate_f32", .accumulates = true, .output = DataType::f32},
    {.name = "row_scales", .scales = ScaleUse::vector},
    {.name = "tensor_scales", .scales = ScaleUse::scalar}};

std::string legal_epilogues() {
  std::vector<std::string_view> others{"none"};
  for (const NamedEpilogue& epilogue : epilogues_without_activation) others.emplace_back(epilogue.name);
  std::vector<std::string_view> activations;
  for (const ActivationRow& row : activation_rows) {
    if (row.activation != tsm::Activation::none) activations.push_back(row.name);
  }
  return fmt::format("{}, ACTIVATION or bias_ACTIVATION, where ACTIVATION is one of {}",
                     fmt::join(others, ", "), fmt::join(activations, ", "));
}

}  // namespace

void NamedEpilogue::apply_to(Problem& problem) const {
  // A key stays at its default where that means the same, so that the call merges with its twin in a log.
  if (output && *output != problem.type().output) problem.output = output;
  problem.bias = bias;
  if (bias != VectorUse::none && problem.bias_vector().type != problem.type().output)
    problem.bias_type = problem.type().output;
  problem.beta = accumulates ? 1 : 0;
  problem.c_equals_d = accumulates;
  problem.scale_ab = scales;
  problem.activation = activation;
  // Only clamp has no defaults, and with equal bounds any product would pass its check.
  const ActivationRow& row = row_of(activation);
  if (row.parameters > 0) problem.p0 = row.defaults[0].value_or(0);
  if (row.parameters > 1) problem.p1 = row.defaults[1].value_or(6);
}

NamedEpilogue parse_epilogue(std::string_view text) {
  if (text.empty() || same_word(text, "none")) return {};
  for (const NamedEpilogue& epilogue : epilogues_without_activation) {
    if (same_word(text, epilogue.name)) return epilogue;
  }
  constexpr std::string_view prefix = "bias_";
  const bool has_bias = same_word(text.substr(0, prefix.size()), prefix);
  const std::string_view word = text.substr(has_bias ? prefix.size() : 0);
  for (const ActivationRow& row : activation_rows) {
    if (row.activation != tsm::Activation::none &&
        (same_word(word, row.name) || same_word(word, row.spelling)))
      return {.name = fmt::format("{}{}", has_bias ? prefix : "", row.name),
              .bias = has_bias ? VectorUse::along_m : VectorUse::none,
              .activation = row.activation};
  }
  throw BadValue(fmt::format("{} is not one of its values ({})", quote(text), legal_epilogues()));
}

}  // namespace tilesmith
