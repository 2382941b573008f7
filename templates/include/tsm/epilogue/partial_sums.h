// Where a unit that has only a part of K leaves its sums, for the reduction kernel.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Sum>
TSM_FUNCTION Global<Sum> partial_sum(const PartialSums& partials, const Work& work, i64 m, i64 n) {
  return partials.data.as<Sum>() + (partials.slot_stride * work.slot + partials.batch_stride * work.batch +
                                    partials.column_stride * (n - i64{work.tile_n} * partials.tile_n) +
                                    Elements{m - i64{work.tile_m} * partials.tile_m});
}

// A run of one unit's sums goes through the epilogue, or to the reduction. Runs outside the product are
// dropped.
template <class Finish, class Sum>
TSM_FUNCTION void store_sums(Finish& epilogue, const Product& product, const Work& work, i64 m, i64 n,
                             const Run<Sum>& sums) {
  if (m >= product.shape.m || n >= work.end_n(product.shape.n)) return;
  if (work.is_partial()) {
    store(partial_sum<Sum>(product.partials, work, m, n).template as<Run<Sum>>(), sums);
  } else {
    epilogue.finish(work.batch, m, n, sums);
  }
}

}  // namespace tsm
