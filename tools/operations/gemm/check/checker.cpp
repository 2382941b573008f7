#include "tools/operations/gemm/check/checker.hpp"

#include "tools/operations/gemm/check/budget.hpp"
#include "tools/operations/gemm/check/coverage.hpp"
#include "tools/operations/gemm/check/edges.hpp"
#include "tools/operations/gemm/check/shrink.hpp"
#include "tools/operations/gemm/reference/runner.hpp"

namespace tilesmith {
namespace {

class GemmCase final : public CaseOf<Case> {
 public:
  using CaseOf::CaseOf;

  bool has_product() const override { return value.problem.has_product(); }

  std::optional<int> splits() const override {
    if (value.rejected != nullptr || !value.parameters.splits) return std::nullopt;
    return value.division().splits;
  }

  double work() const override { return work_of(value.problem.shape); }

  CasePointer smaller(double most_work, const Target& target) const override {
    const std::optional<Case> found = smaller_case(value, most_work, target);
    return found ? std::make_shared<GemmCase>(*found) : nullptr;
  }

  CasePointer shrunk(const Fails& fails, const Target& target) const override {
    return std::make_shared<GemmCase>(shrink(
        value, [&](const Case& simpler) { return fails(GemmCase(simpler)); }, target));
  }
};

class GemmChecker final : public Checker {
 public:
  ExpandedGrid expand(Config& config, const Target& target,
                      std::optional<int> multiprocessors) const override {
    std::vector<Case> cases = expand_cases(config, target);
    // The kernels are those that generate would choose, but the device decides how they share K.
    for (Case& each : cases) each.multiprocessors = multiprocessors.value_or(each.multiprocessors);
    ExpandedGrid grid{.rejections = rejection_counts(cases)};
    grid.cases = gemm_cases(std::move(cases));
    for (const Block& block : config.blocks) grid.configs.insert(block.place.file);
    return grid;
  }

  Cases edge_cases(const Cases& cases, const Target& target) const override {
    return gemm_cases(tilesmith::edge_cases(values_of<Case>(cases), target));
  }

  std::unique_ptr<Runner> new_runner(Device& device, const Templates& templates,
                                     u64 guard_bytes) const override {
    return new_gemm_runner(device, templates, guard_bytes);
  }

  Sample sample(const Cases& cases, const SampleOptions& options) const override {
    return sample_of(values_of<Case>(cases), options);
  }

  Coverage coverage(const Cases& passed, const Target& target, bool with_closing) const override {
    return measure_coverage(values_of<Case>(passed), target, with_closing);
  }
};

}  // namespace

const Checker& gemm_checker() {
  static const GemmChecker checker;
  return checker;
}

Cases gemm_cases(std::vector<Case> cases) { return cases_of<GemmCase>(std::move(cases)); }

}  // namespace tilesmith
