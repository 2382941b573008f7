#include "tools/operations/gemm/check/coverage.hpp"

#include <fmt/core.h>

#include "tools/operations/gemm/check/closing_cases.hpp"
#include "tools/operations/gemm/check/random_cases.hpp"

namespace tilesmith {
namespace {

std::map<Group, FeatureSpace::Pairs> pairs_of(const std::vector<Case>& cases, FeatureSpace& space) {
  std::map<Group, FeatureSpace::Pairs> crossed;
  for (const Case& each : cases) {
    const FeatureSpace::Features features = space.features_of(each);
    if (!crossed.contains(features.group)) crossed[features.group] = FeatureSpace::no_pairs();
    FeatureSpace::cross(features, crossed[features.group]);
  }
  return crossed;
}

}  // namespace

Coverage measure_coverage(const std::vector<Case>& passed, const Target& target, bool with_closing) {
  const std::vector<Case> pool = random_cases(target, 1, 2000, 24);
  FeatureSpace space;
  const auto supported = pairs_of(pool, space);
  const auto crossed = pairs_of(passed, space);

  Coverage coverage;
  std::map<Group, FeatureSpace::Pairs> all_missing;
  for (const auto& [group, pairs] : supported) {
    const FeatureSpace::Pairs missing = crossed.contains(group) ? pairs - crossed.at(group) : pairs;
    if (missing.any()) all_missing[group] = missing;
    coverage.supported += pairs.count();
    coverage.missing += missing.count();
    const std::string prefix = fmt::format("{} {}: ", target.name, group.name());
    if (missing == pairs) {
      coverage.gaps.push_back(fmt::format("{}no case passed, so all {} pairs", prefix, pairs.count()));
      continue;
    }
    std::set<std::string> names;
    for (auto pair = missing.find_first(); pair != FeatureSpace::Pairs::npos;
         pair = missing.find_next(pair)) {
      names.insert(prefix + space.pair_name(pair));
    }
    coverage.gaps.insert(coverage.gaps.end(), names.begin(), names.end());
  }
  if (!with_closing) return coverage;
  for (const Case& each : closing_cases(pool, passed, space, all_missing, target))
    coverage.closing.emplace_back(settings_of(each.problem), settings_of(each.parameters));
  return coverage;
}

}  // namespace tilesmith
