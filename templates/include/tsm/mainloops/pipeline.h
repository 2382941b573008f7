// A ring of shared-memory stages between the producers and the consumer warps of a cluster.
#pragma once

#include "tsm/operands/dense_tma.h"

namespace tsm {

// Shared memory: the left operand's stages | the right one's | the left one's metadata | the right one's
template <class Left, class Right, int Count>
struct FixedStages {
  static constexpr int most = Count;

  TSM_FUNCTION explicit FixedStages(const Product& /*product*/) {}

  static TSM_FUNCTION constexpr u32 count() { return Count; }
  static TSM_FUNCTION OperandStage left(int stage) {
    return {place(0, Left::value_bytes, stage),
            place(Left::value_bytes + Right::value_bytes, Left::metadata_bytes, stage)};
  }
  static TSM_FUNCTION OperandStage right(int stage) {
    return {
        place(Left::value_bytes, Right::value_bytes, stage),
        place(Left::value_bytes + Right::value_bytes + Left::metadata_bytes, Right::metadata_bytes, stage)};
  }

 private:
  static TSM_FUNCTION Shared<Untyped> place(int bytes_before, int bytes, int stage) {
    return shared_memory() + Bytes{bytes_before} * Count + Bytes{bytes} * stage;
  }
};

// One thread's position in the ring. `Stages` says how many there are, and where.
//
// With `LanesRead`, consumer threads read stages themselves, beside their wgmmas. Each then arrives for
// itself on its own block's barrier, the only ordering that compute-sanitizer's racecheck follows.
template <class Stages, int ClusterTiles, bool LanesRead>
class Pipeline {
 public:
  static constexpr int barriers = 2 * Stages::most;

  TSM_FUNCTION Pipeline(const Product& product, Shared<Mbarrier> first_barrier)
      : stages_(product), barriers_(first_barrier) {}

  // By one thread, before it publishes the barriers. Copies are multicast, so a stage is free only when
  // the consumers of every block are done with it.
  TSM_FUNCTION void init(int producer_arrivals, int consumer_warps) const {
    for (int stage = 0; stage < Stages::most; ++stage) {
      mbarrier_init(full(stage), producer_arrivals);
      mbarrier_init(empty(stage), consumer_warps * (ClusterTiles + (LanesRead ? 31 : 0)));
    }
  }

  // The current stage, and the barrier for its copies to complete on.
  TSM_FUNCTION auto left() const { return stages_.left(stage_); }
  TSM_FUNCTION auto right() const { return stages_.right(stage_); }
  TSM_FUNCTION Shared<Mbarrier> full() const { return full(stage_); }

  // `Steps` divides the number of stages.
  template <int Steps = 1>
  TSM_FUNCTION void advance() {
    stage_ += Steps;
    if (Steps == 1 ? stage_ != count() : stage_ < count()) return;
    stage_ = Steps == 1 ? 0 : stage_ - count();
    parity_ ^= 1;
  }

  // Consumer: passes over k-blocks that are another's.
  TSM_FUNCTION void skip(int k_blocks) {
    const u32 ahead = stage_ + static_cast<u32>(k_blocks);
    stage_ = static_cast<int>(ahead % stages_.count());
    parity_ ^= static_cast<int>(ahead / stages_.count() % 2);
  }

  // The same, for fewer than there are stages.
  TSM_FUNCTION void skip_few(int k_blocks) {
    stage_ += k_blocks;
    if (stage_ < count()) return;
    stage_ -= count();
    parity_ ^= 1;
  }

  // How far on the next stage lies whose number is `turn` modulo `Turns`.
  template <int Turns>
  TSM_FUNCTION int distance_to(int turn) const {
    return static_cast<int>((turn + stages_.count() - stage_) % Turns);
  }

  // Producer: waits until the stage is free. Its copies then complete on `landed`, or on full().
  TSM_FUNCTION void acquire(Bytes incoming, Shared<Mbarrier> landed) const {
    wait_until_empty();
    mbarrier_expect(landed, incoming);
  }
  TSM_FUNCTION void acquire(Bytes incoming) const { acquire(incoming, full()); }

  // For producers that have a barrier of their own for each stage.
  TSM_FUNCTION int stage() const { return stage_; }
  TSM_FUNCTION int parity() const { return parity_; }

  // Producer: a block must not exit while other blocks may still arrive on its barriers.
  TSM_FUNCTION void drain() {
    TSM_NO_UNROLL
    for (int i = 0; i < count(); ++i, advance()) wait_until_empty();
  }

  TSM_FUNCTION void wait_until_empty() const { mbarrier_wait(empty(stage_), parity_ ^ 1); }
  TSM_FUNCTION void wait_until_full() const { mbarrier_wait(full(stage_), parity_); }

  // Consumer warp, after its lanes' own loads from a stage. One lane tells each other block for all of them.
  static TSM_FUNCTION void join_lanes() {
    if constexpr (ClusterTiles > 1) sync_warp();
  }

  // The same, where no wgmma has used the loads. A release could overtake them.
  static TSM_FUNCTION void finish_loads() {
    fence_async_proxy();
    join_lanes();
  }

  // Consumer warp: frees the current stage, or the one before it.
  TSM_FUNCTION void release_current() const { release(empty(stage_)); }
  TSM_FUNCTION void release_previous() const { release(empty(stage_ == 0 ? count() - 1 : stage_ - 1)); }

 private:
  static TSM_FUNCTION void release(Shared<Mbarrier> barrier) {
    const int lane = lane_index();
    if constexpr (LanesRead) {
      mbarrier_arrive(barrier);
      if (ClusterTiles > 1 && lane < ClusterTiles && lane != block_index() % ClusterTiles)
        mbarrier_arrive_at(barrier, lane);
    } else if constexpr (ClusterTiles > 1) {
      if (lane < ClusterTiles) mbarrier_arrive_at(barrier, lane);
    } else {
      if (lane == 0) mbarrier_arrive(barrier);
    }
  }

  TSM_FUNCTION int count() const { return static_cast<int>(stages_.count()); }
  TSM_FUNCTION Shared<Mbarrier> full(int stage) const { return barriers_[stage]; }
  TSM_FUNCTION Shared<Mbarrier> empty(int stage) const { return barriers_[Stages::most + stage]; }

  Stages stages_;
  Shared<Mbarrier> barriers_;
  int stage_ = 0;
  int parity_ = 0;
};

}  // namespace tsm
