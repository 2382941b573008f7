// Tuning results: one JSON record a line. docs/formats.md describes them.
#pragma once

#include "generator/table/library_plan.hpp"
#include "support/files.hpp"

namespace tilesmith {

constexpr int results_format_version = 1;

struct TuningResult {
  Problem problem;
  Parameters parameters;
  std::string target;
  std::string gpu;
  std::string versions;                // of tilesmith, the compiler and the driver
  std::string source;                  // source_stamp(), to tell when the time is stale
  std::optional<double> microseconds;  // none if the check failed
};

// Changes whenever the kernel's source or a header does.
std::string source_stamp(const Table& table, const std::string& kernel);

// A line that a killed run left unfinished is passed over with a note; any other bad line is an InputError.
std::vector<TuningResult> read_results(const fs::path& file, Notes& notes);

std::string result_line(const TuningResult& result);

// Appends at once, and starts a new line if the last one is unfinished.
void append_result(const fs::path& file, const TuningResult& result);

// The fastest result for each type and shape on this target, among those that today's rules accept. A later
// record of a case replaces an earlier one.
std::vector<TuningResult> winners(const std::vector<TuningResult>& results, const Target& target);

}  // namespace tilesmith
