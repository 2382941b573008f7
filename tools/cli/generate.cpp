#include "tools/cli/workload.hpp"

namespace tilesmith {

int generate(const GenerateOptions& options) {
  const Target target = choose_target(options.source.target, std::nullopt);
  require_library_folder(options.output);
  const Workload workload = load_workload(options.source, target);
  const std::set<fs::path>& files = workload.config.result_files;
  const std::vector<TuningResult> current =
      current_results(read_all_results({files.begin(), files.end()}), target);

  // A tuned shape brings its winner, and none of the candidates that lost.
  std::set<TableKey> is_tuned;
  for (const TuningResult& winner : winners(current)) is_tuned.insert(table_key(winner.problem));
  LibraryPlan plan(target);
  for (const Case& each : accepted(workload.cases)) {
    if (!is_tuned.contains(table_key(each.problem))) plan.add_solution(each);
  }
  for (const CsrCase& each : workload.csr_cases) {
    if (each.rejected == nullptr) plan.add_solution(each);
  }
  return publish_library(std::move(plan), current, options.source, target, options.output, options.strict);
}

}  // namespace tilesmith
