#pragma once

#include "generator/table/library_writer.hpp"
#include "tools/harness/team.hpp"
#include "tools/harness/worker_process.hpp"

namespace tilesmith {

struct SweepOptions {
  std::vector<DeviceInfo> devices;  // all alike; the workers take them in turn
  u64 seed = 1;
  int compile_jobs = 1;
  int workers = 1;
  double timeout_seconds = 300;
  std::optional<int> optimisation;
  std::string sanitizer_tool;
  bool shows_progress = true;
};

// Builds the kernels of some cases, and runs cases on them in worker processes.
class Sweep {
 public:
  // None of the cases is rejected.
  Sweep(const std::vector<Case>& cases, const Templates& templates, const Target& target,
        SweepOptions options);

  // Any cases whose kernels were built. The whole team draws them from one queue, and gets all the outcomes.
  std::vector<Outcome> run(const std::vector<Case>& cases, const Team& team) const;

  // For callers that choose each case by the last one's outcome.
  std::unique_ptr<WorkerProcess> new_worker(std::size_t number = 0) const;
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
