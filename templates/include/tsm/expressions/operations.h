// The operations of expressions, in f32 or f64. A comparison gives 1 or 0, and min and max keep a NaN.
#pragma once

#include "tsm/epilogue/activations.h"
#include "tsm/expression_arguments.h"

namespace tsm {

template <Operation Op, class Real>
TSM_FUNCTION Real operate([[maybe_unused]] Real x, [[maybe_unused]] Real y, [[maybe_unused]] Real z) {
  if constexpr (Op == Operation::add) return x + y;
  if constexpr (Op == Operation::subtract) return x - y;
  if constexpr (Op == Operation::multiply) return x * y;
  if constexpr (Op == Operation::divide) return x / y;
  // NOLINTBEGIN(misc-redundant-expression): NaN
  if constexpr (Op == Operation::min) return y < x || y != y ? y : x;
  if constexpr (Op == Operation::max) return y > x || y != y ? y : x;
  // NOLINTEND(misc-redundant-expression)
  if constexpr (Op == Operation::less) return x < y ? 1 : 0;
  if constexpr (Op == Operation::less_equal) return x <= y ? 1 : 0;
  if constexpr (Op == Operation::equal) return x == y ? 1 : 0;
  if constexpr (Op == Operation::not_equal) return x != y ? 1 : 0;
  if constexpr (Op == Operation::where) return x != 0 ? y : z;
  if constexpr (Op == Operation::negate) return -x;
  if constexpr (Op == Operation::abs) return absolute(x);
  if constexpr (Op == Operation::relu) return x < 0 ? 0 : x;
  if constexpr (Op == Operation::exp) return exponential(x);
  if constexpr (Op == Operation::log) return logarithm(x);
  if constexpr (Op == Operation::sqrt) return square_root(x);
  if constexpr (Op == Operation::tanh) return hyperbolic_tangent(x);
  if constexpr (Op == Operation::erf) return error_function(x);
  if constexpr (Op == Operation::sigmoid) return sigmoid(x);
  if constexpr (Op == Operation::gelu) return gelu(x);
  if constexpr (Op == Operation::gelu_erf) return gelu_erf(x);
  if constexpr (Op == Operation::gelu_slope) return gelu_slope(x);
}

template <Operation Op, class Real, int Count>
TSM_FUNCTION Pack<Real, Count> each(const Pack<Real, Count>& x, const Pack<Real, Count>& y = {},
                                    const Pack<Real, Count>& z = {}) {
  Pack<Real, Count> result;
  TSM_UNROLL
  for (int i = 0; i < Count; ++i) result[i] = operate<Op>(x[i], y[i], z[i]);
  return result;
}

template <class Values, class Real>
TSM_FUNCTION Values filled_with(Real value) {
  Values values;
  TSM_UNROLL
  for (auto& item : values.items) item = static_cast<decltype(+item)>(value);
  return values;
}

}  // namespace tsm
