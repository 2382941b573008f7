#include "tools/harness/worker_process.hpp"

#include <fmt/format.h>

#include <cstring>

#include "support/text.hpp"

namespace tilesmith {
namespace {

constexpr const char* log_name = "sanitizer.log";

}  // namespace

WorkerProcess::WorkerProcess(const WorkerOptions& options, const std::string& sanitizer_tool,
                             double timeout_seconds)
    : sanitizer_tool_(sanitizer_tool), timeout_(timeout_seconds) {
  if (!sanitizer_tool.empty()) {
    command_ = {"compute-sanitizer", "--tool", sanitizer_tool,  "--log-file", scratch_ / log_name,
                "--error-exitcode",  "99",     "--print-limit", "3",          "--kernel-name-exclude",
                "kns=oracle_"};
    // Probing for a current context fails by design.
    if (sanitizer_tool == "memcheck")
      command_.insert(command_.end(), {"--report-api-errors", "no", "--padding", "256"});
  }
  command_.insert(command_.end(), {fs::read_symlink("/proc/self/exe"), "worker", "--device", options.device,
                                   "--templates", options.templates});
  if (options.optimisation)
    command_.insert(command_.end(), {"--optimisation", std::to_string(*options.optimisation)});
  if (!sanitizer_tool.empty()) command_.emplace_back("--without-guards");
}

Outcome WorkerProcess::exchange(const Job& job) {
  using Clock = std::chrono::steady_clock;
  process_->write_line(to_line(job));
  const auto line = process_->read_line(Clock::now() + std::chrono::duration_cast<Clock::duration>(timeout_));
  if (line) return outcome_from(*line);
  if (process_->timed_out()) {
    return {.status = Status::failed,
            .message = fmt::format("hang: no result after {:g} s", timeout_.count()),
            .hung = true};
  }
  const int status = process_->wait();
  return {Status::failed, status > 128 ? fmt::format("crash: the worker died of {}", strsignal(status - 128))
                                       : fmt::format("crash: the worker exited with status {}", status)};
}

std::optional<std::string> WorkerProcess::sanitizer_report() const {
  if (!fs::exists(scratch_ / log_name)) return std::nullopt;
  std::vector<std::string> findings;
  for (const std::string& line : split(read_file(scratch_ / log_name), "\n")) {
    const std::string text = trimmed(line.substr(std::min(line.size(), line.find_first_not_of('='))));
    const bool is_routine =
        text.empty() || text == "COMPUTE-SANITIZER" || text.find("SUMMARY: 0 ") != std::string::npos;
    if (!is_routine && findings.size() < 6) findings.push_back(text);
  }
  if (findings.empty()) return std::nullopt;
  return fmt::format("{}: {}", sanitizer_tool_, fmt::join(findings, "\n"));
}

Outcome WorkerProcess::run(const Job& job) {
  if (!process_) {
    fs::remove(scratch_ / log_name);
    process_ = std::make_unique<Process>(command_, Process::Errors::inherit);
  }
  Outcome outcome = exchange(job);
  if (const auto report = sanitizer_report())
    outcome = {.status = Status::failed, .message = *report, .hung = outcome.hung};
  if (outcome.status == Status::failed) process_.reset();
  return outcome;
}

std::optional<std::string> WorkerProcess::finish() {
  if (!process_) return std::nullopt;
  process_->read_to_end();
  const int status = process_->wait();
  process_.reset();
  if (auto report = sanitizer_report()) return report;
  return status == 0 ? std::nullopt
                     : std::optional(fmt::format("crash: the worker exited with status {}", status));
}

}  // namespace tilesmith
