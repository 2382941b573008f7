#include "tools/tune/queue.hpp"

#include <fmt/core.h>

#include <chrono>

#include "support/parallel.hpp"
#include "tools/common/progress.hpp"
#include "tools/interface/all_results.hpp"
#include "tools/tune/tuning_folder.hpp"

namespace tilesmith {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(NewResult, line, failures, announcement)

namespace {

using Clock = std::chrono::steady_clock;

double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

// The leader's side: it hands out the tasks, and saves the results.
class Coordinator {
 public:
  explicit Coordinator(const TuningQueue& queue) : queue_(queue) {
    for (const AnyResult& result : queue.known) {
      if (result.operation != &queue.operation) continue;
      earlier_[result.problem] += queue.operation.results->line_of(result);
      ++tally.known;
    }
  }

  // An empty question asks for a task, and gets its index with a line for each known result. Any other is a
  // NewResult.
  std::string answer(const std::string& question) {
    if (!question.empty()) return save(nlohmann::json::parse(question));
    if (next_ == queue_.tasks.size()) return "";
    progress_.show(next_, queue_.tasks.size());
    const std::size_t index = next_++;
    return fmt::format("{}\n{}", index, earlier_[queue_.tasks[index].problem]);
  }

  Tally tally;

 private:
  std::string save(const NewResult& found) {
    const AnyResult result = decode_result(queue_.operation, found.line);
    const std::string& gpu = queue_.gpus.front().name;
    if (result.gpu != gpu)
      throw std::runtime_error(fmt::format("the ranks have different GPUs: {} and {}", gpu, result.gpu));
    save_result(queue_.file, found.line);
    earlier_[result.problem] += found.line;  // two tasks may name copies of one file
    ++tally.measured;
    tally.failures += found.failures.size();
    if (!found.failures.empty() || !found.announcement.empty()) progress_.clear();
    for (const std::string& failure : found.failures) fmt::print(stderr, "FAILED {}\n", failure);
    if (!found.announcement.empty()) fmt::print("{}\n", found.announcement);
    return "";
  }

  const TuningQueue& queue_;
  std::map<std::string, std::string> earlier_;
  std::size_t next_ = 0;
  Progress progress_{"tuning"};
};

}  // namespace

Tally run_queue(const TuningQueue& queue, const Ranks& ranks) {
  const Clock::time_point start = Clock::now();
  const Tuner& tuner = *queue.operation.tuner;
  const Tasks& tasks = queue.tasks;
  const int threads = tuner.searchers_per_gpu() * static_cast<int>(queue.gpus.size());
  std::vector<double> weight_from(tasks.size() + 1);
  for (std::size_t i = tasks.size(); i-- > 0;) weight_from[i] = weight_from[i + 1] + tasks[i].weight;

  const auto tune_one = [&](const std::vector<std::string>& lines, Searcher& searcher, const Ranks::Ask& ask,
                            const std::atomic<bool>& stopped) {
    const std::size_t index = std::stoul(lines.front());
    Results known;
    for (const std::string& line : std::span(lines).subspan(1, lines.size() - 2))
      known.push_back(decode_result(queue.operation, line));
    // Half goes by weight, and half evenly, since compiling takes a light problem as long as a heavy one.
    // What earlier problems did not use goes to the later ones.
    const double claim =
        (tasks[index].weight / weight_from[index] + 1.0 / static_cast<double>(tasks.size() - index)) / 2;
    const double share = std::min(1.0, threads * ranks.size() * claim);
    const double allowance = share * (queue.setup.seconds - seconds_since(start));
    const Budget budget{
        [allowance, own_start = Clock::now()] { return seconds_since(own_start) / allowance; },
        [&] { return stopped || seconds_since(start) >= queue.setup.seconds; }};
    searcher.tune(tasks[index], known, budget, [&](const NewResult& result) {
      ask(nlohmann::json(result).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
    });
  };

  Coordinator coordinator(queue);
  ranks.distribute([&](const std::string& question) { return coordinator.answer(question); },
                   [&](const Ranks::Ask& ask) {
                     on_threads(threads, [&](std::size_t thread, const std::atomic<bool>& stopped) {
                       std::unique_ptr<Searcher> searcher;
                       for (std::string task = ask(""); !task.empty() && !stopped; task = ask("")) {
                         if (!searcher)
                           searcher =
                               tuner.new_searcher(tasks, queue.gpus[thread % queue.gpus.size()], queue.setup);
                         tune_one(split(task, "\n"), *searcher, ask, stopped);
                       }
                     });
                   });
  return coordinator.tally;
}

}  // namespace tilesmith
