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

  // Called once for each tile of the block. It passes over the stages of the other's, of which it claims the
  // first for a rehearsal.
  template <class Ring>
  TSM_FUNCTION bool claims(Ring& ring, const Work& work) {
    is_rehearsing_ = tiles_ == 0 && consumer_ == 1 && work.k_blocks() >= least_idle_k_blocks;
    if ((tiles_++ & 1) == consumer_) return true;
    ring.skip(work.k_blocks());
    return is_rehearsing();
  }

  TSM_FUNCTION bool is_rehearsing() const { return is_rehearsing_; }

  template <class Ring>
  TSM_FUNCTION void begin(const Ring& /*ring*/) {
    if (is_rehearsing()) return;
    mbarrier_wait(barriers_[consumer_], parity_);
    parity_ ^= 1;
  }
  static TSM_FUNCTION int first_k_block() { return 0; }
  TSM_FUNCTION void end() const {
    if (lane_index() == 0 && !is_rehearsing()) mbarrier_arrive(barriers_[1 - consumer_]);
  }

  template <class Accumulators>
  static TSM_FUNCTION void combine(Accumulators& /*acc*/) {}

 private:
  static constexpr int least_idle_k_blocks = 4;  // under fewer, a rehearsal would delay its own first tile

  Shared<Mbarrier> barriers_;
  int consumer_;
  int parity_;
  int tiles_ = 0;
  bool is_rehearsing_ = false;
};

}  // namespace tsm
