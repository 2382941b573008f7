// Fills stages whose left operand comes in packets. One warp fetches those, one thread the right operand, and
// a third warp brings the first packets to L2.
#pragma once

#include "tsm/schedules/between_units.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile, class Left, class Right>
struct PacketProducers {
  static constexpr int barriers = 0;
  static constexpr int arrivals = 2;

  static TSM_FUNCTION void init(Shared<Mbarrier> /*barriers*/) {}

  // As ThreadProducers::run.
  template <class Store, class Ring, class Scheduler>
  static TSM_FUNCTION void run(Ring ring, Shared<Mbarrier> /*barriers*/, Scheduler scheduler, bool has_work,
                               Work unit, int warp) {
    const Product& product = scheduler.product();
    for (bool is_first = true; has_work; is_first = false, has_work = scheduler.next(unit)) {
      if (!is_first) meet_between_units<Tile>();
      const Work work = Tile::own_part(unit);
      if (warp == 2 && is_first) Left::prefetch_first(product.left.bitmap, work, product.early_k_blocks);
      if (warp != 0 || !product.left_traffic.is_constant) wait_for_previous_kernel();
      if (warp == 0) Left::load_all(product.left.bitmap, product.left_traffic.hint, work, ring);
      if (warp == 1 && elect_lane()) {
        TSM_NO_UNROLL
        for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
          ring.acquire(Bytes{Right::value_bytes});
          Right::load(product.right, product.right_traffic.hint, work, k_block, ring.right(), ring.full());
        }
      }
      sync_warp();
      // The next kernel's prefetches then queue just behind this one's last loads.
      if (warp == 1 && scheduler.is_at_last()) let_next_kernel_start();
      Store::join_barriers();
    }
  }
};

}  // namespace tsm
