#include "generator/config/config.hpp"

#include <fmt/format.h>

#include "support/files.hpp"
#include "support/text.hpp"

namespace tilesmith {
namespace {

std::string flow_mapping(const Settings& settings) {
  std::vector<std::string> entries;
  // These have commas, and no quotes.
  for (const auto& [name, value] : settings)
    entries.push_back(
        fmt::format("{0}: {2}{1}{2}", name, value, name == "Epilogue" || name == "Einsum" ? "'" : ""));
  return fmt::format("{{{}}}", fmt::join(entries, ", "));
}

}  // namespace

bool Config::reserve_cases(const Place& place, double count) {
  cases_ += count;
  if (cases_ > most_cases) {
    throw InputError(
        place, fmt::format("the grid reaches {:.0f} cases, over the limit of {:.0f}", cases_, most_cases));
  }
  return !only_counts;
}

bool Config::reserve_amd_cases(double count) {
  if (amd_cases_ + count > most_cases) return false;
  amd_cases_ += count;
  return true;
}

bool has_config_extension(const fs::path& path) {
  return same_word(path.extension().string(), ".yaml") || same_word(path.extension().string(), ".yml");
}

std::string write_config(const std::vector<CaseSettings>& cases, std::string_view comment) {
  std::string text;
  for (const std::string& line : split(comment, "\r\n")) text += "# " + line + "\n";
  text += "Problems:\n";
  for (const auto& [problem, parameters] : cases) {
    text +=
        fmt::format("  - Sizes: [{}]\n    Parameters: {}\n", flow_mapping(problem), flow_mapping(parameters));
  }
  return text;
}

}  // namespace tilesmith
