// Moves a thread's elements of a leaf between global memory and registers, as bits, at any alignment. So code
// that meets types at run time has a way for each size, and not for each type.
#pragma once

#include "tsm/expressions/leaves.h"
#include "tsm/schedules/work.h"

namespace tsm {

// A thread's first element of D, and how much of D lies from there on, up to 2^30.
struct Corner {
  i64 batch;
  i64 m;
  i64 n;
  int m_left;
  int n_left;

  TSM_FUNCTION bool has(int offset_m, int offset_n) const { return offset_m < m_left && offset_n < n_left; }

  TSM_FUNCTION Corner moved(int offset_m, int offset_n) const {
    return {batch, m + offset_m, n + offset_n, m_left - offset_m, n_left - offset_n};
  }

  // The same, but its tests are not hoisted out of the interpreter's loop, for which most are never needed.
  TSM_FUNCTION Corner anew() const { return {batch, m, n, opaque(m_left), opaque(n_left)}; }
};

TSM_FUNCTION Corner corner_at(const Product& product, i64 batch, i64 m, i64 n, i64 end_n) {
  const auto left = [](i64 count) { return static_cast<int>(lesser<i64>(count, 1 << 30)); };
  return {batch, m, n, left(static_cast<const FusedProduct&>(product).rows - m), left(end_n - n)};
}
TSM_FUNCTION Corner corner_at(const Product& product, const Work& work, i64 m, i64 n) {
  return corner_at(product, work.batch, m, n, work.end_n(product.epilogue.n));
}

// `Places` has `count` elements, each at offset_m(i) and offset_n(i) from the corner. The last lies
// farthest on both axes.
template <class Real, class Places>
struct LeafBits {
  using Values = Pack<Real, Places::count>;

  template <class Stored, bool AlongM, bool AlongN>
  TSM_FUNCTION void gather(const Leaf& leaf, const Corner& corner) {
    const Global<Stored> first = first_of<Stored>(leaf, corner);
    if constexpr (is_one_run && AlongM) {
      if (is_whole_run(leaf, corner, first)) {
        const Run<Stored> run = load(first.template as<Run<Stored>>());
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i) bits[i] = run[i];
        return;
      }
    } else if constexpr (Places::is_in_runs && AlongM && AlongN) {
      return for_each_in_runs(leaf, corner, first, [&](int i, Global<Stored> place, bool is_inside) {
        bits[i] = is_inside ? load(place) : 0;
      });
    } else if constexpr (AlongM && AlongN) {
      if (corner.has(Places::offset_m(Places::count - 1), Places::offset_n(Places::count - 1))) {
        TSM_UNROLL
        for (int i = 0; i < Places::count; ++i)
          bits[i] = load(first + offset(leaf, Places::offset_m(i), Places::offset_n(i)));
        return;
      }
    }
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) {
      const int m = AlongM ? Places::offset_m(i) : 0;
      const int n = AlongN ? Places::offset_n(i) : 0;
      const int alike = first_alike<AlongM, AlongN>(i);
      bits[i] = alike < i ? bits[alike] : corner.has(m, n) ? load(first + offset(leaf, m, n)) : 0;
    }
  }

  template <class Stored>
  TSM_FUNCTION void scatter(const Leaf& leaf, const Corner& corner) const {
    const Global<Stored> first = first_of<Stored>(leaf, corner);
    if constexpr (is_one_run) {
      if (is_whole_run(leaf, corner, first)) {
        Run<Stored> run;
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i) run[i] = static_cast<Stored>(bits[i]);
        return store(first.template as<Run<Stored>>(), run);
      }
    } else if constexpr (Places::is_in_runs) {
      return for_each_in_runs(leaf, corner, first, [&](int i, Global<Stored> place, bool is_inside) {
        if (is_inside) store(place, static_cast<Stored>(bits[i]));
      });
    }
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) {
      const Global<Stored> place = opaque(first + offset(leaf, Places::offset_m(i), Places::offset_n(i)));
      if (corner.has(Places::offset_m(i), Places::offset_n(i))) store(place, static_cast<Stored>(bits[i]));
    }
  }

  template <class T>
  TSM_FUNCTION Values decoded() const {
    Values values;
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i)
      values[i] = convert<Real>(widen(same_bits<T>(static_cast<BitsOf<T>>(bits[i]))));
    return values;
  }

  template <class T>
  TSM_FUNCTION void encode(const Values& values) {
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) bits[i] = same_bits<BitsOf<T>>(narrow<T>(values[i]));
  }

  Pack<BitsOf<Real>, Places::count> bits;

 private:
  static constexpr bool is_one_run = Places::is_in_runs && Places::count == run_length;

  // Only under a gate can a leaf have every other row.
  static TSM_FUNCTION int step_of(const Leaf& leaf) { return Places::is_gated ? leaf.m_step : 1; }

  template <class Stored>
  static TSM_FUNCTION Global<Stored> first_of(const Leaf& leaf, const Corner& corner) {
    return leaf.matrix.at<Stored>(corner.batch, corner.m * leaf.m_step, corner.n);
  }
  static TSM_FUNCTION Elements offset(const Leaf& leaf, int m, int n) {
    return leaf.matrix.column_stride * n + Elements{m * step_of(leaf)};
  }

  // Each address follows from the last, so that few are in registers at once.
  template <class Stored, class Visit>
  static TSM_FUNCTION void for_each_in_runs(const Leaf& leaf, const Corner& corner, Global<Stored> first,
                                            Visit visit) {
    const Elements to_next_line = leaf.matrix.column_stride + Elements{(1 - run_length) * leaf.m_step};
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) {
      visit(i, first, corner.has(Places::offset_m(i), Places::offset_n(i)));
      first = opaque(first + (Places::offset_m(i + 1) == 0 ? to_next_line : Elements{leaf.m_step}));
    }
  }

  template <class Stored>
  static TSM_FUNCTION bool is_whole_run(const Leaf& leaf, const Corner& corner, Global<Stored> first) {
    return leaf.m_step == 1 && corner.m_left >= run_length && first.is_aligned(alignof(Run<Stored>));
  }

  // The first element that has the same place in the leaf as this one.
  template <bool AlongM, bool AlongN>
  static TSM_FUNCTION constexpr int first_alike(int i) {
    return AlongM && AlongN ? i : AlongM ? Places::first_in_row(i) : AlongN ? Places::first_in_column(i) : 0;
  }
};

}  // namespace tsm
