#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace tilesmith {

struct WorkerOptions {
  std::string device;
  std::filesystem::path templates;
  std::optional<int> optimisation;  // of the emulator's host builds
  bool without_guards = false;      // under a sanitizer, which sees only what leaves an allocation
};

// The worker process: a Job a line on stdin, an Outcome a line on stdout.
void serve_jobs(const WorkerOptions& options);

}  // namespace tilesmith
