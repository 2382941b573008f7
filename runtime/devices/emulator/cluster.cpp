#include "runtime/devices/emulator/cluster.hpp"

#include <fmt/format.h>

#include "runtime/core/error.hpp"
#include "runtime/devices/emulator/global_memory.hpp"

namespace tilesmith::emulator {
namespace {

using tsm::host::Access;

constexpr int asynchronous_agents_per_block = 64;

// Stacks are kept from launch to launch.
Fiber& fiber_number(std::size_t number) {
  thread_local std::deque<Fiber> fibers;
  while (fibers.size() <= number) fibers.emplace_back();
  return fibers[number];
}

}  // namespace

Cluster::Cluster(const Kernel& kernel, const tsm::host::HostKernel& code, const Launch& launch,
                 int first_block)
    : kernel_(kernel),
      code_(code),
      launch_(launch),
      most_agents_(static_cast<std::size_t>(kernel.cluster_size()) *
                   (kernel.threads + asynchronous_agents_per_block)) {
  for (int rank = 0; rank < kernel.cluster_size(); ++rank) {
    Block& block = blocks_.emplace_back(
        Block{first_block + rank, SharedMemory(kernel.shared_bytes, agents_), kernel.threads});
    block.warps.resize(ceil_div(kernel.threads, code.wave_size));
    block.warpgroups.resize(ceil_div(kernel.threads, warpgroup_threads));
    for (int index = 0; index < kernel.threads; ++index) {
      const auto agent = static_cast<u32>(agents_.size());
      agents_.push_back({Agent::Kind::thread, block.index, index});
      Thread& thread =
          threads_.emplace_back(Thread{&block, index, agent, &fiber_number(agent), Clock(most_agents_)});
      thread.clock.tick(agent);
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
  } catch (...) {
    failure_ = std::current_exception();
  }
  thread.done = true;
  --thread.block->running;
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
  current_->fiber->suspend();
}

u32 Cluster::new_agent(Agent::Kind kind) {
  if (agents_.size() == most_agents_) throw Fault("more mbarriers and asynchronous queues than are emulated");
  const int thread =
      current_->index - (kind == Agent::Kind::product ? current_->index % warpgroup_threads : 0);
  agents_.push_back({kind, current_->block->index, thread});
  return agents_.size() - 1;
}

tsm::host::ThreadPlace Cluster::place() { return {current_->index, current_->block->index, launch_.blocks}; }

void Cluster::fault(const char* message) { throw Fault(message); }

void Cluster::wait_for_previous_kernel() { current_->may_touch_global = true; }

void* Cluster::reach(u64 address, u64 bytes, u64 alignment, Access access) const {
  const Region& region = reach_global(launch_.regions, address, bytes, alignment, access);
  if (!current_->may_touch_global && !region.is_constant) {
    throw Fault(fmt::format("access to global memory before wait_for_previous_kernel: {} is not constant",
                            region.name));
  }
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

void Cluster::order_memory(const std::vector<Thread*>& threads) {
  common_ = threads.front()->clock;
  for (const Thread* thread : threads) common_.learn(thread->clock);
  for (Thread* thread : threads) {
    thread->clock = common_;
    thread->clock.tick(thread->agent);
  }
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
  meet_warp("sync_warp in warp", [&](const std::vector<Thread*>& lanes) { order_memory(lanes); });
}

void Cluster::sync_threads(int id, int threads) {
  if (id < 0 || id >= 16 || threads % code_.wave_size != 0) {
    throw Fault(fmt::format("illegal barrier {} of {} threads", id, threads));
  }
  meet(current_->block->barriers[id], "barrier", id, threads == 0 ? kernel_.threads : threads,
       [&](const std::vector<Thread*>& all) { order_memory(all); });
}

void Cluster::sync_cluster() {
  meet(cluster_barrier_, "the barrier of cluster", blocks_.front().index / kernel_.cluster_size(),
       threads_.size(), [&](const std::vector<Thread*>& all) { order_memory(all); });
}

}  // namespace tilesmith::emulator
