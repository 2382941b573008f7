// From sums to D, a run at a time, at any alignment. Every family and the split-K reduction share it.
#pragma once

#include "tsm/arguments.h"
#include "tsm/hardware.h"
#include "tsm/scheduler.h"

namespace tsm {

using Run = Pack<float, run_length>;

template <class T>
TSM_FUNCTION T narrow(float value) {
  if constexpr (sizeof(T) == sizeof(float)) {
    return value;
  } else {
    return {static_cast<u16>(narrow_pair<T>(value, 0.0F))};
  }
}

template <class T>
TSM_FUNCTION Run load_run(Global<T> from, int count) {
  using Stored = Pack<T, run_length>;
  Run run{};
  if (count == run_length && from.is_aligned(sizeof(Stored))) {
    const Stored stored = load(from.template as<Stored>());
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] = widen(stored[i]);
  } else {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) {
      if (i < count) run[i] = widen(load(from + Elements{i}));
    }
  }
  return run;
}

template <class T>
TSM_FUNCTION void store_run(Global<T> to, const Run& run, int count) {
  using Stored = Pack<T, run_length>;
  Stored stored;
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) stored[i] = narrow<T>(run[i]);
  if (count == run_length && to.is_aligned(sizeof(Stored))) {
    store(to.template as<Stored>(), stored);
  } else {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) {
      if (i < count) store(to + Elements{i}, stored[i]);
    }
  }
}

template <class T>
TSM_FUNCTION Run load_vector_run(const EpilogueVector& vector, i64 batch, i64 m, i64 n, int count) {
  const Global<T> start = vector.data.as<T>() + vector.batch_stride * batch;
  if (vector.axis == Axis::m) return load_run(start + Elements{m}, count);
  const float value = widen(load(start + Elements{n}));
  return {{value, value, value, value}};
}

TSM_FUNCTION Run load_bias_run(const EpilogueVector& bias, i64 batch, i64 m, i64 n, int count) {
  if (bias.type == ElementType::f16) return load_vector_run<f16>(bias, batch, m, n, count);
  if (bias.type == ElementType::bf16) return load_vector_run<bf16>(bias, batch, m, n, count);
  return load_vector_run<f32>(bias, batch, m, n, count);
}

TSM_FUNCTION float sigmoid(float x) { return quotient(1.0F, 1.0F + exponential(-x)); }

// The tanh form, written with a sigmoid so that nothing cancels for negative x.
TSM_FUNCTION float gelu(float x) { return x * sigmoid(1.5957691216F * (x + 0.044715F * x * x * x)); }

template <class Function>
TSM_FUNCTION void apply(Run& run, Function function) {
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) run[i] = function(run[i]);
}

TSM_FUNCTION void activate(Run& run, Activation activation, float p0, float p1) {
  switch (activation) {
    case Activation::none: return;
    case Activation::abs: return apply(run, [](float x) { return absolute(x); });
    case Activation::relu: return apply(run, [](float x) { return x < 0.0F ? 0.0F : x; });
    case Activation::leaky_relu: return apply(run, [=](float x) { return x < 0.0F ? x * p0 : x; });
    case Activation::clipped_relu: return apply(run, [=](float x) { return x <= p0 ? 0.0F : lesser(x, p1); });
    case Activation::sigmoid: return apply(run, [](float x) { return sigmoid(x); });
    case Activation::silu: return apply(run, [](float x) { return x * sigmoid(x); });
    case Activation::gelu: p0 = 1.0F; [[fallthrough]];
    case Activation::scaled_gelu: return apply(run, [=](float x) { return gelu(x) * p0; });
    case Activation::tanh: return apply(run, [=](float x) { return p1 * hyperbolic_tangent(p0 * x); });
  }
}

// Finishes the run that starts at (m, n), which lies inside D.
template <class Output>
TSM_FUNCTION void finish_run(const Epilogue& epilogue, i64 batch, i64 m, i64 n, Run run) {
  const int count = static_cast<int>(lesser<i64>(run_length, epilogue.m - m));
  apply(run, [&](float sum) { return epilogue.alpha * sum; });
  if (epilogue.alpha_vector.data) {
    const Run scale = load_vector_run<f32>(epilogue.alpha_vector, batch, m, n, count);
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] *= scale[i];
  }
  if (epilogue.beta != 0.0F) {
    const Run c = load_run(epilogue.c.at<Output>(batch, m, n), count);
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] += epilogue.beta * c[i];
  }
  if (epilogue.bias.data) {
    const Run bias = load_bias_run(epilogue.bias, batch, m, n, count);
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) run[i] += bias[i];
  }
  activate(run, epilogue.activation, epilogue.p0, epilogue.p1);
  store_run(epilogue.d.at<Output>(batch, m, n), run, count);
}

TSM_FUNCTION Global<Run> partial_run(const PartialSums& partials, int split, i64 batch, i64 m, i64 n) {
  return (partials.first.at<float>(batch, m, n) + partials.split_stride * split).as<Run>();
}

// Hands on one unit's sums: to D, or to the reduction if K is split. Runs outside D are dropped.
template <class Output>
TSM_FUNCTION void deliver_run(const Epilogue& epilogue, const PartialSums& partials, const Work& work, i64 m,
                              i64 n, const Run& sums) {
  if (m >= epilogue.m || n >= epilogue.n) return;
  if (partials.first.data) {
    store(partial_run(partials, work.split, work.batch, m, n), sums);
  } else {
    finish_run<Output>(epilogue, work.batch, m, n, sums);
  }
}

}  // namespace tsm
