// An expression on a warpgroup's accumulators, a piece at a time, in a loop that stays rolled.
#pragma once

#include "tsm/epilogue/paired_pieces.h"
#include "tsm/expressions/direct_access.h"

namespace tsm {

// The tile whose corner in D is (m, n), with every input and output straight in global memory.
template <class Finish, class Pieces>
TSM_FUNCTION void finish_directly(const typename Pieces::Accumulators& acc, const Product& product,
                                  const Work& work, int m, int n) {
  const auto alpha = scaled_alpha<typename Finish::Output>(product.epilogue);
  typename Finish::Scaled scaled(product.epilogue);
  TSM_NO_UNROLL
  for (int piece = 0; piece < Pieces::total; ++piece) {
    const Corner start = corner_at(product, work, m + Pieces::start_m(piece), n + Pieces::start_n(piece));
    if (start.m_left <= 0 || start.n_left <= 0) continue;
    // They are picked where they are needed, and so take no registers meanwhile.
    const auto sums = [&](int side) {
      const int wanted = opaque(alpha != 0 ? piece : -1);
      typename Pieces::Sums picked{};
      // Registers can only be indexed by constants. An alpha of 0 hides even NaN sums.
      TSM_UNROLL
      for (int known = 0; known < Pieces::total; ++known) {
        if (known != wanted) continue;
        keep_branch();
        picked = Pieces::sums_of(acc, known);
      }
      return Pieces::scaled(picked, alpha)[Pieces::sides > 1 ? side : 0];
    };
    const Corner corner = corner_at(product, work, start.m + Pieces::first_m(), start.n + Pieces::first_n());
    DirectAccess<Finish, Pieces, decltype(sums)> io(product, corner, sums, scaled);
    Finish::Expression::evaluate(io);
  }
  scaled.close();
}

}  // namespace tsm
