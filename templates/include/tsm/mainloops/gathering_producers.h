// Fills the stages of an indexed product. The whole producer warpgroup gathers, and its first thread also
// starts what TMA brings.
#pragma once

#include "tsm/arch/copy_arrival.h"
#include "tsm/mainloops/pipeline.h"
#include "tsm/operands/indexed/by_producers.h"

namespace tsm {

// For wgmma, which sees what threads have written only behind a fence.
template <class Stages, int ClusterTiles, bool LanesRead>
class FencedPipeline : public Pipeline<Stages, ClusterTiles, LanesRead> {
  using Base = Pipeline<Stages, ClusterTiles, LanesRead>;

 public:
  TSM_FUNCTION FencedPipeline(const Product& product, Shared<Mbarrier> first_barrier)
      : Base(product, first_barrier) {}

  TSM_FUNCTION void wait_until_full() const {
    Base::wait_until_full();
    fence_async_proxy();
  }
};

template <class Tile, class Left, class Right>
class GatheringProducers {
 public:
  static constexpr int barriers = 1;
  // Each thread's copies, and the first thread's for TMA.
  static constexpr int arrivals = warpgroup_size + 1;

  static TSM_FUNCTION void init(Shared<Mbarrier> /*barriers*/) {}

  // As ThreadProducers::run.
  template <class Store, class Ring, class Scheduler>
  static TSM_FUNCTION void run(Ring ring, Shared<Mbarrier> /*barriers*/, Scheduler scheduler, bool has_work,
                               Work work, int /*warp*/) {
    const auto& product = static_cast<const IndexedProduct&>(scheduler.product());
    const bool gathers_left = product.indexed_left.piece_bytes != 0;
    const bool gathers_right = product.indexed_right.piece_bytes != 0;
    wait_for_previous_kernel();
    for (; has_work; has_work = scheduler.next(work)) {
      TSM_NO_UNROLL
      for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
        ring.wait_until_empty();
        if (thread_index() == 0) {
          mbarrier_expect(ring.full(), Bytes{(gathers_left ? 0 : Left::value_bytes) +
                                             (gathers_right ? 0 : Right::value_bytes)});
          if (!gathers_left)
            Left::load(product.left, product.left_traffic.hint, work, k_block, ring.left(), ring.full());
          if (!gathers_right)
            Right::load(product.right, product.right_traffic.hint, work, k_block, ring.right(), ring.full());
        }
        if (gathers_left)
          Left::gather(product.indexed_left, product.shape, work, k_block, ring.left().values);
        if (gathers_right)
          Right::gather(product.indexed_right, product.shape, work, k_block, ring.right().values);
        arrive(product, ring.full());
      }
    }
    let_next_kernel_start();
    wait_for_copies();
  }

 private:
  static TSM_FUNCTION void arrive(const IndexedProduct& product, Shared<Mbarrier> full) {
    const bool has_stored = (product.indexed_left.piece_bytes | product.indexed_right.piece_bytes) % 4 != 0;
    if (sizeof(typename Left::Element) > 2 || !has_stored) return arrive_after_copies(full);
    // Only an ordinary arrival publishes ordinary stores.
    wait_for_copies();
    fence_async_proxy();
    mbarrier_arrive(full);
  }

  static TSM_FUNCTION void wait_for_copies() {
    copy_commit();
    copy_wait<0>();
  }
};

}  // namespace tsm
