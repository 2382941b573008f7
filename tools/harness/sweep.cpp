#include "tools/harness/sweep.hpp"

#include <mutex>

#include "tools/harness/progress.hpp"

namespace tilesmith {
namespace {

// Runs of cases that share a problem, and so a reference; short enough to keep every worker busy.
std::vector<std::pair<std::size_t, std::size_t>> batches_of(const std::vector<Case>& cases, int workers) {
  const std::size_t longest = ceil_div<std::size_t>(cases.size(), workers);
  std::vector<std::pair<std::size_t, std::size_t>> batches;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const bool continues =
        i > 0 && cases[i].problem == cases[i - 1].problem && i - batches.back().first < longest;
    if (!continues) batches.emplace_back(i, i);
    ++batches.back().second;
  }
  return batches;
}

}  // namespace

BuiltLibrary build_with_progress(const LibraryPlan& plan, const Templates& templates, const Target& target,
                                 BuildOptions options) {
  Progress progress("compiling");
  options.on_progress = [&](std::size_t done, std::size_t total) { progress.show(done, total); };
  return build_library(plan, templates, target, options);
}

Sweep::Sweep(const std::vector<Case>& cases, const Templates& templates, const Target& target,
             SweepOptions options)
    : options_(std::move(options)), templates_(templates.folder()) {
  LibraryPlan plan;
  for (const Case& each : cases) plan.add_kernel(each);
  const BuiltLibrary library =
      build_with_progress(plan, templates, target,
                          {options_.compile_jobs, options_.optimisation.value_or(full_optimisation),
                           options_.device.is_emulator()});
  write_library(library, library_.path());
  table_ = library.table;
}

std::unique_ptr<WorkerProcess> Sweep::new_worker() const {
  return std::make_unique<WorkerProcess>(
      WorkerOptions{library_.path(), options_.device.id, templates_, options_.optimisation},
      options_.sanitizer_tool, options_.timeout_seconds);
}

Job Sweep::job_for(const Case& each) const {
  return {each.problem, each.parameters.solution(table_.find_kernel(each.kernel()).value()), options_.seed,
          options_.timed};
}

std::vector<Outcome> Sweep::run(const std::vector<Case>& cases, const OnOutcome& on_outcome) const {
  const auto batches = batches_of(cases, options_.workers);
  std::vector<Outcome> outcomes(cases.size());
  std::atomic<std::size_t> next_batch = 0;
  std::mutex reporting;
  std::size_t done = 0;
  Progress progress(options_.timed                    ? "timing"
                    : options_.sanitizer_tool.empty() ? "checking"
                                                      : options_.sanitizer_tool);

  // A worker dies with the thread that started it, so each thread keeps its own to the end.
  parallel_for(options_.workers, options_.workers, [&](std::size_t /*index*/) {
    const std::unique_ptr<WorkerProcess> worker = new_worker();
    std::size_t last = 0;
    for (std::size_t batch = next_batch++; batch < batches.size(); batch = next_batch++) {
      for (std::size_t i = batches[batch].first; i < batches[batch].second; last = i++) {
        outcomes[i] = worker->run(job_for(cases[i]));
        const std::lock_guard lock(reporting);
        if (on_outcome) on_outcome(i, outcomes[i]);
        progress.show(++done, cases.size());
      }
    }
    if (const auto report = worker->finish())
      outcomes[last] = {Status::failed, "in this or an earlier case, " + *report};
  });
  return outcomes;
}

}  // namespace tilesmith
