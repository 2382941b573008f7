#pragma once

#include "generator/table/library_writer.hpp"
#include "tools/harness/worker_process.hpp"

namespace tilesmith {

struct SweepOptions {
  DeviceInfo device;
  u64 seed = 1;
  int compile_jobs = 1;
  int workers = 1;
  double timeout_seconds = 300;
  std::optional<int> optimisation;
  std::string sanitizer_tool;
  bool timed = false;
};

// Builds the kernels of some cases, and runs cases on them in worker processes.
class Sweep {
 public:
  // None of the cases is rejected.
  Sweep(const std::vector<Case>& cases, const Templates& templates, const Target& target,
        SweepOptions options);

  // Any cases whose kernels were built. `on_outcome` is called for one at a time.
  using OnOutcome = std::function<void(std::size_t index, const Outcome& outcome)>;
  std::vector<Outcome> run(const std::vector<Case>& cases, const OnOutcome& on_outcome = {}) const;

  // For callers that choose each case by the last one's outcome.
  std::unique_ptr<WorkerProcess> new_worker() const;
  Job job_for(const Case& each) const;

  const Table& table() const { return table_; }

 private:
  SweepOptions options_;
  fs::path templates_;
  TemporaryFolder library_;
  Table table_;
};

// With a progress bar.
BuiltLibrary build_with_progress(const LibraryPlan& plan, const Templates& templates, const Target& target,
                                 BuildOptions options);

}  // namespace tilesmith
