// Happens-before, by vector clocks. Threads take turns here, so results alone would hide most races; an
// access is judged by whether synchronisation orders it, whichever order it happened to run in.
#pragma once

#include <algorithm>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

#include "tsm/base.h"

// For the emulator's inner loops: a second build of the function, which the loader picks where it can run.
#if defined(__x86_64__) && !defined(__clang__)
#define TSM_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define TSM_WIDE_VECTORS
#endif

namespace tilesmith::emulator {

using tsm::i64;
using tsm::u16;
using tsm::u32;
using tsm::u64;

// What a kernel did wrong. The cluster adds the kernel and the thread.
class Fault : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

// Which of their aligned 16 bytes these are.
inline u32 byte_mask(u64 address, u64 bytes) { return ((1U << bytes) - 1) << address % 16; }

// Whatever can touch shared memory. Asynchronous work has agents of its own, whose progress a thread learns
// only by waiting.
struct Agent {
  enum class Kind { thread, copy, product, store };
  Kind kind;
  int block;
  int thread;               // for a product, the first of its warpgroup
  std::vector<u32> fences;  // a thread's time at each fence_async_proxy
  std::vector<u32> drains;  // and wherever its loads must have returned: those, barriers, and wgmma_commit
};

struct Epoch {
  static constexpr u32 in_flight = ~u32{0};  // a thread's own copy before its wait, which nobody knows

  u32 agent = 0;
  u32 time = 0;  // 0: never

  bool operator==(const Epoch&) const = default;
};

// After a barrier its threads know the same but for their own times, so they share the rest until one of them
// learns more.
class Clock {
 public:
  explicit Clock(std::size_t agents) : times_(new u32[agents]{}), agents_(agents) {}

  // That of a thread, which starts by knowing what `known` does.
  Clock(const Clock& known, u32 thread) : times_(known.times_), agents_(known.agents_), own_{thread, 1} {}

  bool knows(Epoch epoch) const {
    return epoch.time <= (epoch.agent == own_.agent ? own_.time : times_[epoch.agent]);
  }
  Epoch now() const { return own_; }
  void tick() { ++own_.time; }

  void learn(Epoch epoch) {
    if (!knows(epoch)) unshared()[epoch.agent] = epoch.time;
  }
  void learn(const Clock& other);

  // Each of these threads' clocks learns the others, and ticks.
  static void synchronise(std::span<Clock* const> clocks);
  // What every one of these threads' clocks knows.
  static Clock common_to(std::span<Clock* const> clocks);

 private:
  u32* unshared();

  std::shared_ptr<u32[]> times_;
  std::size_t agents_;
  Epoch own_{~u32{0}, 0};  // a thread's, in place of its entry
};

// A cluster's agents, and what its barriers have ordered so far. Every thread takes part in those, so all
// that is still to happen comes after.
struct ClusterOrder {
  // Whether a thread's write is followed by a fence_async_proxy of its own that is known too.
  bool is_fenced(Epoch written, const Clock& known) const;
  // The same for a read. An arrival on an mbarrier can overtake a load, and so can the copy that it lets
  // start.
  bool is_drained(Epoch read, const Clock& known) const;
  void drain(const Clock& thread) { agents[thread.now().agent].drains.push_back(thread.now().time); }

  std::vector<Agent> agents;
  Clock finished;   // before any barrier: a read is over, but a write need not be visible
  Clock published;  // before one that was not relaxed
};

}  // namespace tilesmith::emulator
