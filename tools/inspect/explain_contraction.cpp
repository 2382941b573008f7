#include "tools/inspect/explain_contraction.hpp"

#include <fmt/core.h>

#include "runtime/model/contraction/steps.hpp"
#include "support/text.hpp"

namespace tilesmith {

std::optional<ContractionProblem> contraction_in_words(const std::vector<std::string>& words) {
  const auto name_in = [](const std::string& word) { return word.substr(0, word.find('=')); };
  const auto is_given = [&](const char* key) {
    return std::ranges::any_of(words, [&](const std::string& word) { return same_word(name_in(word), key); });
  };
  if (!is_given("Einsum")) return std::nullopt;
  if (!is_given("DataType")) throw std::invalid_argument("DataType=... is missing");
  ContractionProblem problem;
  try {
    for (const std::string& word : words) {
      const std::string name = name_in(word);
      const Key<ContractionProblem>* const key = find_key<ContractionProblem>(name);
      if (name == word || (key == nullptr && !is_index_name(name)))
        throw BadValue(quote(word) + " is not KEY=VALUE with a key of a contraction");
      (key != nullptr ? *key : extent_key(name[0])).field.parse(word.substr(name.size() + 1))(problem);
    }
    problem.settle();
  } catch (const BadValue& error) {
    throw std::invalid_argument(error.what());
  } catch (const UnsupportedValue& error) {
    throw std::invalid_argument(fmt::format("{} is not yet supported", error.what()));
  }
  return problem;
}

void explain_steps(const ContractionProblem& problem) {
  fmt::print("{}\n", describe(settings_of(problem)));
  std::array<double, contraction::roles> copied{};
  int products = 0;
  for (const contraction::Step& step : problem.steps()) {
    const auto* const copy = std::get_if<contraction::CopyStep>(&step);
    products += copy == nullptr ? 1 : 0;
    if (copy == nullptr) continue;
    double bytes = copy->copy.element_bytes;
    for (const contraction::Copy::Axis& axis : copy->copy.axes) bytes *= static_cast<double>(axis.extent);
    copied[copy->role] += bytes;
  }
  for (int role = 0; role < contraction::roles; ++role) {
    if (copied[role] != 0) fmt::print("copies {:.0f} bytes of {}\n", copied[role], "ABCD"[role]);
  }
  fmt::print("takes {}, of which the first is:\n", counted(products, "product"));
}

}  // namespace tilesmith
