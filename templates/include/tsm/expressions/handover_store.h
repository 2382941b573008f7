// A StagedStore whose consumers only stage their sums, all at once. Each hands them to a further warpgroup,
// its finisher, which interprets the expression under the next tile's products.
//
// A team's staging: the sums | their two barriers
#pragma once

#include "tsm/expressions/staged_store.h"
#include "tsm/kernels/warp_specialised.h"

namespace tsm {

template <class Finish, class Staged, int Lines, int FinisherRegisters>
class HandoverStore : public StagedStore<Finish, Staged, Lines> {
  static_assert(Staged::Piece::total == 1);

 public:
  using Accumulators = typename Staged::Accumulators;

  TSM_FUNCTION HandoverStore(Shared<Untyped> staging, int team)
      : StagedStore<Finish, Staged, Lines>(staging, team),
        full_((staging + Bytes{Staged::bytes}).template as<Mbarrier>()) {}

  // By one thread, with the block's other barriers.
  TSM_FUNCTION void init() const {
    mbarrier_init(full_, warpgroup_size);
    mbarrier_init(empty(), warpgroup_size);
  }

  static TSM_FUNCTION int look_ahead(const Product& /*product*/, const Work& /*work*/, int /*m*/, int /*n*/,
                                     bool /*stores*/) {
    return 0;
  }

  TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                               const Work& work, int m, int n) {
    if (work.is_partial()) return store_partial_sums(acc, product, work, m, n);
    mbarrier_wait(empty(), parity_ ^ 1);
    this->staged_.write(acc, 0);
    pass_on(full_);
  }

  // By the finisher. `for_each_tile(visit)` gives it the arguments of each store_tile().
  template <class ForEachTile>
  TSM_FUNCTION void finish_tiles(const Product& product, ForEachTile for_each_tile) {
    Finisher<Finish, Staged, Lines> finisher(product);
    for_each_tile([&](const Work& work, int m, int n) {
      if (work.is_partial()) return;
      prefetch_inputs<Finish, Accumulators>(product, work, m, n);
      const Corner corner = finisher.corner_of(work, m, n, 0);
      mbarrier_wait(full_, parity_);
      finisher.finish(this->staged_, corner);
      pass_on(empty());
    });
    finisher.close();
  }

 private:
  TSM_FUNCTION Shared<Mbarrier> empty() const { return full_[1]; }

  // Each thread arrives for itself, since racecheck does not follow one lane that does so for its warp.
  TSM_FUNCTION void pass_on(Shared<Mbarrier> barrier) {
    mbarrier_arrive(barrier);
    parity_ ^= 1;
  }

  Shared<Mbarrier> full_;
  int parity_ = 0;
};

template <class Finish, class Staged, int Lines, int FinisherRegisters>
inline constexpr int finisher_registers<HandoverStore<Finish, Staged, Lines, FinisherRegisters>> =
    FinisherRegisters;

}  // namespace tsm
