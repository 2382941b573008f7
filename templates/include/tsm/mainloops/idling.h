// For a routed kernel whose rows are B's. A warpgroup leaves out its bands that lie past the expert's
// last row. With none left, it only frees the stages.
#pragma once

#include "tsm/schedules/work.h"

namespace tsm {

template <class Loop>
struct IdlingLoop {
  using Accumulators = typename Loop::Accumulators;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    const int rows = work.columns.count() - consumer.row_part() * Accumulators::rows;
    if constexpr (Accumulators::band_count > 1) {
      if (rows > band_rows) return Loop::run(ring, consumer, work, acc, meanwhile);
    }
    if (rows > 0) return Loop::template run<1>(ring, consumer, work, acc, meanwhile);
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
