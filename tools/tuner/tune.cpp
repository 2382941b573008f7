#include <fmt/core.h>

#include "tools/cli/workload.hpp"
#include "tools/harness/sweep.hpp"

namespace tilesmith {
namespace {

std::string description_of(const TuningResult& result) {
  return Case{{}, result.problem, result.parameters}.description();
}

// Times from another GPU stay in the file, and take no part.
std::vector<TuningResult> earlier_results(const fs::path& file, const DeviceInfo& gpu, const Target& target) {
  if (!fs::exists(file)) return {};
  Notes notes;
  std::vector<TuningResult> results = read_results(file, notes);
  for (const std::string& line : notes.lines()) print_note(line);
  const auto foreign =
      std::erase_if(results, [&](const TuningResult& result) { return result.gpu != gpu.name; });
  if (foreign > 0)
    print_note(fmt::format("{}: {} results from other GPUs are not used", file.string(), foreign));
  for (TuningResult& result : results)
    result.parameters = default_case(result.problem, result.parameters, target).parameters;
  return results;
}

}  // namespace

int tune(const TuneOptions& options) {
  const fs::path results_file = options.output / "results.jsonl";
  require_library_folder(options.output);
  const DeviceInfo gpu = open_gpu(options.source.device, "tune")->info();
  const Target target = choose_target(options.source.target, gpu);
  std::vector<Case> cases = accepted(load_workload(options.source, target, Search::all).cases);
  const auto empty = std::erase_if(cases, [](const Case& each) { return !each.problem.has_product(); });
  if (empty > 0) print_note(fmt::format("{} cases have nothing to multiply, and are not timed", empty));
  if (cases.empty()) throw std::invalid_argument("there is nothing to tune");
  std::vector<TuningResult> results = earlier_results(results_file, gpu, target);

  SweepOptions timing{gpu, options.seed, options.source.jobs.value_or(available_cores())};
  timing.timed = true;
  const Sweep sweep(cases, Templates(options.source.templates), target, timing);

  std::set<std::pair<std::string, std::string>> timed;
  for (const TuningResult& result : results) {
    if (result.microseconds) timed.emplace(description_of(result), result.source);
  }
  const auto known = std::erase_if(cases, [&](const Case& each) {
    return timed.contains({each.description(), source_stamp(sweep.table(), each.kernel())});
  });
  fmt::print("timing {} candidates on {}; {} more are in {} already\n", cases.size(), gpu.name, known,
             results_file.string());

  const std::string versions =
      fmt::format("tilesmith {}, {}, driver {}", TILESMITH_VERSION, compiler_version(), gpu.driver_version);
  int failed = 0;
  sweep.run(cases, [&](std::size_t index, const Outcome& outcome) {
    const Case& each = cases[index];
    if (outcome.status != Status::passed) {
      fmt::print(stderr, "{} {}: {}\n", name_of(outcome.status), each.description(), outcome.message);
    }
    failed += outcome.status == Status::failed ? 1 : 0;
    append_result(results_file, results.emplace_back(TuningResult{
                                    each.problem, each.parameters, target.name, gpu.name, versions,
                                    source_stamp(sweep.table(), each.kernel()), outcome.microseconds}));
  });

  const std::vector<TuningResult> best = winners(results, target);
  for (const TuningResult& winner : best)
    fmt::print("{:10.2f} us  {}\n", winner.microseconds.value(), description_of(winner));
  if (!best.empty()) publish_library({}, best, options.source, target, options.output, false);
  return failed > 0 || best.empty() ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
