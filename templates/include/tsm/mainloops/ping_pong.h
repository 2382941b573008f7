// Two consumer warpgroups that take turns at whole tiles, so that one's epilogue runs under the other's
// products. The turns also keep each from waiting for a stage a whole round too early. The members are those
// of Cooperative.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/schedules/work.h"

namespace tsm {

class PingPong {
 public:
  static constexpr int splits = 1;
  static constexpr int warps_per_stage = 4;

  static TSM_FUNCTION void init(Shared<Mbarrier> barriers) {
    mbarrier_init(barriers[0], 4);
    mbarrier_init(barriers[1], 4);
  }

  TSM_FUNCTION PingPong(Shared<Mbarrier> barriers, int consumer)
      : barriers_(barriers), consumer_(consumer), parity_(1 - consumer) {}

  TSM_FUNCTION int team() const { return consumer_; }
  static TSM_FUNCTION int row_part() { return 0; }
  static TSM_FUNCTION bool stores() { return true; }

  // Called once for each tile of the block. It passes over the stages of the other's.
  template <class Ring>
  TSM_FUNCTION bool claims(Ring& ring, const Work& work) {
    if ((tiles_++ & 1) == consumer_) return true;
    ring.skip(work.k_blocks());
    return false;
  }

  template <class Ring>
  TSM_FUNCTION void begin(const Ring& /*ring*/) {
    mbarrier_wait(barriers_[consumer_], parity_);
    parity_ ^= 1;
  }
  static TSM_FUNCTION int first_k_block() { return 0; }
  TSM_FUNCTION void end() const {
    if (lane_index() == 0) mbarrier_arrive(barriers_[1 - consumer_]);
  }

  // As in Alternating. The turn lasts for the whole tile.
  template <class Issue>
  static TSM_FUNCTION void in_turn(Issue issue) {
    issue();
  }

  template <class Accumulators>
  static TSM_FUNCTION void combine(Accumulators& /*acc*/) {}

 private:
  Shared<Mbarrier> barriers_;
  int consumer_;
  int parity_;
  int tiles_ = 0;
};

}  // namespace tsm
