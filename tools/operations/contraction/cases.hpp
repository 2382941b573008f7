#pragma once

#include "support/files.hpp"
#include "tools/interface/checker.hpp"

namespace tilesmith {

// A contraction, with the parameters of its products.
class ContractionCase final : public AnyCase {
 public:
  ContractionCase(ContractionProblem problem, Case first_product)
      : value(std::move(problem)), product(std::move(first_product)) {}

  const Place& place() const override { return product.place; }
  const Rule* rejected() const override { return product.rejected; }
  std::string description() const override;
  std::string id() const override { return digest(description()).substr(0, 12); }
  std::string kernel() const override { return product.kernel(); }
  std::string family() const override { return "contraction"; }
  Settings problem() const override { return settings_of(value); }
  Settings parameters() const override { return settings_of(product.parameters); }
  bool has_product() const override { return product.problem.has_product(); }
  double work() const override;
  void add_kernels(LibraryPlan& plan) const override;
  CasePointer smaller(double most_work, const Target& target) const override;
  CasePointer shrunk(const Fails& fails, const Target& target) const override;

  // All its launches as the batches of one product, for estimates.
  Case as_one_product() const;

  ContractionProblem value;
  Case product;
};

// Each index at 0, at 1 and at an odd extent; every way of copying; and memory that TMA cannot read.
Cases contraction_edges(const Cases& cases, const Target& target);

// Of the pairs of features, on any kernel.
Coverage contraction_coverage(const Cases& passed, const Target& target, bool with_closing);

}  // namespace tilesmith
