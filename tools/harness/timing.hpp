// Times launches on a GPU: replayed from a graph, and in turns.
#pragma once

#include <chrono>
#include <functional>

#include "support/files.hpp"
#include "tools/harness/spacer.hpp"

namespace tilesmith {

// Whoever times kernels holds this, so that the user's processes and their threads take turns at a GPU.
FileLock lock_gpu(const DeviceInfo& device);

// A graph of launches. The spacer follows each one, and counts in its time.
class Replay {
 public:
  using Enqueue = std::function<void(int turn, Stream stream)>;

  // Captures whole rounds of `copies` launches, for about `microseconds` in all; or only one round, if a
  // launch takes longer than `hopeless`. It runs on the spacer's GPU, and the spacer must outlive it.
  Replay(const Spacer& spacer, int copies, double microseconds, const Enqueue& enqueue,
         double hopeless = std::numeric_limits<double>::infinity());

  // Microseconds a launch, in that first round.
  double rough_time() const { return rough_time_; }

  // Runs the graph once; microseconds a launch.
  double run();

 private:
  using Handle = std::unique_ptr<void, int (*)(void*)>;

  Handle create(int (*make)(void**, unsigned), int (*destroy)(void*)) const;
  void capture(int launches, const Enqueue& enqueue);

  const Spacer& spacer_;
  std::shared_ptr<void> current_;
  const GraphFunctions& graphs_;
  Handle stream_;
  Handle start_;
  Handle stop_;
  Handle replay_;
  int launches_ = 0;
  double rough_time_ = 0;
};

// Long enough that the card's power limit tells.
constexpr double round_microseconds = 4000;

// Each replay's median. They take turns, and each goes first in turn, after some rounds that only bring the
// card to the clock that it holds under this load.
std::vector<double> time_in_turns(const std::vector<std::unique_ptr<Replay>>& replays, int rounds,
                                  int settling_rounds = 8);

// The same, but each round is first scaled to the usual length, since the clock moves more than close rivals
// differ.
std::vector<double> time_relatively(const std::vector<std::unique_ptr<Replay>>& replays, int rounds,
                                    int settling_rounds);

// By the host's clock.
template <class Action>
double microseconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

double median(std::vector<double> values);

}  // namespace tilesmith
