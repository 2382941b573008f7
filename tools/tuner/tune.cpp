#include <fmt/core.h>

#include "tools/cli/workload.hpp"
#include "tools/harness/sweep.hpp"

namespace tilesmith {
namespace {

constexpr std::size_t finalists_per_problem = 6;

std::string description_of(const TuningResult& result) {
  return Case{{}, result.problem, result.parameters}.description();
}

class Tuner {
 public:
  Tuner(const TuneOptions& options, DeviceInfo gpu, Target target)
      : options_(options),
        gpu_(std::move(gpu)),
        target_(std::move(target)),
        file_(options.output / "results.jsonl") {
    if (!fs::exists(file_)) return;
    Notes notes;
    results_ = read_results(file_, notes);
    for (const std::string& line : notes.lines()) print_note(line);
    // Times from another GPU stay in the file, and take no part.
    const auto foreign =
        std::erase_if(results_, [&](const TuningResult& result) { return result.gpu != gpu_.name; });
    if (foreign > 0)
      print_note(fmt::format("{}: {} results from other GPUs are not used", file_.string(), foreign));
  }

  const std::vector<TuningResult>& results() const { return results_; }
  int failures() const { return failures_; }

  // Checks and times the cases that have no current result.
  void measure(std::vector<Case> cases) {
    if (cases.empty()) return;
    SweepOptions timing{gpu_, options_.seed, options_.source.jobs.value_or(available_cores())};
    timing.timed = true;
    const Sweep sweep(cases, Templates(options_.source.templates), target_, timing);
    const auto known = latest_results();
    const auto resumed = std::erase_if(cases, [&](const Case& each) {
      const auto found = known.find(each.description());
      return found != known.end() && found->second->microseconds &&
             found->second->source == source_stamp(sweep.table(), each.kernel());
    });
    fmt::print("timing {} candidates on {}; {} more are in {} already\n", cases.size(), gpu_.name, resumed,
               file_.string());

    const std::string versions = fmt::format("tilesmith {}, {}, driver {}", TILESMITH_VERSION,
                                             compiler_version(), gpu_.driver_version);
    sweep.run(cases, [&](std::size_t index, const Outcome& outcome) {
      const Case& each = cases[index];
      if (outcome.status != Status::passed) {
        fmt::print(stderr, "FAILED {}: {}\n", each.description(), outcome.message);
        ++failures_;
      }
      results_.push_back({each.problem, each.parameters, target_.name, gpu_.name, versions,
                          source_stamp(sweep.table(), each.kernel()), outcome.microseconds});
      append_result(file_, results_.back());
    });
  }

  // The variations of each problem's fastest cases.
  std::vector<Case> refinements(const std::vector<Case>& cases) const {
    const auto known = latest_results();
    std::map<std::string, std::multimap<double, const Case*>> rankings;
    for (const Case& each : cases) {
      if (const auto time = known.at(each.description())->microseconds) {
        rankings[describe(settings_of(each.problem))].emplace(*time, &each);
      }
    }
    std::vector<Case> refined;
    std::set<std::string> seen;
    for (const auto& [problem, ranking] : rankings) {
      std::for_each_n(
          ranking.begin(), std::min(ranking.size(), finalists_per_problem), [&](const auto& finalist) {
            std::ranges::move(refined_cases(*finalist.second, target_), std::back_inserter(refined));
          });
    }
    std::erase_if(refined, [&](const Case& each) { return !seen.insert(each.description()).second; });
    return refined;
  }

 private:
  std::map<std::string, const TuningResult*> latest_results() const {
    std::map<std::string, const TuningResult*> latest;
    for (const TuningResult& result : results_) latest[description_of(result)] = &result;
    return latest;
  }

  const TuneOptions& options_;
  DeviceInfo gpu_;
  Target target_;
  fs::path file_;
  std::vector<TuningResult> results_;
  int failures_ = 0;
};

}  // namespace

int tune(const TuneOptions& options) {
  require_library_folder(options.output);
  const DeviceInfo gpu = open_gpu(options.source.device, "tune")->info();
  const Target target = choose_target(options.source.target, gpu);
  std::vector<Case> cases = accepted(load_workload(options.source, target, Search::all).cases);
  const auto empty = std::erase_if(cases, [](const Case& each) { return !each.problem.has_product(); });
  if (empty > 0) print_note(fmt::format("{} cases have nothing to multiply, and are not timed", empty));
  if (cases.empty()) throw std::invalid_argument("there is nothing to tune");

  Tuner tuner(options, gpu, target);
  tuner.measure(cases);
  tuner.measure(tuner.refinements(cases));

  const std::vector<TuningResult> best = winners(tuner.results(), target);
  if (best.empty()) return exit_check_failed;
  std::string compact;
  for (const TuningResult& winner : best) {
    fmt::print("{:10.2f} us  {}\n", winner.microseconds.value(), description_of(winner));
    compact += result_line(winner);
  }
  publish_library({}, best, options.source, target, options.output, false);
  write_file(options.output / "winners.jsonl", compact);
  return tuner.failures() > 0 ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
