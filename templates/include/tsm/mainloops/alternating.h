// Two cooperative warpgroups that take turns at the tensor cores, a k-block at a time. Left to themselves
// they can fall into step, and then both do their other work at once.
#pragma once

#include "tsm/mainloops/cooperative.h"

namespace tsm {

class Alternating : public Cooperative<2> {
 public:
  static TSM_FUNCTION void init(Shared<Mbarrier> barriers) {
    mbarrier_init(barriers[0], 4);
    mbarrier_init(barriers[1], 4);
  }

  TSM_FUNCTION Alternating(Shared<Mbarrier> barriers, int consumer)
      : Cooperative(barriers, consumer), barriers_(barriers), parity_(1 - consumer) {}

  // Calls `issue` when the other warpgroup has issued its products.
  template <class Issue>
  TSM_FUNCTION void in_turn(Issue issue) {
    mbarrier_wait(barriers_[team()], parity_);
    parity_ ^= 1;
    issue();
    if (lane_index() == 0) mbarrier_arrive(barriers_[1 - team()]);
  }

 private:
  Shared<Mbarrier> barriers_;
  int parity_;
};

}  // namespace tsm
