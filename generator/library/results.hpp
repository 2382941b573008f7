// GEMM's tuning results, to which the cost model is fitted: one JSON record a line. docs/formats.md describes
// them.
#pragma once

#include <nlohmann/json_fwd.hpp>

#include "generator/library/library_plan.hpp"
#include "support/files.hpp"

namespace tilesmith {

constexpr int results_format_version = 1;

enum class Stage {
  dropped,  // so slow in a brief timing that it was not checked
  checked,  // and timed briefly
  raced,    // retimed at length, in turns with the other finalists
  won
};

constexpr Names<Stage, 4> names(Stage /*tag*/) {
  return {{{Stage::dropped, "dropped"},
           {Stage::checked, "checked"},
           {Stage::raced, "raced"},
           {Stage::won, "won"}}};
}

// Problems that differ only in their strides, or in what leaves their epilogue's expression as it is, share
// one entry of a table.
using TableKey = std::pair<ProblemType, Shape>;
inline TableKey table_key(const Problem& problem) { return {problem.type().as_laid_out(), problem.shape}; }

struct TuningResult {
  Problem problem;
  Parameters parameters;
  std::string target;
  std::string gpu;
  std::string versions;                // of tilesmith, the compiler and the driver
  std::string source;                  // source_stamp(), to tell when the time is stale
  std::optional<double> microseconds;  // none if the check failed
  Stage stage = Stage::checked;
  double calls = 1;                         // of the problem, in the workload
  std::string failure;                      // what the check said
  std::optional<int> multiprocessors = {};  // of the GPU, if the record says

  Case as_case() const { return {{}, problem, parameters}; }
  bool is_final() const { return stage >= Stage::raced; }
};

// A line that a killed run left unfinished is passed over with a note; any other bad line is an InputError.
std::vector<TuningResult> read_results(const fs::path& file, Notes& notes);

std::string result_line(const TuningResult& result);
TuningResult decode_gemm_result(const nlohmann::ordered_json& record);
TuningResult result_from(const std::string& line);

void append_result(const fs::path& file, const TuningResult& result);

// The kernels that failed a case, and have passed neither that case since, nor any from a newer source.
std::set<std::string> failed_kernels(const std::vector<TuningResult>& results, const Target& target);

// The case; or its problem on simt, if its kernel is among those.
Case trusted_case(const Case& each, const std::set<std::string>& failed, const Target& target);

// The results for this target that today's rules accept, in their order. A later record of a case replaces an
// earlier one of its kind, brief or final, and a failure all before it. A failed kernel has no times, on any
// problem. Throws if they are from several GPUs.
std::vector<TuningResult> current_results(const std::vector<TuningResult>& results, const Target& target);

// The same for each GPU, in the order in which they first appear.
std::vector<std::vector<TuningResult>> current_results_by_gpu(const std::vector<TuningResult>& results,
                                                              const Target& target);

// Among current results, the best for each entry of a table: the winner of the last race, else the fastest
// that was checked.
std::vector<TuningResult> winners(const std::vector<TuningResult>& current);

}  // namespace tilesmith
