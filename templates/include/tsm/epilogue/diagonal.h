// The runs that a triangle of D has only in part. Such a product has no terms but alpha's and beta's.
#pragma once

#include "tsm/epilogue/general.h"

namespace tsm {

TSM_FUNCTION bool misses_triangle(Pattern pattern, i64 m, i64 n) {
  return pattern == Pattern::lower_d ? m + run_length <= n : pattern == Pattern::upper_d && m > n;
}

TSM_FUNCTION bool meets_diagonal(Pattern pattern, i64 m, i64 n) {
  return is_triangle(pattern) && m <= n && n < m + run_length;
}

template <class Output, class Sum>
TSM_FUNCTION void finish_at_diagonal(const Product& product, i64 batch, i64 m, i64 n, const Run<Sum>& sums) {
  using Scalar = ScalarOf<Output>;
  const Epilogue& epilogue = product.epilogue;
  const Scalar alpha = scaled_alpha<Output>(epilogue);
  const Scalar beta = scaled_factor<Output>(epilogue.beta, epilogue.scale_c);
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) {
    const i64 row = m + i;
    if (row >= epilogue.m || (product.schedule.pattern == Pattern::lower_d ? row < n : row > n)) continue;
    Scalar value = alpha != Scalar{} ? times(alpha, convert<Scalar>(sums[i])) : Scalar{};
    if (beta != Scalar{})
      value += times(beta, convert<Scalar>(widen(load(epilogue.c.at<Output>(batch, row, n)))));
    if constexpr (is_complex<Scalar>) {
      if (row == n && product.schedule.has_real_diagonal) value.im = 0;
    }
    store(epilogue.d.at<Output>(batch, row, n), narrow<Output>(value));
  }
}

}  // namespace tsm
