// The right answer, from dense matrices by the plain BLAS formulas, and how far from it a kernel may lie.
#pragma once

#include "bounded.h"

namespace tsm::oracle {

// Operands are read from panels of 4 rows, [batch][panel][k][4], which any processor reads at a fair pace.
constexpr int panel_rows = 4;
using PanelColumn = Pack<double, panel_rows>;

struct Panels {
  const PanelColumn* parts[2];  // the second is null for a real operand
  i64 batches;                  // 1 when all share one
  bool is_24 = false;
};

// `unit` is the last place of the kernel's arithmetic. `saved` is E, where it is an input.
TSM_FUNCTION Bounded activated_by_slope(Bounded x, Activation activation, double p0, double p1, double saved,
                                        double unit) {
  const double v = x.value;
  if (is_nan(v) && activation != Activation::drelu) return x;
  const auto gate = [](double at) { return tanh(0.7978845608028654 * (at + 0.044715 * at * at * at)); };
  // `slope` is the function's steepest; the rest allows for the exponentials.
  const auto smooth = [&](double y, double slope) {
    return Bounded{y, slope * (x.error + 2 * unit) + 16 * unit * fabs(y)};
  };
  switch (activation) {
    case Activation::none: return x;
    case Activation::abs: return {fabs(v), x.error};
    case Activation::relu: return {fmax(v, 0.0), x.error};
    case Activation::leaky_relu: return {v < 0 ? v * p0 : v, x.error * fmax(1.0, fabs(p0))};
    case Activation::clipped_relu:  // it jumps at p0
      return {v > p0 ? fmin(v, p1) : 0, x.error + (fabs(v - p0) < x.error ? fabs(fmin(p0, p1)) : 0)};
    case Activation::clamp: return {fmin(fmax(v, p0), p1), x.error};
    case Activation::sigmoid: return smooth(1 / (1 + exp(-v)), 0.25);
    case Activation::silu: return smooth(v / (1 + exp(-v)), 1.1);
    case Activation::swish: return smooth(v / (1 + exp(-p0 * v)), 1.1);
    case Activation::gelu_erf: return smooth(0.5 * v * erfc(-v / 1.4142135623730951), 1.13);
    case Activation::gelu: p0 = 1; [[fallthrough]];
    case Activation::scaled_gelu: return smooth(0.5 * v * (1 + gate(v)) * p0, 1.13 * fabs(p0));
    case Activation::tanh: return smooth(p1 * tanh(p0 * v), fabs(p0 * p1));
    case Activation::drelu: return saved > 0 ? x : Bounded{0, 0};
    case Activation::dgelu: {
      const double g = gate(saved);
      const double bend = fabs(g) == 1 ? 0 : saved * (1 - g * g) * (1 + 0.134145 * saved * saved);
      const double slope = 0.5 * (1 + g) + 0.3989422804014327 * bend;
      return {v * slope, 1.13 * x.error + 128 * unit * fabs(v)};
    }
  }
  return x;
}

// Far from 0 an activation is monotonic and often flat, so the ends of the interval bound it far more
// tightly.
TSM_FUNCTION Bounded activated(Bounded x, Activation activation, double p0, double p1, double saved,
                               double unit) {
  const bool is_far = is_finite(x.value) && fabs(x.value) > 0x1p14 + x.error && x.error > 0;
  Bounded y{};
  double spread = 0;
  TSM_NO_UNROLL
  for (int point = 0; point < (is_far ? 3 : 1); ++point) {
    const double end = (x.value < 0 ? -1 : 1) * (point == 1 ? x.reach() : fabs(x.value) - x.error);
    const Bounded at = activated_by_slope({point == 0 ? x.value : end, is_far ? 0 : x.error}, activation, p0,
                                          p1, saved, unit);
    if (point == 0) y = at;
    if (is_finite(at.value)) spread = fmax(spread, fabs(at.value - y.value));
  }
  return {y.value, y.error + spread};
}

// An index is 4 x 4 elements of D. Sums are f64.
struct Reference {
  Panels a;
  Panels b;
  i64 k;   // 0 when there is no product
  View d;  // only its shape and type
  View c;
  View e;
  View bias;  // a vector is a matrix with one stride of 0; null data when absent
  View scale_vectors[3];
  c64 alpha;  // with the scales that go with it
  c64 beta;
  double scale_d;
  Activation activation;
  double p0;
  double p1;

