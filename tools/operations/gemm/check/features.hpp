// The features of cases, and the pairs of them that a set of cases crosses.
#pragma once

#include <boost/dynamic_bitset.hpp>

#include "generator/families/cases.hpp"

namespace tilesmith {

// Pairs are counted apart for each family and kind of sparsity, since those share no main loop.
struct Group {
  Family family;
  OperandFormats formats;
  bool is_quantised;

  std::string name() const;
  auto operator<=>(const Group&) const = default;
};

inline Group group_of(const Case& each) {
  return {each.parameters.family.value(), each.problem.formats, each.problem.is_quantised()};
}

class FeatureSpace {
 public:
  using Pairs = boost::dynamic_bitset<>;

  struct Features {
    Group group;
    std::vector<int> ids;
  };

  // A case with nothing to multiply never runs its kernel, and so has no features.
  Features features_of(const Case& each);

  static Pairs no_pairs() { return Pairs(most_features * most_features); }
  static int count_new(const Features& features, const Pairs& crossed);
  static void cross(const Features& features, Pairs& crossed);

  // "GSU > 1 with batch > 1"
  std::string pair_name(std::size_t pair) const;

 private:
  static constexpr std::size_t most_features = 256;

  template <class Visit>
  static void each_pair(const Features& features, const Visit& visit);

  std::map<std::string, int> ids_;
  std::vector<std::string> names_;
};

// Chooses cases, in the order chosen, until no other would cross a new pair or `affordable` refuses. It
// prefers cases whose kernel is chosen already, since kernels cost the most. `crossed` is updated.
std::vector<std::size_t> cover_pairs(const std::vector<Case>& cases, FeatureSpace& space,
                                     std::map<Group, FeatureSpace::Pairs>& crossed,
                                     const std::function<bool(const Case&)>& affordable);

}  // namespace tilesmith
