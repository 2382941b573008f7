// Fills stages that wgmma cannot read as TMA leaves them. One thread loads both operands. Three warps then
// take turns at their patches, and rewrite each in place. Beside the members of DenseByTma, an operand has
//
//   patches                  how many a stage has; it may be 0
//   prepare(stage, patch)    by a whole warp
#pragma once

#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile, class Left, class Right, int Stages>
class PreparingProducers {
  static constexpr int preparers = 3;
  static_assert(Tile::cluster_k == 1);

 public:
  static constexpr int barriers = Stages;
  static constexpr int arrivals = preparers * wave_size;

  static TSM_FUNCTION void init(Shared<Mbarrier> landed) {
    for (int stage = 0; stage < Stages; ++stage) mbarrier_init(landed[stage], 1);
  }

  // As ThreadProducers::run.
  template <class Store, class Ring, class Scheduler>
  static TSM_FUNCTION void run(Ring ring, Shared<Mbarrier> landed, Scheduler scheduler, bool has_work,
                               Work work, int warp) {
    if (warp != 0) {
      for (int patch = warp - 1; has_work; has_work = scheduler.next(work))
        prepare(ring, landed, work.k_blocks(), patch);
    } else if (elect_lane()) {
      wait_for_previous_kernel();
      for (; has_work; has_work = scheduler.next(work)) load(ring, landed, scheduler.product(), work);
      let_next_kernel_start();
      if (Tile::cluster_tiles > 1) ring.drain();
    }
  }

 private:
  template <class Ring>
  static TSM_FUNCTION void load(Ring& ring, Shared<Mbarrier> landed, const Product& product,
                                const Work& work) {
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      const Shared<Mbarrier> own = landed[ring.stage()];
      ring.acquire(Bytes{Left::value_bytes + Right::value_bytes}, own);
      Left::load(product.left, product.left_traffic.hint, work, k_block, ring.left(), own);
      Right::load(product.right, product.right_traffic.hint, work, k_block, ring.right(), own);
    }
  }

  // The turns go on from one stage to the next, so that all warps get as many.
  template <class Ring>
  static TSM_FUNCTION void prepare(Ring& ring, Shared<Mbarrier> landed, int k_blocks, int& patch) {
    TSM_NO_UNROLL
    for (; k_blocks > 0; --k_blocks, ring.advance()) {
      mbarrier_wait(landed[ring.stage()], ring.parity());
      prepare_patches<Left>(ring.left(), patch);
      prepare_patches<Right>(ring.right(), patch);
      fence_async_proxy();
      mbarrier_arrive(ring.full());
    }
  }

  template <class Side, class Stage>
  static TSM_FUNCTION void prepare_patches([[maybe_unused]] const Stage& stage, int& patch) {
    if constexpr (Side::patches > 0) {
      TSM_NO_UNROLL
      for (; patch < Side::patches; patch += preparers) Side::prepare(stage, patch);
      patch -= Side::patches;
    }
  }
};

}  // namespace tsm
