#include "tools/harness/random_cases.hpp"

#include <random>

namespace tilesmith {
namespace {

template <class Owner>
using Samples = std::vector<std::vector<Setter<Owner>>>;

template <class Owner>
Samples<Owner> parsed_samples() {
  Samples<Owner> samples;
  for (const Key<Owner>& key : keys_of<Owner>()) {
    std::ranges::transform(key.samples, std::back_inserter(samples.emplace_back()), key.field.parse);
  }
  return samples;
}

template <class Owner>
Owner draw(std::mt19937_64& random) {
  static const Samples<Owner> samples = parsed_samples<Owner>();
  Owner owner;
  for (const auto& values : samples) values[random() % values.size()](owner);
  return owner;
}

std::optional<Case> draw_call(std::mt19937_64& random, const Problem& types, Parameters parameters,
                              const Target& target) {
  auto problem = draw<Problem>(random);
  problem.input = types.input;
  problem.output = types.output;
  problem.sparse = types.sparse;
  if (problem.sparse == Sparsity::none) problem.metadata_layout.reset();
  if (parameters.family == Family::wgmma) {
    // Only the transposes of dense operands are in the source.
    if (problem.sparse != Sparsity::a) problem.trans_a = types.trans_a;
    if (problem.sparse != Sparsity::b) problem.trans_b = types.trans_b;
  }
  const auto launch = draw<Parameters>(random);
  parameters.splits = launch.splits;
  parameters.band = launch.band;
  return legal_case(problem, parameters, target);
}

}  // namespace

std::vector<Case> random_cases(const Target& target, u64 seed, int kernels, int calls) {
  std::mt19937_64 random(seed);
  std::vector<Case> cases;
  for (int drawn = 0; drawn < kernels;) {
    const auto types = draw<Problem>(random);
    const auto parameters = draw<Parameters>(random);
    int made = 0;
    for (int misses = 0; made < calls && (made > 0 || misses < 8);) {
      const std::optional<Case> each = draw_call(random, types, parameters, target);
      if (each) cases.push_back(*each);
      ++(each ? made : misses);
    }
    if (made > 0) ++drawn;
  }
  return cases;
}

}  // namespace tilesmith
