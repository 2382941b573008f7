#include "tools/harness/worker.hpp"

#include <fmt/core.h>
#include <sys/prctl.h>

#include <csignal>
#include <iostream>

#include "runtime/core/gemm.hpp"
#include "tools/harness/fixture.hpp"
#include "tools/harness/outcome.hpp"
#include "tools/harness/timing.hpp"

namespace tilesmith {
namespace {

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
    const tsm_gemm_args args = exact_->arguments();
    const u64 workspace_bytes = gemm_workspace_size(library_, GemmCall(&args), job.solution);
    const Buffer workspace(library_.device(), workspace_bytes, guard_bytes_);
    for (Fixture* fixture : {exact_.get(), random_.get()}) {
      library_.device().fill(workspace.data(), tsm::oracle::poison, workspace.bytes());
      fixture->reset();
      launch(fixture->arguments(), job.solution, workspace, nullptr);
      const Extent tile = library_.table().kernels[job.solution.kernel].tiling->tile;
      if (const auto complaint = fixture->verify(tile)) return {Status::failed, *complaint};
    }
    if (exact_->damage_around(workspace) != 0)
      return {Status::failed, "out-of-bounds write: the workspace's guard zones changed"};
    if (exact_->has_unique_answer()) outcome.bits = fmt::format("{:016x}", exact_->digest());
    outcome.random_bits = random_->digest();
    if (job.timed) outcome.microseconds = time(job.solution, workspace);
    return outcome;
  }

 private:
  // The reference is computed once for all the candidates of a problem.
  void prepare(const Job& job) {
    if (random_ && random_->problem() == job.problem) return;
    rotation_.reset();
    random_.reset();
    exact_.reset();
    exact_ = std::make_unique<Fixture>(oracle_, library_, job.problem, Inputs::exact, job.seed, guard_bytes_);
    random_ =
        std::make_unique<Fixture>(oracle_, library_, job.problem, Inputs::random, job.seed, guard_bytes_);
  }

  void launch(tsm_gemm_args args, const Solution& solution, const Buffer& workspace, Stream stream) {
    args.workspace = workspace.data();
    args.workspace_size = workspace.bytes();
    gemm(library_, GemmCall(&args), stream, solution);
  }

  double time(const Solution& solution, const Buffer& workspace) {
    if (!rotation_) rotation_.emplace(library_.device(), random_->arguments());
    Replay replay(
        dynamic_cast<CudaDevice&>(library_.device()), rotation_->copies(), 1000,
        [&](int turn, Stream stream) { launch(rotation_->arguments(turn), solution, workspace, stream); });
    return median({replay.run(), replay.run(), replay.run()});
  }

  Library library_;
  Oracle oracle_;
  u64 guard_bytes_;
  std::unique_ptr<Fixture> exact_;
  std::unique_ptr<Fixture> random_;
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
