#include "tools/harness/worker.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "runtime/core/gemm.hpp"
#include "runtime/core/grouped_gemm.hpp"
#include "tools/harness/fixture.hpp"
#include "tools/harness/outcome.hpp"
#include "tools/harness/timing.hpp"

namespace tilesmith {
namespace {

// The products of one call: the problem itself, between two smaller ones if it is grouped.
class Group {
 public:
  Group(Oracle& oracle, Library& library, const Job& job, Inputs inputs, u64 guard_bytes) {
    const auto add = [&](const Problem& problem) {
      fixtures_.emplace_back(oracle, library, problem, inputs, job.seed + fixtures_.size(), guard_bytes);
    };
    if (job.problem.grouped) add(smaller(job.problem, 2));
    add(job.problem);
    if (job.problem.grouped) add(smaller(job.problem, 5));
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
    problem.shape.n -= whole.shape.n / part;
    problem.shape.k -= whole.shape.k / part / 8 * 8;
    return problem;
  }

  std::deque<Fixture> fixtures_;
};

class Worker {
 public:
  explicit Worker(const WorkerOptions& options)
      : library_(options.library, open_device(options.device)),
        oracle_(library_.device(), Templates(options.templates)),
        guard_bytes_(options.without_guards ? 0 : default_guard_bytes) {}

  Outcome run(const Job& job) {
    prepare(job);
    library_.loaded(job.solution.kernel);
    Outcome outcome{Status::passed,
                    job.problem.has_product() ? "" : "nothing to multiply, so the kernel was not launched"};
    u64 workspace_bytes = 0;
    for (const Fixture& fixture : exact_->all()) {
      for (const tsm_gemm_args& args : {fixture.arguments(), fixture.strided_arguments()}) {
        workspace_bytes =
            std::max(workspace_bytes, gemm_workspace_size(library_, GemmCall(&args), job.solution));
      }
    }
    const Buffer workspace(library_.device(), workspace_bytes, guard_bytes_);
    for (Group* group : {exact_.get(), random_.get()}) {
      if (const auto complaint = check(*group, job.solution, workspace)) return {Status::failed, *complaint};
    }
    if (oracle_.damage_around(workspace) != 0)
      return {Status::failed, "out-of-bounds write: the workspace's guard zones changed"};
    if (exact_->own().has_unique_answer()) outcome.bits = fmt::format("{:016x}", exact_->own().digest());
    outcome.random_bits = random_->own().digest();
    if (job.timed) outcome.microseconds = time(job.solution, workspace);
    return outcome;
  }

 private:
  // The reference is computed once for all the candidates of a problem.
  void prepare(const Job& job) {
    if (random_ && random_->own().problem() == job.problem) return;
    rotation_.reset();
    random_.reset();
    exact_.reset();
    exact_ = std::make_unique<Group>(oracle_, library_, job, Inputs::exact, guard_bytes_);
    random_ = std::make_unique<Group>(oracle_, library_, job, Inputs::random, guard_bytes_);
  }

  static tsm_gemm_args with_workspace(tsm_gemm_args args, const Buffer& workspace) {
    args.workspace = workspace.data();
    args.workspace_size = workspace.bytes();
    return args;
  }

  std::optional<std::string> check(Group& group, const Solution& solution, const Buffer& workspace) {
    library_.device().fill(workspace.data(), tsm::oracle::poison, workspace.bytes());
    std::vector<tsm_gemm_args> calls;
    for (Fixture& fixture : group.all()) {
      fixture.reset();
      calls.push_back(with_workspace(fixture.arguments(), workspace));
    }
    grouped_gemm(library_, calls.data(), std::ssize(calls), nullptr, solution);
    for (Fixture& fixture : group.all()) {
      const auto complaint = fixture.verify(library_.selector().tiling_of(solution).tile);
      if (complaint)
        return (&fixture == &group.own() ? "" : "in a smaller product of its group, ") + *complaint;
    }
    return std::nullopt;
  }

  double time(const Solution& solution, const Buffer& workspace) {
    if (!rotation_) rotation_.emplace(library_.device(), random_->own().strided_arguments());
    Replay replay(dynamic_cast<CudaDevice&>(library_.device()), rotation_->copies(), 1000,
                  [&](int turn, Stream stream) {
                    const tsm_gemm_args args = with_workspace(rotation_->arguments(turn), workspace);
                    gemm(library_, GemmCall(&args), stream, solution);
                  });
    return median({replay.run(), replay.run(), replay.run()});
  }

  Library library_;
  Oracle oracle_;
  u64 guard_bytes_;
  std::unique_ptr<Group> exact_;
  std::unique_ptr<Group> random_;
  std::optional<Rotation> rotation_;
};

}  // namespace

void serve_jobs(const WorkerOptions& options) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // a hung kernel must not outlive its sweep
  if (options.optimisation)
    setenv("TILESMITH_HOST_OPTIMISATION", std::to_string(*options.optimisation).c_str(), 1);
  std::optional<Worker> worker;
  for (std::string line; std::getline(std::cin, line);) {
    Outcome outcome;
    try {
      if (!worker) worker.emplace(options);
      outcome = worker->run(job_from(line));
    } catch (const std::exception& error) {
      outcome = {Status::failed, error.what()};
    }
    std::cout << to_line(outcome) << std::endl;
  }
}

}  // namespace tilesmith
