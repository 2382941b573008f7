// The functions that AMD's compiler lacks without its device libraries. Each is good to a few
// units of the last place.
#pragma once

#include "tsm/polynomial.h"

namespace tsm::soft {

// exp(x) - 1, for |x| up to ln(2) / 2.
TSM_FUNCTION double small_exponential_less_1(double x) {
  double sum = 1;
  TSM_UNROLL
  for (int term = 14; term > 1; --term) sum = 1 + sum * x * (1.0 / term);
  return sum * x;
}

// exp(x), as (1 + fraction) * 2^twos.
struct Exponential {
  double fraction;
  int twos;
};

TSM_FUNCTION Exponential split_exponential(double x) {
  const double twos = __builtin_rint(x * 1.4426950408889634);
  const double rest =
      __builtin_fma(twos, -0x1.abc9e3b39803fp-56, __builtin_fma(twos, -0x1.62e42fefa39efp-1, x));
  return {small_exponential_less_1(rest), static_cast<int>(twos)};
}

TSM_FUNCTION double exponential(double x) {
  if (x != x) return x;  // NOLINT(misc-redundant-expression): NaN
  const Exponential parts = split_exponential(lesser(greater(x, -800.0), 800.0));
  return __builtin_ldexp(1 + parts.fraction, parts.twos);
}

TSM_FUNCTION double hyperbolic_tangent(double x) {
  const double twice = lesser(2 * __builtin_fabs(x), 80.0);
  const double grown = twice < 0.34 ? small_exponential_less_1(twice) : exponential(twice) - 1;
  return __builtin_copysign(grown / (grown + 2), x);
}

// log(m) is 2 atanh((m - 1) / (m + 1)), whose series is short for m between sqrt(1/2) and sqrt(2).
TSM_FUNCTION double logarithm(double x) {
  if (x == 0) return -__builtin_inf();
  if (x < 0) return __builtin_nan("");
  if (__builtin_isfinite(x) == 0) return x;
  int twos = 0;
  double mantissa = __builtin_frexp(x, &twos);
  if (mantissa < 0.7071067811865476) {
    mantissa *= 2;
    --twos;
  }
  const double ratio = (mantissa - 1) / (mantissa + 1);
  double sum = 0;
  TSM_UNROLL
  for (int power = 21; power > 1; power -= 2) sum = (sum + 2.0 / power) * (ratio * ratio);
  return __builtin_fma(twos, 0.6931471805599453, 2 * ratio + ratio * sum);
}

// The polynomial is a minimax fit of log(erfc(x)) / x up to 6, from where erf rounds to 1.
TSM_FUNCTION double error_function(double x) {
  if (x != x) return x;  // NOLINT(misc-redundant-expression): NaN
  const double size = lesser(__builtin_fabs(x), 6.0);
  const Exponential rest = split_exponential(
      size * polynomial(size, -1.1283791670955126, -0.636619772367591, -0.1027726033013145,
                        0.019128446993073332, 0.00020919485419529165, -0.001696207671974711,
                        0.0005901324409008077, -2.5904537989025522e-05, -6.442037316926473e-05,
                        2.9575475882178723e-05, -3.1693863469629527e-06, -3.133293541812395e-06,
                        2.0374914277349556e-06, -5.708518930912611e-07, 1.1834436303061316e-08,
                        6.567589714734671e-08, -3.4564022874029136e-08, 1.0767444824244463e-08,
                        -2.3592184853262167e-09, 3.7585570636314126e-10, -4.299169405824346e-11,
                        3.362162644244642e-12, -1.6137476403515828e-13, 3.589526030469766e-15));
  const double power = __builtin_ldexp(1.0, rest.twos);
  return __builtin_copysign((1 - power) - power * rest.fraction, x);
}

// Minimax fits: of erf(x) / x up to 1, and of log(erfc(x)) / x from there to 4.
TSM_FUNCTION float error_function(float x) {
  const float size = lesser(__builtin_fabsf(x), 4.0F);
  if (size < 1)
    return x + x * polynomial(x * x, 0.12837917F, -0.37612626F, 0.112836F, -0.026854442F, 0.0051895324F,
                              -0.0008020817F, 7.8890385e-05F);
  const float exponent = size * polynomial(size, -1.1284758F, -0.6358457F, -0.1050976F, 0.022786697F,
                                           -0.0031833134F, 0.00021020665F);
  return __builtin_copysignf(1 - __builtin_expf(exponent), x);
}

}  // namespace tsm::soft
