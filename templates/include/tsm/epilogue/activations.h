// The activation functions, in f32 or f64.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/polynomial.h"

namespace tsm {

// sigmoid(x) is of(scale * x). Callers fold the scale into their own constants.
template <class Real>
struct Logistic {
  static constexpr Real scale = -1;
  static TSM_FUNCTION Real of(Real scaled) { return quotient(Real{1}, 1 + exponential(scaled)); }
};
template <>
struct Logistic<f32> {
  static constexpr f32 scale = -1.4426950408889634F;  // -log2(e)
  static TSM_FUNCTION f32 of(f32 scaled) { return quick_reciprocal(1 + quick_power_of_two(scaled)); }
};

template <class Real>
TSM_FUNCTION Real sigmoid(Real x) {
  return Logistic<Real>::of(Logistic<Real>::scale * x);
}

template <class Real>
TSM_FUNCTION Real swish(Real x, Real steepness) {
  return x * Logistic<Real>::of(Logistic<Real>::scale * steepness * x);
}

// gelu's tanh form is x * sigmoid(x * (linear + cubic * x^2)), in which nothing cancels for negative x.
constexpr f64 gelu_linear = 1.5957691216057308;
constexpr f64 gelu_cubic = gelu_linear * 0.044715;

template <class Real>
TSM_FUNCTION Real gelu_gate(Real x) {
  constexpr auto linear = static_cast<Real>(Logistic<Real>::scale * gelu_linear);
  constexpr auto cubic = static_cast<Real>(Logistic<Real>::scale * gelu_cubic);
  return Logistic<Real>::of(x * polynomial(x * x, linear, cubic));
}

template <class Real>
TSM_FUNCTION Real gelu(Real x) {
  return x * gelu_gate(x);
}

template <class Real>
TSM_FUNCTION Real gelu_slope(Real x) {
  const Real open = gelu_gate(x);
  // Far out the gate is flat, and the cube may be infinite.
  const Real bend = open * (1 - open);
  const Real rise = polynomial(x * x, static_cast<Real>(gelu_linear), static_cast<Real>(3 * gelu_cubic));
  return bend == 0 ? open : open + bend * x * rise;
}

// x times the normal distribution's share below x.
template <class Real>
TSM_FUNCTION Real gelu_erf(Real x) {
  if constexpr (is_same<Real, f32>) {
    // A minimax fit of log2 of the share beyond |x|, up to 6. From there it keeps falling. This is half as
    // long as erf, and nothing cancels for negative x.
    const f32 tail = quick_power_of_two(polynomial(absolute(x), -1.0F, -1.1511075F, -0.45918223F,
                                                   -0.052588243F, 0.0072103166F, -0.00025688965F,
                                                   -0.00013433902F, 2.8146078e-05F, -1.8786227e-06F));
    return x * (x < 0 ? tail : 1 - tail);
  } else {
    return x * (0.5 + 0.5 * error_function(x * 0.7071067811865476));
  }
}

template <class Value, class Function>
TSM_FUNCTION void apply(Run<Value>& run, Function function) {
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) run[i] = function(run[i]);
}

// The same for a function of many instructions. In f64, a whole run of them would not fit the registers.
template <class Real, class Function>
TSM_FUNCTION void apply_long(Run<Real>& run, Function function) {
  if constexpr (is_same<Real, f32>) {
    apply(run, function);
  } else {
    TSM_NO_UNROLL
    for (int half = 0; half < 2; ++half) run = {{run[2], run[3], function(run[0]), function(run[1])}};
  }
}

// The activations that read E, which is `saved`.
template <class Real>
TSM_FUNCTION void activate_backward(Run<Real>& run, Activation activation, const Run<Real>& saved) {
  if (activation == Activation::drelu) {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] = saved[i] > 0 ? run[i] : 0;
  } else {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] *= gelu_slope(saved[i]);
  }
}

// All the others.
template <class Real>
TSM_FUNCTION void activate(Run<Real>& run, Activation activation, Real p0, Real p1) {
  switch (activation) {
    case Activation::none:
    case Activation::dgelu:
    case Activation::drelu: return;
    case Activation::abs: return apply(run, [](Real x) { return absolute(x); });
    case Activation::relu: return apply(run, [](Real x) { return x < 0 ? 0 : x; });
    case Activation::leaky_relu: return apply(run, [=](Real x) { return x < 0 ? x * p0 : x; });
    case Activation::clipped_relu: return apply(run, [=](Real x) { return x <= p0 ? 0 : lesser(x, p1); });
    case Activation::clamp: return apply(run, [=](Real x) { return lesser(x < p0 ? p0 : x, p1); });
    case Activation::sigmoid: return apply_long(run, [](Real x) { return sigmoid(x); });
    case Activation::silu: p0 = 1; [[fallthrough]];
    case Activation::swish: return apply_long(run, [=](Real x) { return swish(x, p0); });
    case Activation::gelu: p0 = 1; [[fallthrough]];
    case Activation::scaled_gelu: return apply_long(run, [=](Real x) { return gelu(x) * p0; });
    case Activation::gelu_erf: return apply_long(run, [](Real x) { return gelu_erf(x); });
    case Activation::tanh: return apply_long(run, [=](Real x) { return p1 * hyperbolic_tangent(p0 * x); });
  }
}

}  // namespace tsm
