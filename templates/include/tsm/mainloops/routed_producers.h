// ThreadProducers for a routed product. Whole warps ask its scheduler, and B's part of a stage has no fixed
// size. If B is gathered, three warps do that, each for every third stage.
#pragma once

#include "tsm/mainloops/thread_producers.h"

namespace tsm {

template <class Tile, class Left, class Right>
class RoutedProducers : public ThreadProducers<Tile, Left, Right> {
  using Base = ThreadProducers<Tile, Left, Right>;
  static constexpr bool is_swapped = Left::axis == Axis::n;
  using A = Choose<is_swapped, Right, Left>;
  using B = Choose<is_swapped, Left, Right>;

 public:
  template <class Store, class Ring, class Scheduler>
  static TSM_FUNCTION void run(Ring ring, Shared<Mbarrier> loading, Scheduler scheduler, bool has_work,
                               Work work, int warp) {
    const Product& product = scheduler.product();
    const bool gathers = B::may_gather && product.routing.gathered.sources;
    if (warp >= 2 && !gathers && Tile::cluster_k == 1) return;
    if (warp != 0) wait_for_previous_kernel();
    for (bool is_first = true; has_work; is_first = false, has_work = scheduler.next(work)) {
      const Work own = Tile::own_part(work);
      if (!is_first) meet_between_units<Tile>();
      if (warp == 0) {
        if (elect_lane()) Base::template load<A>(ring, {product, own, loading, false, false});
      } else if (gathers) {
        if constexpr (B::may_gather) gather_b(ring, product, own, warp - 1);
      } else if (warp == 1 && elect_lane()) {
        load_b(ring, product, own);
      }
      sync_warp();
      Store::join_barriers();
    }
    wait_for_previous_kernel();
    let_next_kernel_start();
    if (Tile::cluster_tiles > 1 && warp == 0 && elect_lane()) ring.drain();
  }

 private:
  template <class Ring>
  static TSM_FUNCTION void load_b(Ring& ring, const Product& product, const Work& work) {
    const Bytes bytes = B::stage_bytes(work);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      ring.acquire(bytes);
      B::load(is_swapped ? product.left : product.right, CacheHint::normal, work, k_block,
              is_swapped ? ring.left() : ring.right(), ring.full());
    }
  }

  template <class Ring>
  static TSM_FUNCTION void gather_b(Ring& ring, const Product& product, const Work& work, int turn) {
    const int sources = B::own_source(product.routing, work);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      if (ring.stage() % 3 != turn) continue;
      ring.wait_until_empty();
      B::gather(product, work, sources, k_block, is_swapped ? ring.left() : ring.right());
      fence_async_proxy();
      sync_warp();
      if (lane_index() == 0) mbarrier_arrive(ring.full());
    }
  }
};

}  // namespace tsm