  double unit;        // the last place of 1 in the epilogue's arithmetic
  double sum_error;   // of a sum, as a share of the sum of its terms' magnitudes
  double exact_sums;  // up to this magnitude; 0 unless all inputs are integers

  Bounded* expected_d;  // for as_real()
  Bounded* expected_e;  // null unless E is written
  Bounded* peaks;       // the largest magnitude of each index; null without amax
  Bounded* acc;         // unless it is null, only this is written, for an Epilogue

  const int* experts;  // the batch that has each column of the one D; null unless the product is routed

  struct Sums {
    double parts[2][panel_rows][panel_rows];
    double magnitudes[panel_rows][panel_rows];
  };

  static TSM_FUNCTION c64 value_of(const View& view, Position p) { return {view.get(p, 0), view.get(p, 1)}; }
  // Of its finite parts.
  static TSM_FUNCTION double size_of(c64 value) {
    return (is_finite(value.re) ? fabs(value.re) : 0) + (is_finite(value.im) ? fabs(value.im) : 0);
  }

  // A real factor scales each part alone.
  static TSM_FUNCTION c64 times(c64 factor, c64 value) {
    return factor.im == 0 ? value * factor.re : factor * value;
  }

  // Of the epilogue's arithmetic.
  TSM_FUNCTION Range range() const { return range_of(unit > 0x1p-52 ? ElementType::f32 : ElementType::f64); }

  TSM_FUNCTION Bounded stored(Bounded y, bool is_exact, ElementType type) const {
    if (is_exact && y.error == 0) return {rounded_to(type, y.value), 0};
    return Bounded{y.value, y.error + 2 * unit * y.reach() + range().least}.stored_in(type);
  }

  // `magnitude` is that of the sum's finite terms. Returns the magnitude that amax sees.
  TSM_FUNCTION Bounded finish(Position p, c64 sum, double magnitude) const {
    c64 x = times(alpha, sum);
    double scale = size_of(alpha);
    double growth = fmax(1.0, scale);  // the most that the sum grows on its way, in any order of the factors
    for (const View& vector : scale_vectors) {
      const double factor = vector.data != nullptr ? vector.get(p) : 1;
      x = x * factor;
      scale *= fabs(factor);
      growth *= fmax(1.0, fabs(factor));
    }
    const c64 from_c = size_of(beta) != 0 ? value_of(c, p) : c64{};
    const c64 from_bias = bias.data != nullptr ? value_of(bias, p) : c64{};
    x += times(beta, from_c);
    x += from_bias;
    const double added = size_of(beta) * size_of(from_c) + size_of(from_bias);
    const double total = scale * magnitude + added;
    const bool is_open = growth * magnitude + added > range().largest;
    // Small integers add up exactly, in any order.
    const bool is_exact = magnitude < exact_sums && total * fmax(1.0, fabs(p0)) < 2 / unit;
    const double error =
        is_exact ? 0 : sum_error * scale * magnitude + 8 * unit * total + growth * range().least;

    const int parts = parts_of(d.type);
    const i64 index = (((experts != nullptr ? 0 : p.batch) * d.columns + p.column) * d.rows + p.row) * parts;
    Bounded y = Bounded::anything();
    if (acc != nullptr) {
      acc[index] = is_open ? y : Bounded{x.re, error};
      return {};
    }
    for (int part = 0; part < parts; ++part) {
      const Bounded before = is_open ? y : Bounded{part == 0 ? x.re : x.im, error};
      if (expected_e != nullptr) expected_e[index + part] = stored(before, is_exact, e.type);
      const double saved = reads_e(activation) ? e.get(p) : 0;
      if (!is_open) y = activated(before, activation, p0, p1, saved, unit).overflowed(range().largest);
      expected_d[index + part] = stored({y.value * scale_d, y.error * fabs(scale_d)}, is_exact, d.type);
    }
    return stored(Bounded{fabs(y.value), y.error}.overflowed(range_of(ElementType::f32).largest), is_exact,
                  ElementType::f32);
  }

