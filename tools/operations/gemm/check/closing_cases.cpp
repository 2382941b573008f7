#include "tools/operations/gemm/check/closing_cases.hpp"

#include "tools/operations/gemm/check/random_cases.hpp"

namespace tilesmith {
namespace {

using Pairs = FeatureSpace::Pairs;

// Enough for a kernel to meet nearly every feature of a call.
constexpr int further_calls = 100;

// Calls of one kernel, and the pairs that they cross.
struct KernelCalls {
  std::vector<Case> cases;
  Pairs pairs = FeatureSpace::no_pairs();
  std::set<std::string> needs;

  void add(const Case& each, FeatureSpace& space) {
    FeatureSpace::cross(space.features_of(cases.emplace_back(each)), pairs);
  }
  void draw_more(const Case& like, FeatureSpace& space, const Target& target) {
    for (const Case& each : random_calls(like, target, further_calls)) add(each, space);
  }
};

std::vector<KernelCalls> by_kernel(const std::vector<Case>& cases, Group group, FeatureSpace& space) {
  std::map<std::string, KernelCalls> named;
  for (const Case& each : cases) {
    if (group_of(each) == group) named[each.kernel()].add(each, space);
  }
  std::vector<KernelCalls> kernels;
  kernels.reserve(named.size());
  for (auto& [name, kernel] : named) kernels.push_back(std::move(kernel));
  return kernels;
}

template <class Visit>
void each_of(const Pairs& pairs, const Visit& visit) {
  for (auto pair = pairs.find_first(); pair != Pairs::npos; pair = pairs.find_next(pair)) visit(pair);
}

// The kernels that a library needs for a case: its own, and the one that it falls back to.
std::set<std::string> needed_for(const Case& each, const Target& target) {
  return {each.kernel(),
          Case{each.place, each.problem, fallback_parameters(each.problem.type(), target)}.kernel()};
}

// A pair that few kernels cross counts for more, since the others come along anyway. A kernel counts for less
// by what it adds to those `needed` so far.
std::vector<KernelCalls> choose_kernels(std::vector<KernelCalls> candidates, Pairs left, FeatureSpace& space,
                                        std::set<std::string>& needed, const Target& target) {
  for (KernelCalls& kernel : candidates) kernel.needs = needed_for(kernel.cases.front(), target);
  std::vector<int> crossers(left.size());
  for (const KernelCalls& kernel : candidates)
    each_of(kernel.pairs, [&](std::size_t pair) { ++crossers[pair]; });
  const auto gain = [&](const KernelCalls& kernel) {
    double sum = 0;
    each_of(kernel.pairs & left, [&](std::size_t pair) { sum += 1.0 / crossers[pair]; });
    const auto is_new = [&](const std::string& name) { return !needed.contains(name); };
    return sum / static_cast<double>(1 + std::ranges::count_if(kernel.needs, is_new));
  };
  std::vector<KernelCalls> chosen;
  std::vector<double> gains(candidates.size());
  while (left.any()) {
    std::ranges::transform(candidates, gains.begin(), gain);
    KernelCalls& best = chosen.emplace_back(candidates[std::ranges::max_element(gains) - gains.begin()]);
    best.draw_more(Case(best.cases.front()), space, target);
    left -= best.pairs;
    needed.insert(best.needs.begin(), best.needs.end());
  }
  return chosen;
}

// Later choices may cross all that an early one was chosen for.
void drop_needless(std::vector<KernelCalls>& kernels, const Pairs& wanted) {
  for (auto kernel = kernels.begin(); kernel != kernels.end();) {
    Pairs own = kernel->pairs & wanted;
    for (const KernelCalls& other : kernels) {
      if (&other != &*kernel) own -= other.pairs;
    }
    kernel = own.any() ? kernel + 1 : kernels.erase(kernel);
  }
}

// The case without the tiles and k-blocks that add nothing: its features stay, as do two clusters each way,
// and enough k-blocks for each split to go round its stages.
Case trimmed_case(Case each, FeatureSpace& space, const Target& target) {
  const Tiling tiling = each.tiling();
  const Parameters& chosen = each.parameters;
  const int k_blocks = (tiling.stages + 1) * chosen.splits.value_or(1) * tiling.cluster_splits;
  const std::vector<int> features = space.features_of(each).ids;
  for (const auto& [size, step, steps] : {std::tuple{&Shape::k, tiling.depth, k_blocks},
                                          {&Shape::m, tiling.tile.m, tiling.cluster.m},
                                          {&Shape::n, tiling.tile.n, tiling.cluster.n}}) {
    for (Problem smaller = each.problem; (smaller.shape.*size -= step) > step * steps;) {
      const std::optional<Case> trial = legal_case(smaller, chosen, target);
      if (trial && trial->parameters == chosen && space.features_of(*trial).ids == features)
        each.problem = smaller;
    }
  }
  return each;
}

}  // namespace

std::vector<Case> closing_cases(const std::vector<Case>& pool, const std::vector<Case>& passed,
                                FeatureSpace& space, const std::map<Group, Pairs>& missing,
                                const Target& target) {
  std::set<std::string> needed;
  for (const Case& each : passed) needed.merge(needed_for(each, target));
  std::vector<Case> closing;
  for (const auto& [group, pairs] : missing) {
    std::vector<Case> calls;
    Pairs left = pairs;
    for (const KernelCalls& given : by_kernel(passed, group, space)) {
      if (left.none()) break;
      KernelCalls drawn;
      drawn.draw_more(given.cases.front(), space, target);
      left -= drawn.pairs;
      std::ranges::move(drawn.cases, std::back_inserter(calls));
    }
    std::vector<KernelCalls> kernels =
        choose_kernels(by_kernel(pool, group, space), left, space, needed, target);
    drop_needless(kernels, left);
    for (KernelCalls& kernel : kernels) std::ranges::move(kernel.cases, std::back_inserter(calls));

    std::map<Group, Pairs> crossed{{group, ~pairs}};
    for (const std::size_t i : cover_pairs(calls, space, crossed, [](const Case& /*each*/) { return true; }))
      closing.push_back(trimmed_case(calls[i], space, target));
  }
  std::ranges::stable_sort(closing, {}, &Case::kernel);
  return closing;
}

}  // namespace tilesmith
