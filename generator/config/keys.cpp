#include "generator/config/keys.hpp"

#include <fmt/format.h>

#include "support/text.hpp"

namespace tilesmith {
namespace {

bool is_essential(std::string_view key) {
  return key == "DataType" || key == "M" || key == "N" || key == "K";
}

template <class Owner>
std::string reference_table(std::string_view title) {
  std::string text = fmt::format("## {}\n\n| Key | Values | Default | Meaning |\n|---|---|---|---|\n", title);
  for (const Key<Owner>& key : keys_of<Owner>()) {
    const std::string fallback = is_essential(key.name) ? "required"
                                 : key.usual.empty()    ? key.field.text(Owner{})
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
    if (is_essential(key.name) || value != key.field.text(Owner{}))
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

template const Key<Problem>* find_key(std::string_view);
template const Key<Parameters>* find_key(std::string_view);
template Settings settings_of(const Problem&);
template Settings settings_of(const Parameters&);
template Problem from_settings(const Settings&);
template Parameters from_settings(const Settings&);

std::string describe(const Settings& settings) {
  std::string text;
  for (const auto& [name, value] : settings)
    text += fmt::format("{}{}={}", text.empty() ? "" : " ", name, value);
  return text;
}

std::string key_reference() {
  return "# Config keys\n\nThis is the output of `tilesmith keys`. Letter case does not matter in keys or "
         "values.\n\n" +
         reference_table<Problem>("Problem keys") + "\n" + reference_table<Parameters>("Parameters");
}

}  // namespace tilesmith
