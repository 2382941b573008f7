// A main loop for each width that a routed tile may have, since wgmma's is a constant. They ascend.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class... Loops>
struct Widest;
template <class Last>
struct Widest<Last> : Last {};
template <class First, class... Others>
struct Widest<First, Others...> : Widest<Others...> {};

template <class Narrowest, class... Wider>
struct NarrowingLoop {
  using Accumulators = typename Widest<Narrowest, Wider...>::Accumulators;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    using Own = typename Narrowest::Accumulators;
    if constexpr (sizeof...(Wider) > 0) {
      if (work.columns.count() > Own::columns)
        return NarrowingLoop<Wider...>::run(ring, consumer, work, acc, meanwhile);
    }
    // Left undefined, every loop's sums would hold registers all the time, and ptxas serialise the products.
    Own own;
    own.clear();
    own.pin_all();
    Narrowest::run(ring, consumer, work, own, meanwhile);
    TSM_UNROLL
    for (int i = 0; i < Accumulators::own_sums; ++i) {
      const int band = i / (Accumulators::columns / 2);
      const int in_band = i % (Accumulators::columns / 2);
      acc[i] = in_band < Own::columns / 2 ? own[band * Own::columns / 2 + in_band] : 0;
    }
  }
};

}  // namespace tsm
