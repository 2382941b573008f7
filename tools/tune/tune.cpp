#include "tools/tune/tune.hpp"

#include <fmt/core.h>

#include "tools/common/console.hpp"
#include "tools/common/devices.hpp"
#include "tools/common/quantities.hpp"
#include "tools/interface/workload.hpp"
#include "tools/tune/publish.hpp"
#include "tools/tune/queue.hpp"

namespace tilesmith {
namespace {

constexpr double usual_budget_seconds = 600;

double budget_of(const TuneOptions& options) {
  if (!options.budget.empty()) return seconds_of("--budget", options.budget);
  return options.exhaustive ? std::numeric_limits<double>::infinity() : usual_budget_seconds;
}

// The first operation comes last, since its search takes whatever time it is given.
using AllTasks = std::map<const Operation*, Tasks, std::greater<>>;

std::size_t count_of(const AllTasks& all) {
  std::size_t count = 0;
  for (const auto& [operation, tasks] : all) count += tasks.size();
  return count;
}

// This shard's, for the operations that have any. The first operation stands for an empty shard.
AllTasks load_tasks(const TuneOptions& options, const Target& target) {
  TuneInputs inputs = read_tune_inputs(options.source.configs, options.matrices, target);
  for (const std::string& line : inputs.has_calls ? inputs.calls.summary() : std::vector<std::string>{})
    fmt::print("{}\n", line);
  if (!inputs.config_files.empty()) inputs.config = load_workload(inputs.config_files, target).config;
  AllTasks all;
  for (const Operation& operation : tuned_operations())
    all[&operation] = operation.tuner->tasks_of(inputs, target);
  if (count_of(all) == 0) throw std::invalid_argument("there is nothing to tune");
  for (auto& [operation, tasks] : all) keep_shard(tasks, options.shard);
  std::erase_if(all, [](const auto& own) { return own.second.empty(); });
  return all.empty() ? AllTasks{{&tuned_operations().front(), {}}} : all;
}

// Times from another GPU stay in their file, and take no part. Returns how many those are.
std::size_t keep_gpu(Results& results, const std::string& gpu) {
  return std::erase_if(results, [&](const AnyResult& result) { return result.gpu != gpu; });
}

// Whatever would keep the results from being saved is found before any is measured.
Results open_folder(const fs::path& path, const std::string& gpu) {
  TuningFolder folder(path);
  Notes notes;
  Results results = folder.results(notes);
  print_notes(notes);
  folder.require_tuning_kept(results);
  folder.save_results();
  if (const std::size_t foreign = keep_gpu(results, gpu); foreign > 0)
    print_note(
        fmt::format("{}: {} results from other GPUs are not used; they stay there, and merge --gpu "
                    "builds their library",
                    path.string(), foreign));
  return results;
}

// The folder is read again, since other runs may share it. Returns whether anything has a winner.
bool publish_run(const AllTasks& all, const std::string& gpu, const Target& target,
                 const TuneOptions& options) {
  TuningFolder folder(options.publish.output);
  Notes told;
  Results results = folder.results(told);
  folder.require_tuning_kept(results);
  keep_gpu(results, gpu);
  std::map<const Operation*, Cases> untuned;
  for (const auto& [operation, tasks] : all)
    untuned[operation] = operation->tuner->untuned_cases(tasks, results, target);
  const bool has_any = has_winner(results, target);
  // Without a winner, a library is replaced only since it may hold a kernel that has now failed.
  const auto has_failure = [&](const Operation& each) {
    return !each.results->failed_kernels(results, target).empty();
  };
  if (has_any || (std::ranges::any_of(tuned_operations(), has_failure) &&
                  fs::exists(options.publish.output / table_file_name)))
    publish_results(results, untuned, folder, options.publish, options.source, target);
  return has_any;
}

}  // namespace

int tune(const TuneOptions& options) {
  const SourceOptions& source = options.source;
  TuningSetup setup{{}, budget_of(options), options.exhaustive, options.seed, source.templates};
  if (options.dry_run) {
    setup.target = choose_target(source.target, std::nullopt);
    for (const auto& [operation, tasks] : load_tasks(options, setup.target))
      operation->tuner->print_plan(tasks, setup);
    return exit_success;
  }
  if (options.publish.output.empty())
    throw std::invalid_argument("--output is required, unless --dry-run is given");
  require_library_folder(options.publish.output);
  const Ranks ranks;
  const std::vector<DeviceInfo> gpus =
      own_devices(source.device, open_gpu(source.device, "tune")->info(), ranks);
  const DeviceInfo& gpu = gpus.front();
  setup.target = choose_target(source.target, gpu);
  setup.target.multiprocessors = gpu.multiprocessors;
  const AllTasks all = load_tasks(options, setup.target);
  setup.templates = Templates(source.templates).folder();  // a bad one fails before the output is touched
  setup.compilers = std::max(1, source.jobs.value_or(available_cores()) / static_cast<int>(gpus.size()));
  setup.versions = fmt::format("tilesmith {}, {}, driver {}", TILESMITH_VERSION,
                               compiler_version(setup.target), gpu.driver_version);

  const Results known = is_follower() ? Results{} : open_folder(options.publish.output, gpu.name);
  std::size_t failures = 0;
  for (const auto& [operation, tasks] : all) {
    TuningQueue queue{
        *operation, tasks, setup, gpus, options.publish.output / operation->results->files().results, known};
    if (!tasks.empty())
      queue.setup.seconds *= static_cast<double>(tasks.size()) / static_cast<double>(count_of(all));
    const Tally tally = run_queue(queue, ranks);
    failures += tally.failures;
    if (!operation->tuner->announces_results())
      fmt::print("{} new results on {}; {} more were in {} already\n", tally.measured, gpu.name, tally.known,
                 queue.file.string());
  }
  if (is_follower()) return exit_success;
  const bool is_fruitless = !publish_run(all, gpu.name, setup.target, options) && count_of(all) > 0;
  return failures > 0 || is_fruitless ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
