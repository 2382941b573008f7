#include "runtime/contraction/contraction_run.hpp"
#include "tools/operations/contraction/cases.hpp"
#include "tools/operations/contraction/fixture.hpp"
#include "tools/operations/contraction/operation.hpp"

namespace tilesmith {
namespace {

class ContractionRunner final : public Runner {
 public:
  ContractionRunner(Device& device, const Templates& templates, u64 guard_bytes)
      : oracle_(device, templates), guard_bytes_(guard_bytes) {}

  Outcome run(const Job& job, const std::shared_ptr<Library>& library) override {
    const auto problem = from_settings<ContractionProblem>(job.problem);
    const auto parameters = from_settings<Parameters>(job.candidates.front());
    const Solution forced = parameters.solution(
        library->find(kernel_name(problem.products().front().type(), parameters)).value());
    for (const bool is_exact : {true, false}) {
      ContractionFixture fixture(oracle_, problem, is_exact, job.seed, guard_bytes_);
      tsm_contraction_args args = fixture.arguments();
      const auto call = [&] {
        ContractionCall own(&args);
        own.whole.wanted_copies = problem.copies;
        return own;
      };
      const u64 wanted = contraction_workspace_size(only(*library), call(), forced);
      const Buffer workspace(oracle_.device(), problem.workspace_bytes.value_or(wanted), guard_bytes_);
      std::tie(args.workspace, args.workspace_size) = std::pair(workspace.data(), workspace.bytes());
      PlannedContraction(only(*library), call(), forced).enqueue(nullptr);
      if (const auto complaint = fixture.verify()) return {Status::failed, *complaint};
      if (oracle_.damage_around(workspace) != 0)
        return {Status::failed, "out-of-bounds write: the workspace's guard zones changed"};
    }
    return {Status::passed};
  }

 private:
  Oracle oracle_;
  u64 guard_bytes_;
};

// The cases of each of a block's first products.
std::multimap<Problem, Case> cases_by_product(const Block& products, const Target& target, Notes& notes) {
  Config own;
  own.blocks = {products};
  std::swap(own.notes, notes);
  std::multimap<Problem, Case> cases;
  for (const Case& each : expand_cases(own, target)) cases.emplace(each.problem, each);
  std::swap(own.notes, notes);
  return cases;
}

class ContractionChecker final : public Checker {
 public:
  ExpandedGrid expand(Config& config, const Target& target,
                      std::optional<int> /*multiprocessors*/) const override {
    ExpandedGrid grid;
    std::set<std::string> seen;
    std::vector<Case> rejected;
    for (const ContractionBlock& block : config.contraction_blocks) {
      grid.configs.insert(block.products.place.file);
      const std::multimap<Problem, Case> products = cases_by_product(block.products, target, config.notes);
      for (std::size_t i = 0; i < block.problems.size(); ++i) {
        const auto [first, end] = products.equal_range(block.products.problems[i]);
        for (const auto& [problem, product] : std::ranges::subrange(first, end)) {
          const auto each = std::make_shared<ContractionCase>(block.problems[i], product);
          if (!seen.insert(each->description()).second) continue;
          grid.cases.push_back(each);
          if (product.rejected != nullptr) rejected.push_back(product);
        }
      }
    }
    grid.rejections = rejection_counts(rejected);
    return grid;
  }

  Cases edge_cases(const Cases& cases, const Target& target) const override {
    return contraction_edges(cases, target);
  }

  Coverage coverage(const Cases& passed, const Target& target, bool with_closing) const override {
    return contraction_coverage(passed, target, with_closing);
  }

  std::unique_ptr<Runner> new_runner(Device& device, const Templates& templates,
                                     u64 guard_bytes) const override {
    return std::make_unique<ContractionRunner>(device, templates, guard_bytes);
  }
};

}  // namespace

const Checker& contraction_checker() {
  static const ContractionChecker checker;
  return checker;
}

}  // namespace tilesmith
