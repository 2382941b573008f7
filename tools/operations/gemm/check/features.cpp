#include "tools/operations/gemm/check/features.hpp"

#include <queue>

namespace tilesmith {

std::string Group::name() const {
  return name_of(family) + ", " + std::string(is_quantised ? "quantised" : formats.sparsity().label);
}

FeatureSpace::Features FeatureSpace::features_of(const Case& each) {
  Features features{group_of(each), {}};
  if (!each.problem.has_product()) return features;
  const ParametersInEffect in_effect = each.in_effect();
  const auto add = [&](const auto& keys) {
    for (const auto& key : keys) {
      const std::string name = key.feature ? key.feature(each.problem, in_effect) : "";
      if (name.empty()) continue;
      const auto [entry, is_new] = ids_.emplace(name, names_.size());
      if (is_new) names_.push_back(name);
      if (names_.size() > most_features) throw std::logic_error("raise FeatureSpace::most_features");
      features.ids.push_back(entry->second);
    }
  };
  add(parameter_keys());
  add(problem_keys());
  return features;
}

template <class Visit>
void FeatureSpace::each_pair(const Features& features, const Visit& visit) {
  for (auto first = features.ids.begin(); first != features.ids.end(); ++first) {
    for (auto second = first + 1; second != features.ids.end(); ++second)
      visit(*first * most_features + *second);
  }
}

int FeatureSpace::count_new(const Features& features, const Pairs& crossed) {
  int count = 0;
  each_pair(features, [&](std::size_t pair) { count += crossed[pair] ? 0 : 1; });
  return count;
}

void FeatureSpace::cross(const Features& features, Pairs& crossed) {
  each_pair(features, [&](std::size_t pair) { crossed.set(pair); });
}

std::string FeatureSpace::pair_name(std::size_t pair) const {
  return names_[pair / most_features] + " with " + names_[pair % most_features];
}

std::vector<std::size_t> cover_pairs(const std::vector<Case>& cases, FeatureSpace& space,
                                     std::map<Group, FeatureSpace::Pairs>& crossed,
                                     const std::function<bool(const Case&)>& affordable) {
  constexpr int reuse_bonus = 3;
  std::vector<FeatureSpace::Features> features;
  std::vector<std::string> kernels;
  std::multimap<std::string, std::size_t> cases_of_kernel;
  for (const Case& each : cases) {
    cases_of_kernel.emplace(kernels.emplace_back(each.kernel()), features.size());
    crossed.try_emplace(features.emplace_back(space.features_of(each)).group, FeatureSpace::no_pairs());
  }
  std::set<std::string> built;
  const auto gain = [&](std::size_t i) {
    return FeatureSpace::count_new(features[i], crossed[features[i].group]) *
           (built.contains(kernels[i]) ? reuse_bonus : 1);
  };

  // Gains only fall, but for the bonus, so one that is still right at the top of the queue is the best.
  std::priority_queue<std::pair<int, std::size_t>> queue;
  for (std::size_t i = 0; i < cases.size(); ++i) queue.emplace(gain(i), i);
  std::vector<std::size_t> chosen;
  while (!queue.empty()) {
    const auto [promised, i] = queue.top();
    queue.pop();
    const int now = gain(i);
    if (now < promised && now > 0) queue.emplace(now, i);
    if (now < promised || now == 0 || !affordable(cases[i])) continue;
    chosen.push_back(i);
    FeatureSpace::cross(features[i], crossed[features[i].group]);
    if (!built.insert(kernels[i]).second) continue;
    const auto [first, last] = cases_of_kernel.equal_range(kernels[i]);
    std::for_each(first, last, [&](const auto& entry) { queue.emplace(gain(entry.second), entry.second); });
  }
  return chosen;
}

}  // namespace tilesmith
