#pragma once

#include "tsm/expressions/leaf_bits.h"

namespace tsm {

// Brings each input matrix's part of a warpgroup's tile to L2. The tile's corner in the product is (m, n).
template <class Finish, class Accumulators>
TSM_FUNCTION void prefetch_inputs(const Product& product, const Work& work, int m, int n) {
  constexpr int size_m = Accumulators::is_swapped ? Accumulators::columns : Accumulators::rows;
  constexpr int size_n = Accumulators::is_swapped ? Accumulators::rows : Accumulators::columns;
  const int shift = Finish::Expression::is_gated(product) ? 1 : 0;
  u32 inputs = work.is_partial() ? 0 : static_cast<const FusedProduct&>(product).input_matrices;
  TSM_NO_UNROLL
  for (int index = 0; inputs != 0; ++index, inputs >>= 1) {
    if (inputs % 2 == 0) continue;
    const Leaf& leaf = leaf_of(product, index);
    const Corner corner = corner_at(product, work, m >> shift, n);
    with_size<typename Finish::Scalar>(leaf.type, [&](auto stored) {
      TSM_NO_UNROLL
      for (int line = Accumulators::thread(); line < lesser(size_n, corner.n_left); line += warpgroup_size) {
        const auto first = leaf.matrix.at<decltype(stored)>(work.batch, corner.m * leaf.m_step, n + line);
        const int length = lesser(size_m >> shift, corner.m_left) * leaf.m_step;
        TSM_NO_UNROLL
        for (int i = 0; i < length - leaf.m_step + 1; i += 64 / sizeof(stored))
          prefetch_line((first + Elements{i}).template as<Untyped>());
      }
    });
  }
}

// The base of the stores that move nothing by TMA. They add store_tile().
template <class Finish, class Accumulators>
struct PrefetchingStore {
  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION int look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    if (stores) prefetch_inputs<Finish, Accumulators>(product, work, m, n);
    return 0;
  }
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION void join_barriers() {}
  static TSM_FUNCTION void finish(const Product& /*product*/) {}
};

}  // namespace tsm
