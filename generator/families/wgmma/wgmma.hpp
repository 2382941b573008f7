#pragma once

#include "generator/families/family.hpp"

namespace tilesmith {

// The families whose producers prepare the stages differ from this one in a few rules.
class WgmmaFamily : public KernelFamily {
 public:
  virtual ~WgmmaFamily() = default;

  bool takes(const ProblemType& type, const Target& target) const override;
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override;
  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override;
  bool interleaves_halves(const ProblemType& type, const Parameters& wanted) const override;
  bool quantises_d(const ProblemType& type, const Parameters& chosen) const override;
  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override;
  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override;
};

}  // namespace tilesmith
