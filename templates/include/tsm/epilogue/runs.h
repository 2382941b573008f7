// Moves runs, a few consecutive elements of a column, between registers and global memory at any alignment.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/arguments.h"

namespace tsm {

template <class T>
using Run = Pack<T, run_length>;

// Rounds to nearest even. 8-bit and integer types saturate, and an integer takes NaN as 0.
template <class T, class Scalar>
TSM_FUNCTION T narrow(Scalar value) {
  if constexpr (is_same<T, i32>) {
    return nearest_integer(value);
  } else if constexpr (is_integer(type_of<T>())) {
    constexpr auto largest = static_cast<i32>(numerics_of(type_of<T>()).largest);
    return static_cast<T>(lesser(greater(nearest_integer(value), -largest - 1), largest));
  } else if constexpr (is_narrow_float(type_of<T>())) {
    return {static_cast<decltype(T::bits)>(narrow_pair<T>(value, 0.0F))};
  } else {
    return convert<T>(value);
  }
}

// Past `count`, the last value is repeated.
template <class T>
TSM_FUNCTION Run<T> load_singly(Global<T> from, int count) {
  Run<T> run;
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) run[i] = load(from + Elements{lesser(i, count - 1)});
  return run;
}

template <class Value, class T>
TSM_FUNCTION Run<Value> widened(const Run<T>& stored) {
  Run<Value> run;
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) run[i] = convert<Value>(widen(stored[i]));
  return run;
}

template <class Value, class T>
TSM_FUNCTION Run<Value> load_run(Global<T> from, int count) {
  Run<T> stored;
  if (count == run_length && from.is_aligned(alignof(Run<T>))) {
    stored = load(from.template as<Run<T>>());
  } else {
    stored = load_singly(from, count);
  }
  return widened<Value>(stored);
}

template <class T, class Value>
TSM_FUNCTION void store_run(Global<T> to, const Run<Value>& run, int count) {
  Run<T> stored;
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) stored[i] = narrow<T>(run[i]);
  if (count == run_length && to.is_aligned(alignof(Run<T>))) {
    store(to.template as<Run<T>>(), stored);
  } else {
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) {
      if (i < count) store(to + Elements{i}, stored[i]);
    }
  }
}

// A vector is in the cache, so single loads do.
template <class Value, class T>
TSM_FUNCTION Run<Value> load_vector_run(const EpilogueVector& vector, i64 batch, i64 m, i64 n, int count) {
  const bool is_along_m = vector.axis == Axis::m;
  const Global<T> first = vector.data.as<T>() + (vector.batch_stride * batch + Elements{is_along_m ? m : n});
  return widened<Value>(load_singly(first, is_along_m ? count : 1));
}

template <class Sum>
TSM_FUNCTION void add(Run<Sum>& sums, const Run<Sum>& part) {
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) accumulate(sums[i], part[i]);
}

}  // namespace tsm
