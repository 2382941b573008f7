#include "runtime/devices/emulator/cluster.hpp"

#include <fmt/format.h>

#include "runtime/devices/emulator/global_memory.hpp"
#include "runtime/model/error.hpp"

namespace tilesmith::emulator {
namespace {

using tsm::host::Access;

constexpr int asynchronous_agents_per_block = 64;

// Stacks are kept from launch to launch.
Fiber& fiber_number(std::size_t number) {
  thread_local std::deque<Fiber> fibers;
  while (fibers.size() <= number) fibers.emplace_back(fibers.size());
  return fibers[number];
}

}  // namespace

Cluster::Cluster(const Kernel& kernel, const tsm::host::HostKernel& code, const Launch& launch,
                 Overlap& overlap, int first_block)
    : kernel_(kernel),
      code_(code),
      launch_(launch),
      overlap_(overlap),
      most_agents_(static_cast<std::size_t>(kernel.cluster_size()) *
                   (kernel.threads + asynchronous_agents_per_block)),
      order_{{}, Clock(most_agents_), Clock(most_agents_)} {
  for (int rank = 0; rank < kernel.cluster_size(); ++rank) {
    Block& block = blocks_.emplace_back(
        Block{first_block + rank, SharedMemory(kernel.shared_bytes, order_), kernel.threads});
    block.warps.resize(ceil_div(kernel.threads, code.wave_size));
    block.warpgroups.resize(ceil_div(kernel.threads, warpgroup_threads));
    for (int index = 0; index < kernel.threads; ++index) {
      const auto agent = static_cast<u32>(order_.agents.size());
      order_.agents.push_back({Agent::Kind::thread, block.index, index});
      Thread& thread = threads_.emplace_back(
          Thread{&block, index, agent, &fiber_number(agent), Clock(order_.published, agent)});
      thread.fiber->restart([this, &thread] { run_thread(thread); });
      ready_.push_back(&thread);
    }
  }
}

void Cluster::run_thread(Thread& thread) {
  try {
    code_.run_thread(*this, launch_.arguments.data());
    if (!thread.issued.empty() || !thread.in_flight.empty())
      throw Fault("exit before the wait for an asynchronous product");
    if (!thread.clock.knows(thread.last_store)) throw Fault("exit before the wait for an asynchronous store");
    if (!thread.copies.empty()) throw Fault("exit before the wait for an asynchronous copy");
    if (thread.block->running == 1) check_exit(*thread.block);
  } catch (...) {
    failure_ = std::current_exception();
  }
  thread.done = true;
  --thread.block->running;
}

// A block lasts as long as its last thread, so it is enough that any of them waited.
void Cluster::check_exit(const Block& block) const {
  const auto first =
      threads_.begin() + static_cast<i64>(block.index - blocks_.front().index) * kernel_.threads;
  for (u32 agent = 0; agent < block.visits.size(); ++agent) {
    const Epoch when{agent, block.visits[agent].time};
    const auto waited = [&](const Thread& thread) { return thread.clock.knows(when); };
    if (order_.finished.knows(when) || std::any_of(first, first + kernel_.threads, waited)) continue;
    throw Fault(fmt::format("early exit of a block: nothing keeps block {} until {}", block.index,
                            block.visits[agent].deed));
  }
}

void Cluster::report(const Thread& thread, const std::string& symptom) const {
  throw Error(TSM_DEVICE_ERROR, fmt::format("{} (kernel {}, block {}, thread {})", symptom, kernel_.name,
                                            thread.block->index, thread.index));
}

void Cluster::run() {
  while (!ready_.empty()) {
    current_ = ready_.front();
    ready_.pop_front();
    current_->fiber->resume();
    try {
      if (failure_) std::rethrow_exception(failure_);
    } catch (const Fault& fault) {
      report(*current_, fault.what());
    }
  }

  std::map<std::string, int> stuck;
  for (const Thread& thread : threads_) {
    if (!thread.done) ++stuck[fmt::format("{} {}", thread.waits_at.first, thread.waits_at.second)];
  }
  if (stuck.empty()) return;
  std::vector<std::string> places;
  places.reserve(stuck.size());
  for (const auto& [where, count] : stuck) places.push_back(fmt::format("{} at {}", count, where));
  report(*std::ranges::find(threads_, false, &Thread::done),
         fmt::format("deadlock: every thread that is left waits, {}", fmt::join(places, ", ")));
}

void Cluster::wait_at(const char* what, u32 which) {
  current_->waits_at = {what, which};
  Fiber& own = *current_->fiber;
  if (ready_.empty()) return own.suspend();
  current_ = ready_.front();
  ready_.pop_front();
  own.hand_over(*current_->fiber);
}

u32 Cluster::new_agent(Agent::Kind kind) {
  if (order_.agents.size() == most_agents_)
    throw Fault("more mbarriers and asynchronous queues than are emulated");
  const int thread =
      current_->index - (kind == Agent::Kind::product ? current_->index % warpgroup_threads : 0);
  order_.agents.push_back({kind, current_->block->index, thread});
  return order_.agents.size() - 1;
}

tsm::host::ThreadPlace Cluster::place() { return {current_->index, current_->block->index, launch_.blocks}; }

void Cluster::fault(const char* message) { throw Fault(message); }

void Cluster::wait_for_previous_kernel() {
  current_->has_waited = true;
  overlap_.note_wait();
}

void Cluster::run_beside_previous_kernel() {
  current_->runs_beside = true;
  overlap_.note_run_beside();
}

void Cluster::let_next_kernel_start() {
  if (!current_->has_waited) overlap_.note_early_start();
}

void* Cluster::reach(u64 address, u64 bytes, u64 alignment, Access access) const {
  const Region& region = reach_global(launch_.regions, address, bytes, alignment, access);
  if (!current_->has_waited && !region.is_constant &&
      (!current_->runs_beside || overlap_.is_being_written(address, bytes))) {
    throw Fault(
        fmt::format("access to global memory before wait_for_previous_kernel: {} {}", region.name,
                    current_->runs_beside ? "is written by a kernel that may still run" : "is not constant"));
  }
  if (access != Access::read) overlap_.note_write(address, bytes);
  return pointer_to(address);
}

void* Cluster::global(u64 address, int bytes, Access access) {
  return reach(address, bytes, std::min(bytes, 16), access);
}

void* Cluster::shared(u32 address, int bytes, Access access) {
  SharedMemory& memory = current_->block->shared;
  if (access == Access::write) return memory.write(address, bytes, now(), current_->clock);
  if (access == Access::atomic) return memory.update(address, bytes, now(), current_->clock);
  return const_cast<void*>(memory.read(address, bytes, now(), current_->clock));
}

std::span<Clock* const> Cluster::clocks_of(const std::vector<Thread*>& threads) {
  clocks_.resize(threads.size());
  std::ranges::transform(threads, clocks_.begin(), [](Thread* thread) { return &thread->clock; });
  return clocks_;
}

void Cluster::gather_warp(const char* instruction, void* own, void (*act)(void* const* lanes, int count)) {
  current_->operands = own;
  meet_warp(instruction, [&](const std::vector<Thread*>& lanes) {
    std::array<void*, 64> operands{};
    std::ranges::transform(lanes, operands.begin(), &Thread::operands);
    act(operands.data(), static_cast<int>(lanes.size()));
  });
}

void Cluster::sync_warp() {
  meet_warp("sync_warp in warp",
            [&](const std::vector<Thread*>& lanes) { Clock::synchronise(clocks_of(lanes)); });
}

void Cluster::sync_threads(int id, int threads) {
  if (id < 0 || id >= 16 || threads % code_.wave_size != 0) {
    throw Fault(fmt::format("illegal barrier {} of {} threads", id, threads));
  }
  meet(current_->block->barriers[id], "barrier", id, threads == 0 ? kernel_.threads : threads,
       [&](const std::vector<Thread*>& all) {
         for (const Thread* thread : all) order_.drain(thread->clock);
         Clock::synchronise(clocks_of(all));
       });
}

void Cluster::sync_cluster() { meet_cluster(true); }

void Cluster::sync_cluster_relaxed() { meet_cluster(false); }

// Each thread chooses whether it publishes its own writes, and sees all that the others publish.
void Cluster::meet_cluster(bool publishes) {
  current_->publishes = publishes;
  meet(cluster_barrier_, "the barrier of cluster", blocks_.front().index / kernel_.cluster_size(),
       threads_.size(), [&](const std::vector<Thread*>& all) {
         for (const Thread* thread : all)
           (thread->publishes ? order_.published : order_.finished).learn(thread->clock);
         order_.finished.learn(order_.published);
         for (Thread* thread : all) {
           thread->clock.learn(order_.published);
           thread->clock.tick();
         }
         for (Block& block : blocks_) {
           for (auto& [address, barrier] : block.mbarriers)
             barrier.is_published = barrier.fenced.time != 0 || order_.published.knows(barrier.initialised);
         }
       });
}

}  // namespace tilesmith::emulator
