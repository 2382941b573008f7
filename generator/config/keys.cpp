#include "generator/config/keys.hpp"

#include <fmt/format.h>

#include "generator/config/contraction_keys.hpp"
#include "generator/config/csr_problem.hpp"
#include "generator/config/routine_problem.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

template <class Owner>
bool is_essential(std::string_view key) {
  if constexpr (std::is_same_v<Owner, RoutineProblem>)
    return key == "Routine" || key == "DataType" || key == "N";
  return key == "Einsum" || key == "Operation" || key == "DataType" || key == "M" || key == "N" || key == "K";
}

template <class Owner>
std::string reference_table(std::string_view title) {
  std::string text = fmt::format("## {}\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n", title);
  for (const Key<Owner>& key : keys_of<Owner>()) {
    const std::string fallback = is_essential<Owner>(key.name) ? "required"
                                 : key.usual.empty()           ? key.field.text(Owner{})
                                                               : key.usual;
    const std::string search =
        key.search.empty() ? "" : fmt::format(". Searched: {}", fmt::join(key.search, ", "));
    const std::string refine =
        key.refine.empty() ? "" : fmt::format(". Tried on the fastest: {}", fmt::join(key.refine, ", "));
    text += fmt::format("| `{}` | {} | {} | {}{} |\n", key.name, key.field.legal, fallback, key.meaning,
                        search + refine);
  }
  return text;
}

}  // namespace

template <class Owner>
const Key<Owner>* find_key(std::string_view name) {
  for (const Key<Owner>& key : keys_of<Owner>()) {
    if (same_word(key.name, name)) return &key;
  }
  return nullptr;
}

template <class Owner>
Settings settings_of(const Owner& owner) {
  Settings settings;
  for (const Key<Owner>& key : keys_of<Owner>()) {
    std::string value = key.field.text(owner);
    if (is_essential<Owner>(key.name) || value != key.field.text(Owner{}))
      settings.emplace_back(key.name, std::move(value));
  }
  return settings;
}

template <class Owner>
Owner from_settings(const Settings& settings) {
  Owner owner;
  for (const auto& [name, value] : settings) {
    const Key<Owner>* key = find_key<Owner>(name);
    if (key == nullptr) throw BadValue("unknown key " + quote(name));
    key->field.parse(value)(owner);
  }
  return owner;
}

#define TSM_INSTANTIATE(Owner)                                  \
  template const Key<Owner>* find_key<Owner>(std::string_view); \
  template Settings settings_of<Owner>(const Owner&);           \
  template Owner from_settings<Owner>(const Settings&)
TSM_INSTANTIATE(Problem);
TSM_INSTANTIATE(Parameters);
TSM_INSTANTIATE(RoutineProblem);
TSM_INSTANTIATE(ContractionProblem);
TSM_INSTANTIATE(CsrProblem);
TSM_INSTANTIATE(CsrParameters);

std::string describe(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::string key_reference() {
  return "# Config keys\n\nThis is the output of `tilesmith keys`. Letter case does not matter in keys or "
         "values.\n\n" +
         reference_table<Problem>("Problem keys") + "\n" + reference_table<Parameters>("Parameters") + "\n" +
         reference_table<RoutineProblem>("Level-3 keys") + "\n" +
         reference_table<ContractionProblem>("Contraction keys") + "\n" +
         reference_table<CsrProblem>("CSR problem keys") + "\n" +
         reference_table<CsrParameters>("CSR parameters");
}

}  // namespace tilesmith
