#include "tools/interface/checker.hpp"

#include "runtime/level3/routine_run.hpp"
#include "support/files.hpp"
#include "tools/operations/level3/fixture.hpp"
#include "tools/operations/level3/operation.hpp"

namespace tilesmith {
namespace {

class RoutineCase final : public AnyCase {
 public:
  RoutineCase(Place place, const RoutineProblem& problem) : value(problem), place_(std::move(place)) {}

  const Place& place() const override { return place_; }
  const Rule* rejected() const override { return nullptr; }
  std::string description() const override { return describe(problem()); }
  std::string id() const override { return digest(description()).substr(0, 12); }
  std::string kernel() const override { return "level3_" + name_of(value.input); }
  std::string family() const override { return "level3"; }
  Settings problem() const override { return settings_of(value); }
  Settings parameters() const override { return {}; }

  double work() const override {
    const RoutineRequest request = value.request();
    return Shape{request.c.inner, request.c.outer, request.a.columns(), request.c.batch}.multiply_adds();
  }

  void add_kernels(LibraryPlan& plan) const override {
    plan.add_fallbacks({.a = value.input, .output = value.output.value_or(value.input)}, false);
    for (const Problem& product : value.products()) {
      for (const Case& each : default_cases(product, plan.target())) plan.add_solution(each);
    }
  }

  RoutineProblem value;

 private:
  Place place_;
};

class RoutineRunner final : public Runner {
 public:
  RoutineRunner(Device& device, const Templates& templates, u64 guard_bytes)
      : oracle_(device, templates), guard_bytes_(guard_bytes) {}

  Outcome run(const Job& job, const std::shared_ptr<Library>& library) override {
    const auto problem = from_settings<RoutineProblem>(job.problem);
    for (const auto values : {RoutineFixture::Values::exact, RoutineFixture::Values::random}) {
      RoutineFixture fixture(oracle_, problem, values, job.seed, guard_bytes_);
      tsm_level3_args args = fixture.arguments();
      const u64 wanted = routine_workspace_size(only(*library), RoutineCall(&args));
      const Buffer workspace(oracle_.device(),
                             std::min<u64>(wanted, problem.workspace_bytes.value_or(largest_size)),
                             guard_bytes_);
      std::tie(args.workspace, args.workspace_size) = std::pair(workspace.data(), workspace.bytes());
      fixture.reset();
      PlannedRoutine(only(*library), RoutineCall(&args)).enqueue(nullptr);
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

// Sides around a slab, each kind of sweep and a step; nothing to multiply; and memory that TMA cannot read.
std::vector<RoutineProblem> edges_of(RoutineProblem base) {
  i64& side = writes_triangle(base.routine) || base.is_right ? base.shape.n : base.shape.m;
  i64& other = writes_triangle(base.routine) ? base.shape.k : base.is_right ? base.shape.m : base.shape.n;
  base.shape.batch = std::clamp<i64>(base.shape.batch, 1, 2);
  std::vector<RoutineProblem> edges;
  other = 10;
  for (const i64 size : {0, 1, 7, 32, 33, 128, 129, 256, 257, 130}) {
    side = size;
    edges.push_back(base);
  }
  for (const i64 size : {0, 1, 33}) {
    other = size;
    edges.push_back(base);
  }
  edges.emplace_back(base).shape.batch = 0;
  edges.emplace_back(base).offset = 1;
  edges.emplace_back(base).ld_padding = 1;
  base.alpha = base.alpha_imag = 0;
  edges.push_back(base);
  return edges;
}

class RoutineChecker final : public Checker {
 public:
  ExpandedGrid expand(Config& config, const Target& /*target*/,
                      std::optional<int> /*multiprocessors*/) const override {
    ExpandedGrid grid;
    std::set<RoutineProblem> seen;
    for (const RoutineBlock& block : config.routine_blocks) {
      grid.configs.insert(block.place.file);
      for (const RoutineProblem& problem : block.problems) {
        if (seen.insert(problem).second)
          grid.cases.push_back(std::make_shared<RoutineCase>(block.place, problem));
      }
    }
    return grid;
  }

  Cases edge_cases(const Cases& cases, const Target& /*target*/) const override {
    Cases edges;
    std::set<std::tuple<Routine, DataType, bool, bool, Transposition>> seen;
    for (const CasePointer& each : cases) {
      const RoutineProblem& problem = dynamic_cast<const RoutineCase&>(*each).value;
      if (!seen.emplace(problem.routine, problem.input, problem.is_right, problem.is_upper, problem.trans_a)
               .second)
        continue;
      for (const RoutineProblem& edge : edges_of(problem))
        edges.push_back(std::make_shared<RoutineCase>(each->place(), edge));
    }
    return edges;
  }

  std::unique_ptr<Runner> new_runner(Device& device, const Templates& templates,
                                     u64 guard_bytes) const override {
    return std::make_unique<RoutineRunner>(device, templates, guard_bytes);
  }
};

}  // namespace

const Checker& routine_checker() {
  static const RoutineChecker checker;
  return checker;
}

}  // namespace tilesmith
