// Stores a warpgroup's 32-bit sums straight from registers, since a warp's already fill whole 32-byte
// sectors.
#pragma once

#include "tsm/epilogue/partial_sums.h"

namespace tsm {

// `m_left` and `n_left` say how much of the matrix lies beyond `corner`.
template <class Accumulators, class Sum>
TSM_FUNCTION void store_directly(const Accumulators& acc, Sum alpha, Global<Sum> corner,
                                 Elements column_stride, int m_left, int n_left) {
  constexpr bool is_swapped = Accumulators::is_swapped;
  const auto along_m = [](int i) {
    return is_swapped ? Accumulators::column_offset(i) : Accumulators::row_offset(i);
  };
  const auto along_n = [](int j) {
    return is_swapped ? Accumulators::row_offset(j) : Accumulators::column_offset(j);
  };
  const auto value = [&](int i, int j) {
    const Sum sum = is_swapped ? acc.get(j, i) : acc.get(i, j);
    return is_same<Sum, i32> ? sum : alpha * sum;
  };
  const int first_m = is_swapped ? Accumulators::first_column() : Accumulators::first_row();
  const int first_n = is_swapped ? Accumulators::first_row() : Accumulators::first_column();
  m_left -= first_m;
  n_left -= first_n;
  Global<Sum> line = corner + (column_stride * first_n + Elements{first_m});
  TSM_UNROLL
  for (int j = 0; j < (is_swapped ? Accumulators::own_rows : Accumulators::own_columns); ++j) {
    line = opaque(line);
    TSM_UNROLL
    for (int i = 0; i < (is_swapped ? Accumulators::own_columns : Accumulators::own_rows);
         i += is_swapped ? 2 : 1) {
      if (along_m(i) >= m_left || along_n(j) >= n_left) continue;
      if constexpr (is_swapped) {
        store((line + Elements{along_m(i)}).template as<Pack<Sum, 2>>(), {{value(i, j), value(i + 1, j)}});
      } else {
        store(line + Elements{along_m(i)}, value(i, j));
      }
    }
    line = line + column_stride * (along_n(j + 1) - along_n(j));
  }
}

// A tile of a few columns, of any type and at any alignment, for which staging and its barriers take longer.
template <class Output, class Accumulators>
TSM_FUNCTION void store_few_columns(const Accumulators& acc, f32 alpha, const Product& product,
                                    const Work& work, int m, int n) {
  static_assert(!Accumulators::is_swapped);
  const OutputMatrix& d = product.epilogue.d;
  m += Accumulators::first_row();
  n += Accumulators::first_column();
  const Global<Output> corner = d.at<Output>(work.batch, m, n);
  TSM_UNROLL
  for (int c = 0; c < Accumulators::own_columns; ++c) {
    if (n + Accumulators::column_offset(c) >= work.end_n(product.shape.n)) break;
    const Global<Output> line = corner + d.column_stride * Accumulators::column_offset(c);
    TSM_UNROLL
    for (int r = 0; r < Accumulators::own_rows; ++r) {
      if (m + Accumulators::row_offset(r) < static_cast<int>(product.shape.m))
        store(line + Elements{Accumulators::row_offset(r)}, narrow<Output>(alpha * acc.get(r, c)));
    }
  }
}

// The tile whose corner is (m, n), for the reduction. Its columns have room for whole runs.
template <class Accumulators>
TSM_FUNCTION void store_partial_sums(const Accumulators& acc, const Product& product, const Work& work, int m,
                                     int n) {
  using Sum = typename Accumulators::Sum;
  store_directly<Accumulators, Sum>(acc, 1, partial_sum<Sum>(product.partials, work, m, n),
                                    product.partials.column_stride,
                                    static_cast<int>(round_up<i64>(product.shape.m, run_length)) - m,
                                    static_cast<int>(work.end_n(product.shape.n)) - n);
}

// Whether the tile that starts at row `m` of the product may leave in aligned pieces.
template <class Accumulators>
TSM_FUNCTION bool may_leave_aligned(const Product& product, int m) {
  return m + (Accumulators::is_swapped ? Accumulators::columns : Accumulators::rows) <= product.plain.m_limit;
}

}  // namespace tsm
