// The values that a right kernel may hold at some step of an expression, and arithmetic on such sets.
#pragma once

#include "bounded.h"

namespace tsm::oracle {

// The numbers from `low` to `high`, the infinities among them, and perhaps NaN. A zero has either sign.
struct Interval {
  double low;
  double high;
  bool may_be_nan;

  static TSM_FUNCTION Interval anything() { return {-infinity(), infinity(), true}; }
  static TSM_FUNCTION Interval only_nan() { return {infinity(), -infinity(), true}; }
  static TSM_FUNCTION Interval around(double value, double error = 0) {
    if (is_nan(value)) return only_nan();
    return is_finite(value) ? Interval{value - error, value + error, false} : Interval{value, value, false};
  }
  static TSM_FUNCTION Interval of(Bounded x) {
    return x.is_anything() && is_finite(x.value) ? anything() : around(x.value, x.error);
  }

  TSM_FUNCTION bool has_numbers() const { return low <= high; }
  TSM_FUNCTION bool is_point() const { return low == high; }
  TSM_FUNCTION bool has_zero() const { return low <= 0 && high >= 0; }
  TSM_FUNCTION bool has_infinity() const { return low == -infinity() || high == infinity(); }
  TSM_FUNCTION Interval or_nan(bool may) const { return {low, high, may_be_nan || may}; }

  // So wide that a wrong answer would likely lie in it too.
  TSM_FUNCTION bool is_open(ElementType type) const {
    if (!has_numbers()) return false;
    const double largest = range_of(type).largest;
    const double from = fmin(fmax(low, -largest), largest);
    const double to = fmin(fmax(high, -largest), largest);
    return may_be_nan || to - from > fmax(1.0, fmax(-from, to)) / 2;
  }

