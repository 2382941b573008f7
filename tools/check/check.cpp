#include "tools/check/check.hpp"

#include <fmt/format.h>

#include <cmath>

#include "support/standard_streams.hpp"
#include "support/text.hpp"
#include "tools/check/plan.hpp"
#include "tools/check/sweep_identity.hpp"
#include "tools/common/console.hpp"
#include "tools/common/devices.hpp"
#include "tools/common/outputs.hpp"
#include "tools/harness/sweep.hpp"
#include "tools/interface/workload.hpp"

namespace tilesmith {
namespace {

constexpr int most_shrunk = 3;

// One sweep for each optimisation level, then one for each sanitizer.
std::vector<SweepOptions> passes_of(const CheckOptions& options, const std::vector<DeviceInfo>& devices) {
  const DeviceInfo& device = devices.front();
  const int cores = options.source.jobs.value_or(available_cores());
  // Processes on one GPU only take turns.
  SweepOptions pass{devices, options.seed, cores,
                    device.is_emulator() ? cores : options.source.jobs.value_or(std::ssize(devices)),
                    options.timeout_seconds};
  if (const double most = work_budget(options.max_work, device); std::isfinite(most)) pass.most_work = most;
  std::vector<SweepOptions> passes;
  if (options.optimisations.empty()) passes.push_back(pass);
  for (const int level : options.optimisations) passes.emplace_back(pass).optimisation = level;
  if (!options.sanitizer_tools.empty() && (device.is_emulator() || device.is_amd())) {
    throw std::invalid_argument(
        "--sanitize needs a GPU of NVIDIA's; the emulator makes its own checks on every run");
  }
  for (const std::string& tool : options.sanitizer_tools) passes.emplace_back(pass).sanitizer_tool = tool;
  if (!options.sanitizer_tools.empty())
    run_command({"compute-sanitizer", "--version"});  // fails early if it is absent
  return passes;
}

std::string rerun_command(const CheckOptions& options, const SweepOptions& pass, const Target& target,
                          const AnyCase& each) {
  Command command{fs::read_symlink("/proc/self/exe"),
                  "check",
                  fs::absolute(each.place().file),
                  "--device",
                  pass.devices.front().id,
                  "--target",
                  target.name,
                  "--seed",
                  std::to_string(options.seed),
                  "--case",
                  each.id()};
  const auto add = [&](bool wanted, const Command& words) {
    if (wanted) command.insert(command.end(), words.begin(), words.end());
  };
  add(options.edges, {"--edges"});
  add(!options.max_work.empty(), {"--max-work", options.max_work});
  add(!options.source.templates.empty(),
      {"--templates", fs::weakly_canonical(fs::current_path() / options.source.templates)});
  add(!options.optimisations.empty(),
      {"--opt-levels", fmt::format("{}", fmt::join(options.optimisations, ","))});
  add(!pass.sanitizer_tool.empty(), {"--sanitize-with", pass.sanitizer_tool});
  return shell_line(command);
}

// A file that is there may have been edited, or be the very config that is being checked.
fs::path save_case(const AnyCase& minimal, const std::string& comment, const fs::path& folder) {
  const std::string text = write_config({{minimal.problem(), minimal.parameters()}}, comment);
  const std::string_view problems = std::string_view(text).substr(text.rfind("\nProblems:"));
  for (int copy = 1;; ++copy) {
    fs::path file = folder / fmt::format("{}-{}{}.yaml", minimal.family(), minimal.id(),
                                         copy > 1 ? fmt::format("-{}", copy) : "");
    if (!fs::exists(file)) write_file(file, text);
    if (read_file(file).ends_with(problems)) return file;
  }
}

// Failures on one kernel mostly have one cause, so each kernel gets one minimal case.
void save_minimal_case(CaseResult& result, const Sweep& sweep, const Target& target, const fs::path& folder,
                       std::set<std::string>& shrunk_kernels) {
  if (result.outcome.cause == Cause::memory || shrunk_kernels.size() == most_shrunk ||
      !shrunk_kernels.insert(result.of->kernel()).second)
    return;
  const std::string& message = result.outcome.message;
  try {
    const std::unique_ptr<WorkerProcess> worker = sweep.new_worker();
    const auto fails = [&](const AnyCase& simpler) {
      if (result.outcome.hung) return false;  // each trial would take the whole timeout
      const Outcome outcome = worker->run(sweep.job_for(simpler.problem(), simpler.parameters()));
      return outcome.status == Status::failed && outcome.cause == Cause::kernel;
    };
    if (const CasePointer minimal = result.of->shrunk(fails, target)) {
      result.shrunk = save_case(
          *minimal, "Shrunk from a case that failed with: " + message.substr(0, message.find('\n')), folder);
    }
  } catch (const std::runtime_error& error) {
    // The failure itself must still be reported.
    print_note(std::string("no minimal case is saved: ") + error.what());
  }
}

void run_passes(const Operation& operation, std::vector<CaseResult>& results,
                std::vector<std::size_t> pending, const std::vector<SweepOptions>& passes,
                const CheckOptions& options, const Target& target, const Ranks& ranks) {
  const Templates templates(options.source.templates);
  std::set<std::string> shrunk_kernels;
  // ptxas fuses multiplications and additions only when it optimises.
  const bool rounds_alike = passes.front().devices.front().is_emulator() || options.optimisations.empty();
  for (const SweepOptions& pass : passes) {
    if (pending.empty()) return;
    LibraryPlan plan(target);
    for (const std::size_t index : pending) results[index].of->add_kernels(plan);
    const Sweep sweep(operation.name, plan, templates, target, pass);
    std::vector<Job> jobs(pending.size());
    std::ranges::transform(pending, jobs.begin(), [&](std::size_t index) {
      return sweep.job_for(results[index].of->problem(), results[index].of->parameters());
    });
    std::vector<Outcome> outcomes = sweep.run(jobs, ranks);

    for (std::size_t i = 0; i < pending.size(); ++i) {
      CaseResult& result = results[pending[i]];
      Outcome& outcome = outcomes[i];
      const bool differs = outcome.bits != result.outcome.bits ||
                           (rounds_alike && outcome.random_bits != result.outcome.random_bits);
      if (result.outcome.status == Status::passed && outcome.status == Status::passed && differs) {
        outcome = {Status::failed, "the bits differ from those of the previous build or run"};
      }
      result.outcome = outcome;
      if (outcome.status != Status::failed || is_follower()) continue;
      if (pass.optimisation)
        result.outcome.message = fmt::format("at -O{}, {}", *pass.optimisation, outcome.message);
      result.rerun = rerun_command(options, pass, target, *result.of);
      save_minimal_case(result, sweep, target, options.failures, shrunk_kernels);
    }
    std::erase_if(pending,
                  [&](std::size_t index) { return results[index].outcome.status != Status::passed; });
  }
}

void add_coverage(Coverage& whole, const Checker& checker, std::span<const CaseResult> results,
                  const Target& target, bool with_closing) {
  Cases passed;
  for (const CaseResult& result : results) {
    if (result.outcome.status == Status::passed) passed.push_back(result.of);
  }
  Coverage own = checker.coverage(passed, target, with_closing);
  whole.supported += own.supported;
  whole.missing += own.missing;
  std::ranges::move(own.gaps, std::back_inserter(whole.gaps));
  std::ranges::move(own.closing, std::back_inserter(whole.closing));
}

void write_closing_cases(const fs::path& file, const Coverage& coverage) {
  if (coverage.missing == 0) return;
  write_file(file, write_config(coverage.closing,
                                "Crosses the pairs of features that the other configs do not.\n"
                                "Written by `tilesmith check --close-gaps`."));
  print_note(fmt::format("{} closes the gaps with {} cases", file.string(), coverage.closing.size()));
}

// Every file that the check reads, but the configs in folders, which their extension protects.
std::vector<fs::path> inputs_of(const CheckOptions& options, const Workload& workload) {
  std::vector<fs::path> inputs = template_files(options.source.templates);
  inputs.insert(inputs.end(), options.source.configs.begin(), options.source.configs.end());
  inputs.insert(inputs.end(), workload.config.result_files.begin(), workload.config.result_files.end());
  for (const auto& [operation, grid] : workload.grids)
    inputs.insert(inputs.end(), grid.data_files.begin(), grid.data_files.end());
  return inputs;
}

void require_safe_reports(const CheckOptions& options, const Workload& workload) {
  if (!options.close_gaps.empty() && fs::exists(options.close_gaps)) {
    throw std::invalid_argument(options.close_gaps.string() +
                                " exists, and its cases would be lost; choose a new name");
  }
  require_safe_outputs({options.json, options.junit, options.close_gaps}, inputs_of(options, workload));
  require_distinct({options.json, options.junit, options.close_gaps, options.failures / "a minimal case"});
}

// One that cannot be written must not cost the others, after a sweep of hours.
void write_reports(const CheckOptions& options, const CheckReport& report) {
  std::exception_ptr failure;
  const auto attempt = [&](const std::function<void()>& write) {
    try {
      write();
    } catch (const std::exception&) {
      if (!failure) failure = std::current_exception();
    }
  };
  if (!options.json.empty()) attempt([&] { write_file(options.json, report.json()); });
  if (!options.junit.empty()) attempt([&] { write_file(options.junit, report.junit()); });
  if (!options.close_gaps.empty())
    attempt([&] { write_closing_cases(options.close_gaps, *report.coverage); });
  attempt([&] { fmt::print("{}", report.text()); });
  if (failure) std::rethrow_exception(failure);
}

int list_cases(const CheckOptions& options, Workload workload, const Target& target, int jobs,
               CheckReport report, const fs::path& output) {
  std::string lines;
  std::size_t count = 0;
  for (auto& [operation, grid] : workload.grids) {
    for (const std::size_t index :
         plan_check(operation->checker, std::move(grid.cases), options, target, jobs, report)) {
      const AnyCase& each = *report.results[index].of;
      lines += fmt::format("{} {}\n", each.id(), each.description());
      ++count;
    }
  }
  write_file(output, lines);
  // Cases count as skipped until they have run.
  print_note(fmt::format("{} would run on {} for {}; {} skipped, {} rejected", counted(count, "case"),
                         report.device.name, target.name, report.count(Status::skipped) - count,
                         report.count(Status::rejected)));
  return count > 0 ? exit_success : exit_check_failed;
}

}  // namespace

int check(const CheckOptions& options) {
  // Scripts read the list, so all else goes to stderr.
  const fs::path list_output = options.list ? reserve_standard_output() : "";
  const DeviceInfo device = choose_device(options.source.device);
  const Target target = choose_target(options.source.target, device);
  const Ranks ranks;
  const std::vector<SweepOptions> passes =
      passes_of(options, own_devices(options.source.device, device, ranks));
  Workload workload = load_workload(options.source.configs, target, device.multiprocessors);
  if (!is_follower()) require_safe_reports(options, workload);

  CheckReport report{device, target.name, options.seed, options.shard};
  if (options.case_id.empty()) report.unsupported = workload.config.unsupported;
  if (options.case_id.empty() && !options.allow_unsupported)
    report.unsupported_files = workload.unsupported_files();
  if (!options.shard.empty()) report.sweep = sweep_identity(options, workload, device);
  // Every rank must draw the same sample.
  const int jobs = std::stoi(ranks.broadcast(std::to_string(ranks.size() * passes.front().compile_jobs)));
  if (options.list)
    return list_cases(options, std::move(workload), target, jobs, std::move(report), list_output);
  if (!is_follower() && (options.coverage || !options.close_gaps.empty())) report.coverage.emplace();
  for (auto& [operation, grid] : workload.grids) {
    const std::size_t first = report.results.size();
    run_passes(*operation, report.results,
               plan_check(operation->checker, std::move(grid.cases), options, target, jobs, report), passes,
               options, target, ranks);
    if (report.coverage)
      add_coverage(*report.coverage, operation->checker, std::span(report.results).subspan(first), target,
                   !options.close_gaps.empty());
  }
  if (is_follower()) return exit_success;
  write_reports(options, report);
  return report.is_pass() ? exit_success : exit_check_failed;
}

}  // namespace tilesmith
