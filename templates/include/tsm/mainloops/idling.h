// For a routed kernel whose rows are B's. A warpgroup whose rows all lie past the expert's last leaves the
// tensor cores to the others, and only frees the stages.
#pragma once

#include "tsm/schedules/work.h"

namespace tsm {

template <class Loop>
struct IdlingLoop {
  using Accumulators = typename Loop::Accumulators;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    if (consumer.row_part() * Accumulators::rows < work.columns.count())
      return Loop::run(ring, consumer, work, acc, meanwhile);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      ring.wait_until_full();
      ring.join_lanes();
      ring.release_current();
    }
    acc.clear();
  }
};

}  // namespace tsm