  // Rounding keeps the order of values, so the ends say all.
  TSM_FUNCTION Bounded stored_in(ElementType type) const {
    if (!has_numbers()) return {within_range(type, not_a_number()), 0};
    if (may_be_nan) return Bounded::anything();
    const double from = rounded_to(type, low);
    const double to = rounded_to(type, high);
    if (from == to) return {from, 0};
    const double largest = range_of(type).largest;
    const double middle = !is_finite(to) ? largest : !is_finite(from) ? -largest : from / 2 + to / 2;
    // A bound that reaches past the largest value admits that infinity.
    const auto distance = [&](double end) {
      return is_finite(end) || end * middle < 0 ? fabs(end - middle) : 2 * rounding_error(type, largest);
    };
    return {middle, fmax(distance(from), distance(to))};
  }
};

TSM_FUNCTION Interval either(Interval a, Interval b) {
  return {fmin(a.low, b.low), fmax(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

// What needs no rounding.

TSM_FUNCTION Interval negated(Interval x) { return {-x.high, -x.low, x.may_be_nan}; }

TSM_FUNCTION Interval maximum(Interval a, Interval b) {
  if (!a.has_numbers() || !b.has_numbers()) return Interval::only_nan();
  return {fmax(a.low, b.low), fmax(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

TSM_FUNCTION Interval minimum(Interval a, Interval b) { return negated(maximum(negated(a), negated(b))); }

TSM_FUNCTION Interval magnitude_of(Interval x) {
  return maximum(maximum(x, negated(x)), Interval::around(0));
}

// Of a comparison, which NaN fails.
TSM_FUNCTION Interval truth(Interval a, Interval b, bool may_hold, bool may_fail) {
  return {may_fail || a.may_be_nan || b.may_be_nan ? 0.0 : 1.0,
          may_hold && a.has_numbers() && b.has_numbers() ? 1.0 : 0.0, false};
}

TSM_FUNCTION Interval is_below(Interval a, Interval b) {
  return truth(a, b, a.low < b.high, a.high >= b.low);
}
TSM_FUNCTION Interval is_at_most(Interval a, Interval b) {
  return truth(a, b, a.low <= b.high, a.high > b.low);
}
TSM_FUNCTION Interval is_equal(Interval a, Interval b) {
  return truth(a, b, a.low <= b.high && b.low <= a.high, a.low != b.high || a.high != b.low);
}

TSM_FUNCTION Interval selected(Interval condition, Interval unless_zero, Interval if_zero) {
  if (!condition.has_zero()) return unless_zero;
  return condition.is_point() && !condition.may_be_nan ? if_zero : either(unless_zero, if_zero);
}

// The largest f32 that is no larger.
TSM_FUNCTION double single_below(double value) {
  const auto nearest = static_cast<float>(value);
  if (nearest <= value) return nearest;
  if (nearest == 0) return -range_of(ElementType::f32).least;
  return same_bits<float>(nearest > 0 ? same_bits<u32>(nearest) - 1 : same_bits<u32>(nearest) + 1);
}

// What rounds, in f32 or f64. An exact result stays a point, so small integers have one right answer.
struct Arithmetic {
  ElementType type;

  TSM_FUNCTION double unit() const { return type == ElementType::f32 ? 0x1p-23 : 0x1p-52; }

  // Rounded or not, as a product is that may be fused with a sum.
  TSM_FUNCTION Interval outward(Interval x) const {
    if (type != ElementType::f32) return x;
    return {single_below(x.low), -single_below(-x.high), x.may_be_nan};
  }

  TSM_FUNCTION Interval rounded(Interval x) const {
    if (type == ElementType::f32 && static_cast<float>(x.low) == infinity()) x.low = infinity();
    if (type == ElementType::f32 && static_cast<float>(x.high) == -infinity()) x.high = -infinity();
    if (x.low == infinity() && x.high > 0) x.high = x.low;
    if (x.high == -infinity() && x.low < 0) x.low = x.high;
    return outward(x);
  }

  // A value of a function that is good to so many units of the last place. It keeps its sign.
  TSM_FUNCTION Interval near(double value, double units) const {
    return Interval::around(value, fmin(units * (unit() * fabs(value) + range_of(type).least), fabs(value)));
  }

  // Of an operation that is monotonic in each argument. `at` gives its value at a corner.
  template <class At>
  static TSM_FUNCTION Interval over_corners(Interval a, Interval b, At at) {
    if (!a.has_numbers() || !b.has_numbers()) return Interval::only_nan();
    Interval all = at(a.low, b.low);
    if (!a.is_point() || !b.is_point()) {
      all = either(either(all, at(a.low, b.high)), either(at(a.high, b.low), at(a.high, b.high)));
      if (all.may_be_nan) return Interval::anything();
    }
    return all.or_nan(a.may_be_nan || b.may_be_nan);
  }

  // In f64 the corners are rounded just as a kernel's sums are.
  TSM_FUNCTION Interval sum(Interval a, Interval b) const {
    return rounded(over_corners(a, b, [](double x, double y) { return Interval::around(x + y); }));
  }

  TSM_FUNCTION Interval product(Interval a, Interval b) const {
    const auto at = [](double x, double y) {
      const bool is_exact = x == 0 || y == 0 || !is_finite(x) || !is_finite(y) ||
                            (static_cast<float>(x) == x && static_cast<float>(y) == y);
      const Range range = range_of(ElementType::f64);
      const double held = fmin(fmax(x * y, -range.largest), range.largest);
      return is_exact ? Interval::around(x * y) : Interval::around(held, 0x1p-52 * fabs(held) + range.least);
    };
    return outward(over_corners(a, b, at))
        .or_nan((a.has_zero() && b.has_infinity()) || (b.has_zero() && a.has_infinity()));
  }

  TSM_FUNCTION Interval quotient(Interval a, Interval b) const {
    if (!b.has_zero() || !a.has_numbers())
      return rounded(over_corners(a, b, [&](double x, double y) { return near(x / y, 2); }));
    if (a.is_point() && a.has_zero() && b.is_point()) return Interval::only_nan();
    return {-infinity(), infinity(),
            a.may_be_nan || b.may_be_nan || a.has_zero() || (a.has_infinity() && b.has_infinity())};
  }

  // Of a function that is NaN below `start`, and rises from there.
  template <class Function>
  TSM_FUNCTION Interval rising(Interval x, double start, double units, Function function) const {
    if (!x.has_numbers() || x.high < start) return Interval::only_nan();
    const Interval first = near(function(fmax(x.low, start)), units);
    return rounded(x.is_point() ? first : either(first, near(function(x.high), units)))
        .or_nan(x.may_be_nan || x.low < start);
  }
};

}  // namespace tsm::oracle
