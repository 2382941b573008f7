// A GEMM kernel for Hopper. One warpgroup produces: it has the copy engine fill a ring of stages. The others
// consume: they multiply the stages, and store their tiles. Some stores leave that to further warpgroups, the
// finishers.
//
// `Gemm` names the parts:
//
//   Tile, Scheduler    the block's tile, and which one comes next            schedules/
//   Left, Right        the operands, whose rows are the instruction's        operands/
//                      rows and columns
//   Ring, Producers    the stages, and who fills them                        mainloops/
//   Consumer           how the consumer warpgroups share the tiles           mainloops/
//   MainLoop           from stages to accumulators                           mainloops/
//   Store              from accumulators to D, or to partial sums            epilogue/
//
// Shared memory: stages | each team's staging, from `staging_offset` | barriers, from `barriers_offset`
#pragma once

#include "tsm/schedules/between_units.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Store>
inline constexpr int finisher_registers = 0;  // if it has none

template <class Gemm>
TSM_FUNCTION typename Gemm::Store store_of(int team) {
  return {shared_memory() + Bytes{Gemm::staging_offset} + Bytes{Gemm::staging_stride} * team, team};
}

// Where a warpgroup's part of the tile starts.
template <class Gemm>
TSM_FUNCTION int part_start(Axis axis, const Work& work, int row_part) {
  using Accumulators = typename Gemm::MainLoop::Accumulators;
  const bool is_along_rows = (axis == Axis::n) == Accumulators::is_swapped;
  return Gemm::Tile::start(axis, work) + (is_along_rows ? row_part * Accumulators::rows : 0);
}

template <class Gemm>
TSM_FUNCTION void consume(typename Gemm::Ring ring, typename Gemm::Consumer consumer,
                          const typename Gemm::Scheduler::Arguments& products) {
  using Tile = typename Gemm::Tile;
  using Store = typename Gemm::Store;
  using Accumulators = typename Gemm::MainLoop::Accumulators;

  Store store = store_of<Gemm>(consumer.team());
  wait_for_previous_kernel();
  typename Gemm::Scheduler scheduler(products);
  bool is_first = true;
  for (Work work; scheduler.next(work); is_first = false) {
    if (!is_first) meet_between_units<Tile>();
    if (!consumer.claims(ring, work)) continue;
    const Product& product = scheduler.product();
    const int m = part_start<Gemm>(Axis::m, work, consumer.row_part());
    const int n = part_start<Gemm>(Axis::n, work, consumer.row_part());
    // While the first k-block is on its way.
    const auto ahead = store.look_ahead(product, work, m, n, consumer.stores());

    Accumulators acc;
    consumer.begin(ring);
    Gemm::MainLoop::run(ring, consumer, Tile::own_part(work), acc,
                        [&](int k_block) { store.meanwhile(product, work, k_block); });
    consumer.combine(acc);
    if (consumer.stores()) {
      store.store_tile(acc, ahead, product, work, m, n);
      sync_warp();  // or ptxas takes the loop as divergent, and keeps descriptors out of uniform registers
    } else {
      Store::join_barriers();
    }
  }
  if (consumer.stores()) store.finish(scheduler.product());
}

// For one team of cooperative consumers.
template <class Gemm>
TSM_FUNCTION void finish_tiles([[maybe_unused]] int team,
                               [[maybe_unused]] const typename Gemm::Scheduler::Arguments& products) {
  if constexpr (finisher_registers<typename Gemm::Store> != 0) {
    grow_registers<finisher_registers<typename Gemm::Store>>();
    auto store = store_of<Gemm>(team);
    wait_for_previous_kernel();
    typename Gemm::Scheduler scheduler(products);
    store.finish_tiles(scheduler.product(), [&](auto visit) {
      for (Work work; scheduler.next(work); sync_warp())
        visit(work, part_start<Gemm>(Axis::m, work, team), part_start<Gemm>(Axis::n, work, team));
    });
  }
}

template <class Gemm>
TSM_FUNCTION void warp_specialised_gemm(const typename Gemm::Scheduler::Arguments& products) {
  using Ring = typename Gemm::Ring;
  using Producers = typename Gemm::Producers;
  using Consumer = typename Gemm::Consumer;

  constexpr int first_finisher = 4 + Consumer::warps_per_stage;
  const int warp = warp_uniform(thread_index() / 32);
  const Product& first = products.items[0];
  const auto barriers = (shared_memory() + Bytes{Gemm::barriers_offset}).template as<Mbarrier>();
  const auto producer_barriers = barriers[Ring::barriers];
  const auto consumer_barriers = producer_barriers[Producers::barriers];
  const Ring ring(first, barriers);
  if (thread_index() == 0) Gemm::Left::prefetch_descriptor(first.left);
  if (thread_index() == 32) Gemm::Right::prefetch_descriptor(first.right);
  if (thread_index() == warpgroup_size) {
    ring.init(Producers::arrivals, Consumer::warps_per_stage);
    Producers::init(producer_barriers);
    Consumer::init(consumer_barriers);
    if constexpr (finisher_registers<typename Gemm::Store> != 0) {
      for (int team = 0; team < Consumer::warps_per_stage / 4; ++team) store_of<Gemm>(team).init();
    }
    publish_mbarriers();
  }
  // The producers find their first tile while the barriers are set up.
  typename Gemm::Scheduler scheduler(products);
  Work work{};
  const bool has_work = warp < 4 && scheduler.first(work);
  if constexpr (Gemm::Tile::cluster_tiles > 1) {
    sync_cluster<false>();
  } else {
    sync_block();
  }

  if (warp < 4) {
    if constexpr (Gemm::producer_registers != 0) shrink_registers<Gemm::producer_registers>();
    Producers::template run<typename Gemm::Store>(ring, producer_barriers, scheduler, has_work, work, warp);
  } else if (finisher_registers<typename Gemm::Store> != 0 && warp >= first_finisher) {
    finish_tiles<Gemm>((warp - first_finisher) / 4, products);
  } else {
    if constexpr (Gemm::consumer_registers != 0) grow_registers<Gemm::consumer_registers>();
    if (thread_index() == warpgroup_size) Gemm::Store::prefetch_descriptor(first);
    consume<Gemm>(ring, Consumer(consumer_barriers, warp / 4 - 1), products);
  }
}

}  // namespace tsm
