// f64 functions for AMD GPUs, whose compiler has none without its device libraries. Each is good to a few
// units of the last place.
#pragma once

#include "tsm/base.h"

namespace tsm::soft {

// exp(x) - 1, for |x| up to ln(2) / 2.
TSM_FUNCTION double small_exponential_less_1(double x) {
  double sum = 1;
  TSM_UNROLL
  for (int term = 14; term > 1; --term) sum = 1 + sum * x * (1.0 / term);
  return sum * x;
}

TSM_FUNCTION double exponential(double x) {
  if (x != x) return x;  // NOLINT(misc-redundant-expression): NaN
  x = lesser(greater(x, -800.0), 800.0);
  const double twos = __builtin_rint(x * 1.4426950408889634);
  const double rest =
      __builtin_fma(twos, -0x1.abc9e3b39803fp-56, __builtin_fma(twos, -0x1.62e42fefa39efp-1, x));
  return __builtin_ldexp(1 + small_exponential_less_1(rest), static_cast<int>(twos));
}

TSM_FUNCTION double hyperbolic_tangent(double x) {
  const double twice = lesser(2 * __builtin_fabs(x), 80.0);
  const double grown = twice < 0.34 ? small_exponential_less_1(twice) : exponential(twice) - 1;
  return __builtin_copysign(grown / (grown + 2), x);
}

}  // namespace tsm::soft
