// One cluster of blocks, running: a fiber for each thread. cluster.cpp has threads and barriers, and
// cluster_async.cpp has mbarriers, bulk copies and wgmma.
#pragma once

#include <deque>
#include <map>

#include "runtime/devices/device.hpp"
#include "runtime/devices/emulator/fiber.hpp"
#include "runtime/devices/emulator/overlap.hpp"
#include "runtime/devices/emulator/tensor_core.hpp"

namespace tilesmith::emulator {

class Cluster final : public tsm::host::Machine {
 public:
  Cluster(const Kernel& kernel, const tsm::host::HostKernel& code, const Launch& launch, Overlap& overlap,
          int first_block);

  // Throws TSM_DEVICE_ERROR at the first fault, naming the kernel, the block and the thread.
  void run();

  tsm::host::ThreadPlace place() override;
  void fault(const char* message) override;
  void* global(u64 address, int bytes, tsm::host::Access access) override;
  void* shared(u32 address, int bytes, tsm::host::Access access) override;
  const void* peer_shared(u32 address, int bytes, int rank) override;
  void gather_warp(const char* instruction, void* own, void (*act)(void* const* lanes, int count)) override;
  void sync_warp() override;
  void sync_threads(int id, int threads) override;
  void sync_cluster() override;
  void sync_cluster_relaxed() override;
  void wait_for_previous_kernel() override;
  void run_beside_previous_kernel() override;
  void let_next_kernel_start() override;

  void copy_async(u32 to, u64 from, int size, int bytes) override;
  void copy_commit() override;
  void arrive_after_copies(u32 barrier) override;
  void copy_wait(int pending) override;
  void mbarrier_init(u32 barrier, int arrivals) override;
  void publish_mbarriers() override;
  void mbarrier_arrive(u32 barrier, int rank, int expected_bytes) override;
  void mbarrier_wait(u32 barrier, int parity) override;
  void tensor_load(u32 to, const tsm::TensorMap& map, int inner, int outer, int batch, u32 barrier,
                   u16 blocks) override;
  void bulk_load(u32 to, u64 from, int bytes, u32 barrier, u16 blocks) override;
  void store_to_peer(u32 to, const void* sixteen_bytes, u32 barrier, int rank) override;
  void bulk_prefetch(u64 from, int bytes) override;
  void tensor_store(const tsm::TensorMap& map, int inner, int outer, int batch, u32 from) override;
  void tensor_store_wait(int pending) override;
  void fence_async_proxy() override;
  void store_matrices(u32 line, const u32* registers, bool transposed) override;
  void wgmma_fence() override;
  void wgmma(const tsm::host::Wgmma& product) override;
  void lend_registers(const tsm::Pack<u32, 4>& operand) override;
  void wgmma_commit() override;
  void wgmma_wait(int pending) override;

 private:
  struct Block;

  struct ThreadCopy {
    i64 commit;  // how many came before it
    u32 address;
    int size;
  };

  struct LentRegisters {
    u32 commit;  // the time of the product that reads them
    const tsm::Pack<u32, 4>* place;
    tsm::Pack<u32, 4> values;
  };

  struct Thread {
    Block* block;
    int index;
    u32 agent;
    Fiber* fiber;
    Clock clock;
    bool done = false;
    bool has_waited = false;               // for the previous kernel
    bool runs_beside = false;              // that one, instead
    std::pair<const char*, u32> waits_at;  // for the report of a deadlock

    // What it brings to a collective instruction, or takes from it.
    u32 word = 0;
    const u32* registers = nullptr;
    void* operands = nullptr;
    bool publishes = false;

    i64 copy_commits = 0;
    std::vector<ThreadCopy> copies;  // in flight
    Epoch last_store;
    Epoch last_commit;
    bool is_fenced = false;
    std::vector<tsm::host::Wgmma> issued;
    std::vector<std::pair<u32, int*>> in_flight;  // a commit's time, and an accumulator's counter
    std::vector<LentRegisters> lent;
  };

  // Threads that have come to a collective instruction, and wait for the rest.
  struct Meeting {
    const char* instruction = nullptr;
    std::size_t expected = 0;
    std::vector<Thread*> present;
  };

