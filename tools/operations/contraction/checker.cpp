#include "generator/families/indexed.hpp"
#include "runtime/contraction/contraction_run.hpp"
#include "tools/operations/contraction/cases.hpp"
#include "tools/operations/contraction/fixture.hpp"
#include "tools/operations/contraction/operation.hpp"
#include "tools/operations/gemm/check/budget.hpp"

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
        std::tie(own.whole.wanted_copies, own.whole.is_indexed) = std::tie(problem.copies, problem.indexed);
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

std::multimap<Problem, Case> cases_by_product(Block products, const Target& target, Notes& notes) {
  Config own;
  own.blocks = {std::move(products)};
  std::swap(own.notes, notes);
  std::multimap<Problem, Case> cases;
  for (const Case& each : expand_cases(own, target)) cases.emplace(each.problem, each);
  std::swap(own.notes, notes);
  return cases;
}

// A contraction takes a plain route with the candidates that have no indexed kernel.
std::vector<ContractionCase> cases_of(const ContractionBlock& block, const Target& target, Notes& notes) {
  std::vector<ContractionProblem> problems;
  Block products = block.products;
  products.problems.clear();
  const auto add = [&](const ContractionProblem& problem, const Problem& product) {
    problems.push_back(problem);
    products.problems.push_back(product);
  };
  std::map<ProblemType, std::ptrdiff_t> legal_counts;
  for (std::size_t i = 0; i < block.problems.size(); ++i) {
    const ContractionProblem problem = on_target(block.problems[i], target);
    const Problem product =
        problem == block.problems[i] ? block.products.problems[i] : problem.products().front();
    const auto [legal, is_new] = legal_counts.try_emplace(product.type(), std::ssize(products.candidates));
    if (is_new && product.indexed) {
      legal->second = std::ranges::count_if(products.candidates, [&](const Parameters& candidate) {
        return legal_case(product, candidate, target).has_value();
      });
    }
    if (legal->second > 0) add(problem, product);
    if (legal->second == std::ssize(products.candidates)) continue;
    const ContractionProblem plain = problem.on_plain_routes();
    add(plain, plain.products().front());
  }

  const std::multimap<Problem, Case> by_product = cases_by_product(products, target, notes);
  std::vector<ContractionCase> cases;
  for (std::size_t i = 0; i < problems.size(); ++i) {
    const auto [first, end] = by_product.equal_range(products.problems[i]);
    for (const auto& [product, each] : std::ranges::subrange(first, end)) {
      if (!product.indexed || each.rejected == nullptr) cases.emplace_back(problems[i], each);
    }
  }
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
      for (const ContractionCase& each : cases_of(block, target, config.notes)) {
        if (!seen.insert(each.description()).second) continue;
        grid.cases.push_back(std::make_shared<ContractionCase>(each));
        if (each.product.rejected != nullptr) rejected.push_back(each.product);
      }
    }
    grid.rejections = rejection_counts(rejected);
    return grid;
  }

  Cases edge_cases(const Cases& cases, const Target& target) const override {
    return contraction_edges(cases, target);
  }

  Sample sample(const Cases& cases, const SampleOptions& options) const override {
    std::vector<Case> products;
    for (const CasePointer& each : cases)
      products.push_back(dynamic_cast<const ContractionCase&>(*each).as_one_product());
    return sample_of(products, options);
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
