#include "tools/harness/timing.hpp"

#include <unistd.h>

#include <algorithm>

#include "support/cache.hpp"

namespace tilesmith {
namespace {

// By replay, and then by round.
std::vector<std::vector<double>> take_turns(const std::vector<std::unique_ptr<Replay>>& replays, int rounds,
                                            int settling_rounds) {
  std::vector<std::vector<double>> times(replays.size());
  for (int round = 0; round < settling_rounds + rounds; ++round) {
    for (std::size_t turn = 0; turn < replays.size(); ++turn) {
      const std::size_t which = (round + turn) % replays.size();
      const double time = replays[which]->run();
      if (round >= settling_rounds) times[which].push_back(time);
    }
  }
  return times;
}

std::vector<double> medians_of(const std::vector<std::vector<double>>& times) {
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

}  // namespace

// The cache may be shared between machines, and job schedulers give every process its own cuda:0.
FileLock lock_gpu(const DeviceInfo& device) {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  const char* const visible = std::getenv(device.is_amd() ? "ROCR_VISIBLE_DEVICES" : "CUDA_VISIBLE_DEVICES");
  return cache_lock(digest(host.data() + device.id + (visible != nullptr ? visible : "")) + ".gpu");
}

Replay::Handle Replay::create(int (*make)(void**, unsigned), int (*destroy)(void*)) const {
  void* handle = nullptr;
  graphs_.check(make(&handle, 0), "create a stream or an event");
  return {handle, destroy};
}

Replay::Replay(const Spacer& spacer, int copies, double microseconds, const Enqueue& enqueue, double hopeless)
    : spacer_(spacer),
      current_(spacer.gpu().make_current()),
      graphs_(spacer.gpu().graphs()),
      stream_(create(graphs_.create_stream, graphs_.destroy_stream)),
      start_(create(graphs_.create_event, graphs_.destroy_event)),
      stop_(create(graphs_.create_event, graphs_.destroy_event)),
      replay_(nullptr, graphs_.destroy_replay) {
  capture(copies, enqueue);
  run();
  rough_time_ = run();
  const int rounds = static_cast<int>(std::clamp(microseconds / (rough_time_ * copies), 1.0, 1000.0));
  if (rounds == 1 || rough_time_ > hopeless) return;
  capture(copies * rounds, enqueue);
  run();
}

void Replay::capture(int launches, const Enqueue& enqueue) {
  constexpr int thread_local_mode = 1;  // so that the threads of other GPUs may allocate meanwhile
  graphs_.check(graphs_.begin_capture(stream_.get(), thread_local_mode), "begin a capture");
  std::exception_ptr failure;
  try {
    for (int turn = 0; turn < launches; ++turn) {
      enqueue(turn, stream_.get());
      spacer_.launch(stream_.get());
    }
  } catch (...) {
    failure = std::current_exception();
  }
  void* graph = nullptr;
  const int ended = graphs_.end_capture(stream_.get(), &graph);
  const Handle owner(graph, graphs_.destroy_graph);
  if (failure) std::rethrow_exception(failure);
  graphs_.check(ended, "end a capture");
  void* replay = nullptr;
  graphs_.check(graphs_.instantiate(&replay, graph, 0), "instantiate a graph");
  replay_.reset(replay);
  launches_ = launches;
}

double Replay::run() {
  graphs_.check(graphs_.record(start_.get(), stream_.get()), "record an event");
  graphs_.check(graphs_.launch(replay_.get(), stream_.get()), "launch a graph");
  graphs_.check(graphs_.record(stop_.get(), stream_.get()), "record an event");
  graphs_.check(graphs_.wait_for_stream(stream_.get()), "finish the GPU's work");
  float milliseconds = 0;
  graphs_.check(graphs_.elapsed_milliseconds(&milliseconds, start_.get(), stop_.get()), "read a timer");
  return 1000.0 * milliseconds / launches_;
}

std::vector<double> time_in_turns(const std::vector<std::unique_ptr<Replay>>& replays, int rounds,
                                  int settling_rounds) {
  return medians_of(take_turns(replays, rounds, settling_rounds));
}

std::vector<double> time_relatively(const std::vector<std::unique_ptr<Replay>>& replays, int rounds,
                                    int settling_rounds) {
  std::vector<std::vector<double>> times = take_turns(replays, rounds, settling_rounds);
  std::vector<double> totals(rounds);
  for (const std::vector<double>& own : times)
    std::ranges::transform(totals, own, totals.begin(), std::plus());
  const double usual_total = median(totals);
  for (std::vector<double>& own : times) {
    for (int round = 0; round < rounds; ++round) own[round] *= usual_total / totals[round];
  }
  return medians_of(times);
}

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace tilesmith