  TSM_FUNCTION const PanelColumn* panel_of(const Panels& operand, int part, i64 rows, i64 batch,
                                           i64 panel) const {
    return operand.parts[part] + (batch % operand.batches * ceil_div<i64>(rows, panel_rows) + panel) * k;
  }

  // The magnitude of an element's finite terms, where there are others. It is infinite if the answer is open.
  TSM_FUNCTION double finite_magnitude(Position p) const {
    double magnitude = 0;
    TSM_NO_UNROLL
    for (int pair = 0; pair < (a.parts[1] != nullptr ? 4 : 1); ++pair) {
      const PanelColumn* const from_a = panel_of(a, pair / 2, d.rows, p.batch, p.row / panel_rows);
      const PanelColumn* const from_b = panel_of(b, pair % 2, d.columns, p.batch, p.column / panel_rows);
      TSM_NO_UNROLL
      for (i64 depth = 0; depth < k; ++depth) {
        const double x = from_a[depth][static_cast<int>(p.row % panel_rows)];
        const double y = from_b[depth][static_cast<int>(p.column % panel_rows)];
        if (is_finite(x) && is_finite(y)) {
          magnitude += fabs(x * y);
        } else if ((a.is_24 && x == 0) || (b.is_24 && y == 0)) {
          return infinity();
        }
      }
    }
    return magnitude;
  }

  // Adds what one part of A and one of B give.
  TSM_FUNCTION void add_products(Position panel, int part_a, int part_b, Sums& all) const {
    const PanelColumn* const from_a = panel_of(a, part_a, d.rows, panel.batch, panel.row);
    const PanelColumn* const from_b = panel_of(b, part_b, d.columns, panel.batch, panel.column);
    double sums[panel_rows][panel_rows] = {};
    double magnitudes[panel_rows][panel_rows] = {};
    for (i64 depth = 0; depth < k; ++depth) {
      const PanelColumn x = from_a[depth];
      const PanelColumn y = from_b[depth];
      TSM_UNROLL
      for (int j = 0; j < panel_rows; ++j) {
        TSM_UNROLL
        for (int i = 0; i < panel_rows; ++i) {
          const double product = x[i] * y[j];
          sums[j][i] += product;
          magnitudes[j][i] += fabs(product);
        }
      }
    }
    TSM_UNROLL
    for (int at = 0; at < panel_rows * panel_rows; ++at) {
      const int i = at % panel_rows;
      const int j = at / panel_rows;
      all.parts[part_a ^ part_b][j][i] += part_a + part_b == 2 ? -sums[j][i] : sums[j][i];
      all.magnitudes[j][i] += magnitudes[j][i];
    }
  }

  TSM_FUNCTION u64 operator()(i64 index) const {
    const i64 panels_m = ceil_div<i64>(d.rows, panel_rows);
    const i64 panels_n = ceil_div<i64>(d.columns, panel_rows);
    const Position panel{index / panels_m / panels_n, index % panels_m, index / panels_m % panels_n};
    const auto has_column = [&](int j) {
      const i64 column = panel.column * panel_rows + j;
      return column < d.columns && (experts == nullptr || experts[column] == panel.batch);
    };
    if (peaks != nullptr) peaks[index] = {};
    if (!has_column(0) && !has_column(1) && !has_column(2) && !has_column(3)) return 0;
    Sums sums{};
    TSM_NO_UNROLL
    for (int pair = 0; pair < (a.parts[1] != nullptr ? 4 : 1); ++pair)
      add_products(panel, pair / 2, pair % 2, sums);

    Bounded peak{};
    TSM_NO_UNROLL
    for (int at = 0; at < panel_rows * panel_rows; ++at) {
      const int i = at % panel_rows;
      const int j = at / panel_rows;
      const Position p{panel.batch, panel.row * panel_rows + i, panel.column * panel_rows + j};
      if (p.row >= d.rows || !has_column(j)) continue;
      const double magnitude = is_finite(sums.magnitudes[j][i]) ? sums.magnitudes[j][i] : finite_magnitude(p);
      peak = larger(peak, finish(p, {sums.parts[0][j][i], sums.parts[1][j][i]}, magnitude));
    }
    if (peaks != nullptr) peaks[index] = peak;
    return 0;
  }
};

}  // namespace tsm::oracle
