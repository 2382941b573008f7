#include "tools/operations/gemm/reference/runner.hpp"

#include <fmt/format.h>

#include "generator/families/cases.hpp"
#include "runtime/gemm/gemm.hpp"
#include "runtime/gemm/grouped_gemm.hpp"
#include "tools/harness/timing.hpp"
#include "tools/operations/gemm/reference/fixture.hpp"
#include "tools/operations/gemm/reference/rotation.hpp"

namespace tilesmith {
namespace {

constexpr double trial_microseconds = 1000;
constexpr double rough_margin = 1.5;  // for one round's start-up, and a clock that has moved
constexpr int race_rounds = 9;
constexpr int race_settling_rounds = 2;

// The products of one call: the problem itself, between two smaller ones if it is grouped.
class GroupFixtures {
 public:
  GroupFixtures(Oracle& oracle, Library& library, const Problem& whole, u64 seed, Inputs inputs,
                u64 guard_bytes) {
    const auto add = [&](const Problem& problem) {
      fixtures_.emplace_back(oracle, library, problem, inputs, seed + fixtures_.size(), guard_bytes);
    };
    if (whole.grouped) add(smaller(whole, 2));
    add(whole);
    if (whole.grouped) add(smaller(whole, 5));
  }

  Fixture& own() { return fixtures_[fixtures_.size() / 2]; }
  std::deque<Fixture>& all() { return fixtures_; }

 private:
  // Its leading dimensions and strides stay, and with them its alignment.
  static Problem smaller(const Problem& whole, i64 part) {
    Problem problem = whole;
    for (const auto& [storage, matrix] :
         {std::pair{&problem.a, whole.matrix_a()}, {&problem.b, whole.matrix_b()}}) {
      storage->ld = matrix.ld;
      storage->stride = matrix.stride;
    }
    problem.shape.m = ceil_div(whole.shape.m, part);
    if (whole.expression().gating() != tsm::Gating::none) problem.shape.m += problem.shape.m % 2;
    problem.shape.n -= whole.shape.n / part;
    problem.shape.k -= whole.shape.k / part / 8 * 8;
    return problem;
  }

  std::deque<Fixture> fixtures_;
};

class GemmRunner final : public Runner {
 public:
  GemmRunner(Device& device, const Templates& templates, u64 guard_bytes)
      : device_(device), oracle_(device, templates), guard_bytes_(guard_bytes) {
    // Not at its first use, where a failure to compile it would be blamed on a candidate.
    if (auto* const gpu = dynamic_cast<Gpu*>(&device)) spacer_.emplace(*gpu);
  }

  Outcome run(const Job& job, const std::shared_ptr<Library>& library) override {
    library_ = library;
    const auto problem = from_settings<Problem>(job.problem);
    std::vector<Solution> solutions;
    for (const Settings& candidate : job.candidates) {
      const auto parameters = from_settings<Parameters>(candidate);
      solutions.push_back(
          parameters.solution(library->find(kernel_name(problem.type(), parameters)).value()));
    }
    prepare(problem, job.seed);
    const Buffer workspace(device_, workspace_bytes(solutions), guard_bytes_);
    if (job.purpose == Purpose::race)
      return {.status = Status::passed, .microseconds = race(solutions, workspace)};

    const Solution& solution = solutions.front();
    library_->loaded(solution.kernel);
    Outcome outcome{Status::passed,
                    problem.has_product() ? "" : "nothing to multiply, so the kernel was not launched"};
    if (job.purpose == Purpose::trial) {
      outcome.microseconds = {time_briefly(solution, workspace, job.cutoff)};
      if (job.cutoff > 0 && outcome.microseconds.front() > job.cutoff)
        return {.status = Status::skipped, .microseconds = outcome.microseconds};
    }
    for (GroupFixtures* group : {exact_.get(), random_.get(), asked_.get()}) {
      if (group == nullptr) continue;
      if (const auto complaint = check(*group, solution, workspace)) return {Status::failed, *complaint};
    }
    if (oracle_.damage_around(workspace) != 0)
      return {Status::failed, "out-of-bounds write: the workspace's guard zones changed"};
    if (exact_->own().has_unique_answer()) outcome.bits = fmt::format("{:016x}", exact_->own().digest());
    if (const std::string open = open_outputs(); !open.empty() && problem.has_product())
      outcome.message = "most of " + open + " could be nearly anything";
    outcome.random_bits = random_->own().digest();
    return outcome;
  }

 private:
  struct Baseline {
    std::shared_ptr<Library> library;  // whose code it runs
    Buffer workspace;
    std::unique_ptr<Replay> replay;
    double microseconds = 0;
  };

  // Those that neither kind of input puts to the test.
  std::string open_outputs() {
    std::vector<std::string> names;
    std::ranges::set_intersection(exact_->own().open_outputs(), random_->own().open_outputs(),
                                  std::back_inserter(names));
    return fmt::to_string(fmt::join(names, " and "));
  }

