// Each config key is declared once, in problem_keys.cpp, parameter_keys.cpp, amd_keys.cpp,
// routine_problem.cpp, contraction_keys.cpp or csr_problem.cpp. Parsing, help, docs, kernel names, saved
// cases, tuning's search and the coverage report all follow from these tables.
#pragma once

#include <functional>
#include <vector>

#include "generator/config/diagnostics.hpp"
#include "generator/config/parameters.hpp"
#include "generator/config/problem.hpp"

namespace tilesmith {

template <class Owner>
using Setter = std::function<void(Owner&)>;

// A key's values as text.
template <class Owner>
struct Field {
  std::string legal;
  std::function<Setter<Owner>(std::string_view)> parse;  // throws BadValue or UnsupportedValue
  std::function<std::string(const Owner&)> text;
  bool is_pair = false;  // [2, 1] is one value, and not two
};

// Names the class of a case's value, such as "batch > 1"; empty when the key plays no part in the case.
using Feature = std::function<std::string(const Problem&, const ParametersInEffect&)>;

template <class Owner>
struct Key {
  std::string name;
  std::string meaning;
  Field<Owner> field;
  std::vector<std::string> samples;      // values that reach each of its features
  Feature feature;                       // null if other keys' features describe its effect
  std::string tag = {};                  // in kernel names; launch arguments have none
  std::vector<std::string> search = {};  // tried when the config leaves the key out
  std::vector<std::string> refine = {};  // likewise, but only on the fastest few candidates
  std::string usual =
      {};  // if there is one, only tuning tries another; a whole set of parameters leaves it out
};

const std::vector<Key<Problem>>& problem_keys();
const std::vector<Key<Parameters>>& parameter_keys();
const std::vector<Key<Parameters>>& amd_keys();  // those of them that only AMD's kernels have

template <class Owner>
const std::vector<Key<Owner>>& keys_of();
template <>
inline const std::vector<Key<Problem>>& keys_of<Problem>() {
  return problem_keys();
}
template <>
inline const std::vector<Key<Parameters>>& keys_of<Parameters>() {
  return parameter_keys();
}

// Key names and values, in the table's order.
using Settings = std::vector<std::pair<std::string, std::string>>;

// Null if there is none. Letter case does not matter.
template <class Owner>
const Key<Owner>* find_key(std::string_view name);

// The keys that differ from their defaults; a problem's types and sizes always.
template <class Owner>
Settings settings_of(const Owner& owner);

template <class Owner>
Owner from_settings(const Settings& settings);

// "Key=value Key=value"
std::string describe(const Settings& settings);

// All tables in Markdown, for `tilesmith keys` and the docs.
std::string key_reference();

}  // namespace tilesmith
