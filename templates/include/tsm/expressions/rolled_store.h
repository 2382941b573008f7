// The store of a warp-specialised kernel whose compiled expression TMA cannot serve. Its inputs and outputs
// go straight between registers and global memory. The members are those of WarpgroupStore.
#pragma once

#include "tsm/epilogue/direct_store.h"
#include "tsm/expressions/prefetching_store.h"
#include "tsm/expressions/rolled_pieces.h"

namespace tsm {

template <class Finish, class Pieces>
class RolledStore : public PrefetchingStore<Finish, typename Pieces::Accumulators> {
  using Accumulators = typename Pieces::Accumulators;

 public:
  TSM_FUNCTION RolledStore(Shared<Untyped> /*staging*/, int /*team*/) {}

  static TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                                      const Work& work, int m, int n) {
    if (work.is_partial()) return store_partial_sums(acc, product, work, m, n);
    finish_directly<Finish, Pieces>(acc, product, work, m / Pieces::sides, n);
  }
};

}  // namespace tsm
