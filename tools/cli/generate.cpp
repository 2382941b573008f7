#include "tools/cli/workload.hpp"

namespace tilesmith {

int generate(const GenerateOptions& options) {
  const Target target = choose_target(options.source.target, std::nullopt);
  require_library_folder(options.output);
  const Workload workload = load_workload(options.source, target, Search::defaults);

  Notes notes;
  std::vector<TuningResult> results;
  for (const fs::path& file : workload.config.result_files) {
    std::ranges::move(read_results(file, notes), std::back_inserter(results));
  }
  for (const std::string& line : notes.lines()) print_note(line);
  const std::vector<TuningResult> tuned = winners(results, target);

  // A tuned shape brings its winner, and none of the candidates that lost.
  std::set<std::pair<ProblemType, Shape>> is_tuned;
  for (const TuningResult& winner : tuned)
    is_tuned.emplace(winner.problem.type().as_stored(), winner.problem.shape);
  LibraryPlan plan;
  for (const Case& each : accepted(workload.cases)) {
    if (!is_tuned.contains({each.problem.type().as_stored(), each.problem.shape})) plan.add_solution(each);
  }
  return publish_library(std::move(plan), tuned, options.source, target, options.output, options.strict);
}

}  // namespace tilesmith