  struct Mbarrier {
    int arrivals;
    int pending;
    i64 pending_bytes;
    Epoch initialised;
    Epoch phase;  // its agent stands for the copies that complete on it; phases count from 1
    Clock arrived;
    Clock completed;
    std::vector<Thread*> waiting;
    Epoch fenced;               // by publish_mbarriers
    bool is_published = false;  // to the whole cluster
  };

  // The last that an agent from outside did in a block, which must not exit before that.
  struct Visit {
    u32 time = 0;
    const char* deed = nullptr;
  };

  struct Warpgroup {
    Meeting meeting;
    Epoch last_commit;
  };

  struct Block {
    int index;
    SharedMemory shared;
    int running;
    std::array<Meeting, 16> barriers;
    std::vector<Meeting> warps;
    std::vector<Warpgroup> warpgroups;
    std::map<u32, Mbarrier> mbarriers;
    std::vector<Visit> visits;  // by agent
  };

  void run_thread(Thread& thread);
  void check_exit(const Block& block) const;
  [[noreturn]] void report(const Thread& thread, const std::string& symptom) const;
  void wait_at(const char* what, u32 which);
  u32 new_agent(Agent::Kind kind);
  Epoch now() const { return current_->clock.now(); }
  void* reach(u64 address, u64 bytes, u64 alignment, tsm::host::Access access) const;

  // The last thread to come calls `act` with all of them, in the order of their indices.
  template <class Action>
  void meet(Meeting& meeting, const char* instruction, u32 which, std::size_t expected, const Action& act);
  template <class Action>
  void meet_warp(const char* instruction, const Action& act);
  std::span<Clock* const> clocks_of(const std::vector<Thread*>& threads);
  void meet_cluster(bool publishes);

  Block& block_of_rank(int rank);
  void visit(Block& block, Epoch when, const char* deed);
  Mbarrier& mbarrier_at(Block& block, u32 address);
  void complete_if_ready(Mbarrier& barrier);
  template <class Copy>
  void copy_to_blocks(u16 blocks, u32 barrier, int bytes, const Copy& copy);

  const Kernel& kernel_;
  const tsm::host::HostKernel& code_;
  const Launch& launch_;
  Overlap& overlap_;
  std::size_t most_agents_;
  ClusterOrder order_;
  std::deque<Block> blocks_;
  std::deque<Thread> threads_;
  Meeting cluster_barrier_;
  std::deque<Thread*> ready_;
  Thread* current_ = nullptr;
  std::exception_ptr failure_;
  std::vector<Clock*> clocks_;  // scratch
};

template <class Action>
void Cluster::meet(Meeting& meeting, const char* instruction, u32 which, std::size_t expected,
                   const Action& act) {
  if (meeting.present.empty()) {
    meeting.instruction = instruction;
    meeting.expected = expected;
  } else if (meeting.instruction != instruction || meeting.expected != expected) {
    throw Fault(std::string("divergent threads: one is at ") + instruction +
                " while others wait at another " + meeting.instruction);
  }
  meeting.present.push_back(current_);
  if (meeting.present.size() < expected) return wait_at(instruction, which);
  // They mostly come in order, but for the last to come before, which goes on first.
  std::vector<Thread*>& present = meeting.present;
  const auto second_run = std::ranges::is_sorted_until(present, {}, &Thread::agent);
  std::ranges::rotate(present, second_run);
  if (!std::ranges::is_sorted(present, {}, &Thread::agent)) std::ranges::sort(present, {}, &Thread::agent);
  act(meeting.present);
  for (Thread* thread : meeting.present) {
    if (thread != current_) ready_.push_back(thread);
  }
  meeting.present.clear();
}

template <class Action>
void Cluster::meet_warp(const char* instruction, const Action& act) {
  const int warp = current_->index / code_.wave_size;
  const int lanes = std::min(code_.wave_size, kernel_.threads - warp * code_.wave_size);
  meet(current_->block->warps[warp], instruction, warp, lanes, act);
}

}  // namespace tilesmith::emulator
