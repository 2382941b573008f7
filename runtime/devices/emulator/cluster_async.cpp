// Asynchronous work is done at once, but is recorded under its own agent: a thread that has not waited for it
// does not know it, and faults when it touches the same memory.
#include <fmt/core.h>

#include <cstring>

#include "runtime/devices/emulator/cluster.hpp"
#include "runtime/devices/emulator/global_memory.hpp"
#include "runtime/devices/emulator/tensor_map.hpp"

namespace tilesmith::emulator {
namespace {

using tsm::host::Access;

// All but the last `pending` of an agent's steps.
Epoch all_but(Epoch last, int pending) { return {last.agent, last.time - std::min<u32>(last.time, pending)}; }

}  // namespace

void Cluster::copy_async(u32 to, u64 from, int size, int bytes) {
  if (from % size != 0 || bytes < 0 || bytes > size) {
    throw Fault(fmt::format("misaligned asynchronous copy: {} of {} bytes", bytes, size));
  }
  void* const target =
      current_->block->shared.write(to, size, {current_->agent, Epoch::in_flight}, current_->clock);
  std::memset(target, 0, size);
  if (bytes > 0) std::memcpy(target, reach(from, bytes, size, Access::read), bytes);
  current_->copies.push_back({current_->copy_commits, to, size});
}

void Cluster::copy_commit() { ++current_->copy_commits; }

void Cluster::copy_wait(int pending) {
  std::vector<ThreadCopy>& copies = current_->copies;
  auto copy = copies.begin();
  for (; copy != copies.end() && copy->commit + pending < current_->copy_commits; ++copy)
    current_->block->shared.land(copy->address, copy->size, now());
  copies.erase(copies.begin(), copy);
}

const void* Cluster::peer_shared(u32 address, int bytes, int rank) {
  Block& block = block_of_rank(rank);
  if (&block == current_->block) return shared(address, bytes, Access::read);
  visit(block, now(), "a peer has read its shared memory");
  // An arrival on a peer's mbarrier releases only within the own block, so it publishes nothing here.
  return block.shared.read(address, bytes, now(), order_.published);
}

Cluster::Block& Cluster::block_of_rank(int rank) {
  if (rank >= std::ssize(blocks_)) throw Fault(fmt::format("the cluster has no block of rank {}", rank));
  return blocks_[rank];
}

void Cluster::visit(Block& block, Epoch when, const char* deed) {
  block.visits.resize(most_agents_);
  block.visits[when.agent] = {when.time, deed};
  if (block.running == 0) check_exit(block);
}

Cluster::Mbarrier& Cluster::mbarrier_at(Block& block, u32 address) {
  const auto found = block.mbarriers.find(address);
  if (found != block.mbarriers.end()) {
    Mbarrier& state = found->second;
    if (state.is_published || (&block == current_->block && current_->clock.knows(state.initialised)))
      return state;
    if (order_.finished.knows(state.initialised)) {
      throw Fault(
          fmt::format("missing publish_mbarriers: only a relaxed cluster barrier lies between the "
                      "initialisation of mbarrier {} and its use",
                      address));
    }
  }
  throw Fault(fmt::format("missing barrier: nothing orders the use of {}mbarrier {} after its initialisation",
                          &block == current_->block ? "" : "a peer's ", address));
}

void Cluster::mbarrier_init(u32 barrier, int arrivals) {
  current_->block->shared.write(barrier, sizeof(u64), now(), current_->clock);
  const Mbarrier state{arrivals,
                       arrivals,
                       0,
                       now(),
                       {new_agent(Agent::Kind::copy), 1},
                       Clock(most_agents_),
                       Clock(most_agents_),
                       {}};
  current_->block->mbarriers.insert_or_assign(barrier, state);
}

void Cluster::publish_mbarriers() {
  for (auto& [address, state] : current_->block->mbarriers) {
    if (state.initialised.agent == current_->agent && state.fenced.time == 0) state.fenced = now();
  }
  current_->clock.tick();
}

void Cluster::complete_if_ready(Mbarrier& barrier) {
  if (barrier.pending != 0 || barrier.pending_bytes != 0) return;
  barrier.arrived.learn(barrier.phase);
  barrier.completed = barrier.arrived;
  barrier.pending = barrier.arrivals;
  ++barrier.phase.time;
  ready_.insert(ready_.end(), barrier.waiting.begin(), barrier.waiting.end());
  barrier.waiting.clear();
}

void Cluster::mbarrier_arrive(u32 barrier, int rank, int expected_bytes) {
  Block& block = rank < 0 ? *current_->block : block_of_rank(rank);
  Mbarrier& state = mbarrier_at(block, barrier);
  if (&block != current_->block) visit(block, now(), "a peer has arrived on its mbarrier");
  if (state.pending == 0) throw Fault(fmt::format("mbarrier {} gets more arrivals than it expects", barrier));
  --state.pending;
  state.pending_bytes += expected_bytes;
  state.arrived.learn(current_->clock);
  current_->clock.tick();
  complete_if_ready(state);
}

// The copies land with the phase, and nothing else that the thread did is published.
void Cluster::arrive_after_copies(u32 barrier) {
  Mbarrier& state = mbarrier_at(*current_->block, barrier);
  if (state.pending == 0) throw Fault(fmt::format("mbarrier {} gets more arrivals than it expects", barrier));
  for (const ThreadCopy& copy : std::exchange(current_->copies, {}))
    current_->block->shared.land(copy.address, copy.size, state.phase);
  --state.pending;
  complete_if_ready(state);
}

void Cluster::mbarrier_wait(u32 barrier, int parity) {
  Mbarrier& state = mbarrier_at(*current_->block, barrier);
  while (static_cast<int>((state.phase.time - 1) % 2) == parity) {
    state.waiting.push_back(current_);
    wait_at("mbarrier", barrier);
  }
  current_->clock.learn(state.completed);
}

template <class Copy>
void Cluster::copy_to_blocks(u16 blocks, u32 barrier, int bytes, const Copy& copy) {
  const u32 mask = blocks != 0 ? blocks : 1U << (current_->block->index - blocks_.front().index);
  for (int rank = 0; mask >> rank != 0; ++rank) {
    if ((mask >> rank & 1) == 0) continue;
    Block& block = block_of_rank(rank);
    Mbarrier& state = mbarrier_at(block, barrier);
    const bool is_fenced = state.fenced.time != 0 &&
                           (order_.finished.knows(state.fenced) || current_->clock.knows(state.fenced));
    if (!is_fenced && !order_.is_fenced(state.initialised, current_->clock)) {
      throw Fault(
          fmt::format("missing publish_mbarriers: an asynchronous copy completes on mbarrier {}, whose "
                      "initialisation it may not see",
                      barrier));
    }
    visit(block, state.phase,
          &block == current_->block ? "its own copy has landed" : "a peer's multicast has landed");
    copy([&](u32 to, u32 length) { return block.shared.write(to, length, state.phase, current_->clock); });
    state.pending_bytes -= bytes;
    complete_if_ready(state);
  }
}

void Cluster::tensor_load(u32 to, const tsm::TensorMap& map, int inner, int outer, int batch, u32 barrier,
                          u16 blocks) {
  const TensorBox box(map, inner, outer, batch, to);
  copy_to_blocks(blocks, barrier, box.bytes(), [&](const auto& write) {
    for (int line = 0; line < box.lines(); ++line) {
      std::array<char, 128> bytes{};
      const u64 inside = box.bytes_inside(line);
      if (inside > 0)
        std::memcpy(bytes.data(), reach(box.global_address(line), inside, 16, Access::read), inside);
      box.round_loaded(bytes);
      for (u32 at = 0; at < box.line_bytes(); at += 16)
        std::memcpy(write(box.shared_address(line, at), 16), &bytes[at], 16);
    }
  });
}

void Cluster::bulk_load(u32 to, u64 from, int bytes, u32 barrier, u16 blocks) {
  if (bytes <= 0 || bytes % 16 != 0) throw Fault(fmt::format("misaligned bulk copy: {} bytes", bytes));
  const void* const source = reach(from, bytes, 16, Access::read);
  copy_to_blocks(blocks, barrier, bytes,
                 [&](const auto& write) { std::memcpy(write(to, bytes), source, bytes); });
}

// What a relaxed cluster barrier has seen finished may be overwritten.
void Cluster::store_to_peer(u32 to, const void* sixteen_bytes, u32 barrier, int rank) {
  Block& block = block_of_rank(rank);
  Mbarrier& state = mbarrier_at(block, barrier);
  visit(block, state.phase, "a peer's store has landed");
  std::memcpy(block.shared.write(to, 16, state.phase, order_.finished), sixteen_bytes, 16);
  state.pending_bytes -= 16;
  complete_if_ready(state);
}

void Cluster::bulk_prefetch(u64 from, int bytes) {
  reach_global(launch_.regions, from, bytes, 16, Access::read);
}

void Cluster::tensor_store(const tsm::TensorMap& map, int inner, int outer, int batch, u32 from) {
  Epoch& store = current_->last_store;
  if (store.time++ == 0) store.agent = new_agent(Agent::Kind::store);
  const TensorBox box(map, inner, outer, batch, from);
  for (int line = 0; line < box.lines(); ++line) {
    for (u32 at = 0; at < box.line_bytes(); at += 16) {
      const void* const source =
          current_->block->shared.read(box.shared_address(line, at), 16, store, current_->clock);
      // As on the hardware, 16 bytes that start inside the tensor are written whole.
      if (at < box.bytes_inside(line))
        std::memcpy(reach(box.global_address(line) + at, 16, 16, Access::write), source, 16);
    }
  }
}

void Cluster::tensor_store_wait(int pending) {
  current_->clock.learn(all_but(current_->last_store, pending));
}

void Cluster::fence_async_proxy() {
  order_.agents[current_->agent].fences.push_back(now().time);
  order_.drain(current_->clock);
  current_->clock.tick();
}

void Cluster::store_matrices(u32 line, const u32* registers, bool transposed) {
  current_->word = line;
  current_->registers = registers;
  meet_warp("store_matrices in warp", [&](const std::vector<Thread*>& lanes) {
    if (lanes.size() != 32) throw Fault("store_matrices needs a whole warp of 32");
    for (std::size_t lane = 0; lane < 32; ++lane) {
      // Lane 4r + t holds columns 2t and 2t + 1 of row r of each matrix.
      std::array<u16, 8> values{};
      for (std::size_t i = 0; i < 8; ++i) {
        const std::size_t row = transposed ? i : lane % 8;
        const std::size_t column = transposed ? lane % 8 : i;
        values[i] = lanes[4 * row + column / 2]->registers[lane / 8] >> 16 * (column % 2);
      }
      Thread& writer = *lanes[lane];
      std::memcpy(writer.block->shared.write(writer.word, 16, writer.clock.now(), writer.clock),
                  values.data(), 16);
    }
  });
}

void Cluster::wgmma_fence() { current_->is_fenced = true; }

void Cluster::wgmma(const tsm::host::Wgmma& product) {
  if ((*product.in_flight == 0 || product.left_in_registers) && !current_->is_fenced)
    throw Fault("missing wgmma_fence before a product");
  ++*product.in_flight;
  current_->issued.push_back(product);
}

void Cluster::lend_registers(const tsm::Pack<u32, 4>& operand) {
  current_->lent.push_back({current_->last_commit.time + 1, &operand, operand});
}

void Cluster::wgmma_commit() {
  const int index = current_->index / warpgroup_threads;
  Warpgroup& warpgroup = current_->block->warpgroups[index];
  meet(warpgroup.meeting, "wgmma_commit in warpgroup", index, warpgroup_threads,
       [&](const std::vector<Thread*>& all) {
         Epoch& commit = warpgroup.last_commit;
         if (commit.time++ == 0) commit.agent = new_agent(Agent::Kind::product);
         WgmmaBatch batch{};
         for (int i = 0; i < warpgroup_threads; ++i) batch[i] = &all[i]->issued;
         // Any thread may issue the instruction first, so the product knows only what all of them know.
         run_products(batch, current_->block->shared, commit, Clock::common_to(clocks_of(all)));
         for (Thread* thread : all) {
           for (const tsm::host::Wgmma& product : thread->issued)
             thread->in_flight.emplace_back(commit.time, product.in_flight);
           thread->issued.clear();
           thread->last_commit = commit;
           thread->is_fenced = false;
           order_.drain(thread->clock);
           thread->clock.tick();
         }
       });
}

void Cluster::wgmma_wait(int pending) {
  const Epoch finished = all_but(current_->last_commit, pending);
  current_->clock.learn(finished);
  for (const LentRegisters& lent : current_->lent) {
    if (!std::ranges::equal(lent.place->items, lent.values.items))
      throw Fault(
          "missing wgmma_wait: the registers of an operand change while its product may still read them");
  }
  std::erase_if(current_->lent, [&](const LentRegisters& lent) { return lent.commit <= finished.time; });
  std::vector<std::pair<u32, int*>>& products = current_->in_flight;
  auto product = products.begin();
  for (; product != products.end() && product->first <= finished.time; ++product) --*product->second;
  products.erase(products.begin(), product);
}

}  // namespace tilesmith::emulator