  u64 workspace_bytes(const std::vector<Solution>& solutions) {
    u64 bytes = 0;
    for (const Fixture& fixture : exact_->all()) {
      for (const tsm_gemm_args& args : {fixture.arguments(), fixture.strided_arguments()}) {
        for (const Solution& solution : solutions)
          bytes = std::max(bytes, gemm_workspace_size(*library_, GemmCall(&args), solution));
      }
    }
    return bytes;
  }

  void prepare(const Problem& problem, u64 seed) {
    if (random_ && random_->own().problem() == problem) return;
    baseline_.reset();
    rotation_.reset();
    asked_.reset();
    random_.reset();
    exact_.reset();
    exact_ = std::make_unique<GroupFixtures>(oracle_, *library_, problem, seed, Inputs::exact, guard_bytes_);
    if (problem.fill != FillModes{})
      asked_ =
          std::make_unique<GroupFixtures>(oracle_, *library_, problem, seed, Inputs::asked, guard_bytes_);
    random_ =
        std::make_unique<GroupFixtures>(oracle_, *library_, problem, seed, Inputs::random, guard_bytes_);
  }

  static tsm_gemm_args with_workspace(tsm_gemm_args args, const Buffer& workspace) {
    args.workspace = workspace.data();
    args.workspace_size = workspace.bytes();
    return args;
  }

  std::optional<std::string> check(GroupFixtures& group, const Solution& solution, const Buffer& workspace) {
    device_.fill(workspace.data(), tsm::oracle::poison, workspace.bytes());
    std::vector<tsm_gemm_args> calls;
    for (Fixture& fixture : group.all()) {
      fixture.reset();
      calls.push_back(with_workspace(fixture.arguments(), workspace));
    }
    grouped_gemm(*library_, calls.data(), std::ssize(calls), nullptr, solution);
    for (Fixture& fixture : group.all()) {
      const auto complaint = fixture.verify(library_->selector().tiling_of(solution).tile);
      if (complaint)
        return (&fixture == &group.own() ? "" : "in a smaller product of its group, ") + *complaint;
    }
    return std::nullopt;
  }

  std::unique_ptr<Replay> capture(const Solution& solution, const Buffer& workspace, double microseconds,
                                  double hopeless = std::numeric_limits<double>::infinity()) {
    if (!rotation_) {
      random_->own().reset();  // so that a call in place finds C in the copies of D
      rotation_.emplace(device_, random_->own().strided_arguments());
    }
    return std::make_unique<Replay>(
        spacer_.value(), rotation_->copies(), microseconds,
        [&](int turn, Stream stream) {
          const tsm_gemm_args args = with_workspace(rotation_->arguments(turn), workspace);
          gemm(*library_, GemmCall(&args), stream, solution);
        },
        hopeless);
  }

  // A card's clock moves with its load by more than candidates differ. So each one takes turns with the
  // problem's first, and its time is scaled to the clock that that one met.
  double time_briefly(const Solution& solution, const Buffer& workspace, double cutoff) {
    if (!baseline_) {
      Baseline& first = baseline_.emplace(Baseline{library_, Buffer(device_, workspace.bytes())});
      first.replay = capture(solution, first.workspace, trial_microseconds);
      return first.microseconds = median({first.replay->run(), first.replay->run(), first.replay->run()});
    }
    const double hopeless = cutoff > 0 ? rough_margin * cutoff : std::numeric_limits<double>::infinity();
    const std::unique_ptr<Replay> replay = capture(solution, workspace, trial_microseconds, hopeless);
    if (replay->rough_time() > hopeless) return replay->rough_time();
    const auto turn = [&] {
      const double pace = baseline_->replay->run() / baseline_->microseconds;
      return replay->run() / pace;
    };
    const double first = turn();
    return cutoff > 0 && first > cutoff ? first : median({first, turn(), turn()});
  }

  std::vector<double> race(const std::vector<Solution>& solutions, const Buffer& workspace) {
    const std::shared_ptr<void> current = dynamic_cast<Gpu&>(device_).make_current();
    std::vector<std::unique_ptr<Replay>> replays;
    replays.reserve(solutions.size());
    for (const Solution& solution : solutions)
      replays.push_back(capture(solution, workspace, round_microseconds));
    return time_relatively(replays, race_rounds, race_settling_rounds);
  }

  Device& device_;
  std::shared_ptr<Library> library_;
  Oracle oracle_;
  u64 guard_bytes_;
  std::optional<Spacer> spacer_;
  std::unique_ptr<GroupFixtures> exact_;
  std::unique_ptr<GroupFixtures> random_;
  std::unique_ptr<GroupFixtures> asked_;
  std::optional<Rotation> rotation_;
  std::optional<Baseline> baseline_;
};

}  // namespace

std::unique_ptr<Runner> new_gemm_runner(Device& device, const Templates& templates, u64 guard_bytes) {
  return std::make_unique<GemmRunner>(device, templates, guard_bytes);
}

}  // namespace tilesmith
