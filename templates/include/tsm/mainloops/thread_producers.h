// Fills stages of a fixed size. Each operand has a thread that loads it, since one cannot start small copies
// as fast as they end. Another brings its first k-blocks to L2 for as long as that one waits for the previous
// kernel.
#pragma once

#include "tsm/schedules/between_units.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile, class Left, class Right>
class ThreadProducers {
 public:
  static constexpr int barriers = 1;
  static constexpr int arrivals = 2;  // that fill a stage

  static TSM_FUNCTION void init(Shared<Mbarrier> loading) { mbarrier_init(loading, 2); }

  // By the whole producer warpgroup. If it `has_work`, the scheduler has given the first `work`.
  template <class Store, class Ring, class Scheduler>
  static TSM_FUNCTION void run(Ring ring, Shared<Mbarrier> loading, Scheduler scheduler, bool has_work,
                               Work work, int warp) {
    // A cluster's barrier counts every thread.
    constexpr bool all_take_part = Tile::cluster_k > 1;
    if (!all_take_part && !elect_lane()) return;
    if (warp >= 2) {
      if (has_work && (!all_take_part || elect_lane())) {
        if (warp == 2) prefetch<Left>(scheduler.product(), Tile::own_part(work), loading);
        if (warp == 3) prefetch<Right>(scheduler.product(), Tile::own_part(work), loading);
      }
      if (!all_take_part) return;
    }
    for (bool is_first = true; has_work; is_first = false, has_work = scheduler.next(work)) {
      const Unit unit{scheduler.product(), Tile::own_part(work), loading, is_first, scheduler.is_at_last()};
      if constexpr (all_take_part) {
        if (!is_first) meet_between_units<Tile>();
        if (warp == 0 && elect_lane()) load<Left>(ring, unit);
        if (warp == 1 && elect_lane()) load<Right>(ring, unit);
        sync_warp();
        Store::join_barriers();
      } else {
        warp == 0 ? load<Left>(ring, unit) : load<Right>(ring, unit);
      }
    }
    wait_for_previous_kernel();
    let_next_kernel_start();
    if (Tile::cluster_tiles > 1 && warp == 0) ring.drain();
  }

 protected:
  // A block fetches about 128 KiB while the next kernel is launched.
  static constexpr int late_k_blocks =
      ceil_div(128 << 10, Left::value_bytes + Left::metadata_bytes + Right::value_bytes);

  template <class Side>
  static constexpr bool is_left = Side::axis == Left::axis;

  struct Unit {
    const Product& product;
    Work work;
    Shared<Mbarrier> loading;
    bool is_first;
    bool is_last;
  };

  // This keeps memory busy while the previous kernel ends. Any later, it would only delay the loads.
  template <class Side>
  static TSM_FUNCTION void prefetch(const Product& product, const Work& work, Shared<Mbarrier> loading) {
    sleep_nanoseconds(200);  // mostly, the loads start by then
    const int sharers = (is_left<Side> ? product.left_traffic : product.right_traffic).sharers;
    const int turn = (Side::axis == Axis::m ? work.tile_n : work.tile_m) & (sharers - 1);
    const int end = work.first_k_block + lesser(work.k_blocks(), product.early_k_blocks);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block + turn; k_block < end; k_block += sharers) {
      if (mbarrier_seems_complete(loading)) return;
      Side::prefetch(is_left<Side> ? product.left : product.right, work, k_block);
    }
  }

  template <class Side, class Ring>
  static TSM_FUNCTION void load(Ring& ring, const Unit& unit) {
    const Work& work = unit.work;
    const Operand& operand = is_left<Side> ? unit.product.left : unit.product.right;
    const Traffic& traffic = is_left<Side> ? unit.product.left_traffic : unit.product.right_traffic;

    // Then the next kernel's prefetches queue just behind this one's last loads.
    const int signal = unit.is_last && !traffic.is_constant
                           ? greater(work.first_k_block, work.end_k_block - late_k_blocks)
                           : -1;
    if (!traffic.is_constant) wait_for_previous_kernel();
    if (unit.is_first) mbarrier_arrive(unit.loading);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      if (k_block == signal) let_next_kernel_start();
      ring.acquire(Bytes{Side::value_bytes + Side::metadata_bytes});
      Side::load(operand, traffic.hint, work, k_block, is_left<Side> ? ring.left() : ring.right(),
                 ring.full());
    }
  }
};

}  // namespace tsm
