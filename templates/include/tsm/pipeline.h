// A ring of shared-memory stages between one producer thread and the consumer warps of a cluster.
#pragma once

#include "tsm/hardware.h"

namespace tsm {

// With `LanesRead`, consumer threads read stages themselves, beside their wgmmas. Each then arrives for
// itself on its own block's barrier, the only ordering that compute-sanitizer's racecheck follows.
template <int Stages, int ClusterSize, bool LanesRead>
class Pipeline {
 public:
  TSM_FUNCTION explicit Pipeline(Shared<Mbarrier> barriers) : barriers_(barriers) {}

  // By one thread, before the cluster synchronises. Copies are multicast, so a stage is free only when
  // the consumers of every block are done with it.
  TSM_FUNCTION void init(int consumer_warps) const {
    for (int stage = 0; stage < Stages; ++stage) {
      mbarrier_init(full(stage), 1);
      mbarrier_init(empty(stage), consumer_warps * (ClusterSize + (LanesRead ? 31 : 0)));
    }
    publish_mbarriers();
  }

  TSM_FUNCTION int stage() const { return stage_; }

  TSM_FUNCTION void advance() {
    if (++stage_ == Stages) {
      stage_ = 0;
      parity_ ^= 1;
    }
  }

  // Producer: waits until the stage is free, and returns the barrier for its copies to complete on.
  TSM_FUNCTION Shared<Mbarrier> acquire(Bytes incoming) const {
    mbarrier_wait(empty(stage_), parity_ ^ 1);
    mbarrier_expect(full(stage_), incoming);
    return full(stage_);
  }

  // Producer: a block must not exit while other blocks may still arrive on its barriers.
  TSM_FUNCTION void drain() {
    if constexpr (ClusterSize > 1) {
      for (int i = 0; i < Stages; ++i, advance()) mbarrier_wait(empty(stage_), parity_ ^ 1);
    }
  }

  TSM_FUNCTION void wait_until_full() const { mbarrier_wait(full(stage_), parity_); }

  // Consumer warp: frees the stage before the current one.
  TSM_FUNCTION void release_previous(int lane) const {
    const Shared<Mbarrier> barrier = empty(stage_ == 0 ? Stages - 1 : stage_ - 1);
    if constexpr (LanesRead) {
      mbarrier_arrive(barrier);
      if (ClusterSize > 1 && lane < ClusterSize && lane != block_index() % ClusterSize)
        mbarrier_arrive_at(barrier, lane);
    } else if constexpr (ClusterSize > 1) {
      if (lane < ClusterSize) mbarrier_arrive_at(barrier, lane);
    } else {
      if (lane == 0) mbarrier_arrive(barrier);
    }
  }

 private:
  TSM_FUNCTION Shared<Mbarrier> full(int stage) const { return barriers_[stage]; }
  TSM_FUNCTION Shared<Mbarrier> empty(int stage) const { return barriers_[Stages + stage]; }

  Shared<Mbarrier> barriers_;
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace tsm
