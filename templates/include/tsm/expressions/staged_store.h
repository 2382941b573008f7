// The store of a warp-specialised kernel that interprets its expression. A consumer stages its sums a piece
// at a time, and finishes them. The members are those of WarpgroupStore.
#pragma once

#include "tsm/epilogue/direct_store.h"
#include "tsm/expressions/finisher.h"
#include "tsm/expressions/prefetching_store.h"
#include "tsm/expressions/staged_sums.h"

namespace tsm {

template <class Finish, class Staged, int Lines>
class StagedStore : public PrefetchingStore<Finish, typename Staged::Accumulators> {
 public:
  using Accumulators = typename Staged::Accumulators;

  TSM_FUNCTION StagedStore(Shared<Untyped> staging, int team) : staged_(staging), barrier_(1 + team) {}

  TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                               const Work& work, int m, int n) const {
    if (work.is_partial()) return store_partial_sums(acc, product, work, m, n);
    Finisher<Finish, Staged, Lines> finisher(product);
    TSM_NO_UNROLL
    for (int piece = 0; piece < Staged::Piece::total; ++piece) {
      const Corner corner = finisher.corner_of(work, m, n, piece);
      if (!corner.has(0, 0)) continue;
      sync_threads<warpgroup_size>(barrier_);  // the staging is free
      staged_.write(acc, piece);
      sync_threads<warpgroup_size>(barrier_);  // the piece is staged
      finisher.finish(staged_, corner);
    }
    finisher.close();
  }

 protected:
  Staged staged_;
  int barrier_;
};

}  // namespace tsm
