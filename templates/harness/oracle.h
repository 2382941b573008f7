// What the harness trusts: it makes inputs, computes the right answer and compares. It works from dense
// matrices by the plain BLAS formulas, and shares no layout, scheduling or epilogue code with the kernels.
//
// Each step is a function of an index that returns a count. A GPU runs one a thread, the host runs them in
// a loop, and either adds up the counts.
#pragma once

#ifndef __CUDACC__
#include <cmath>
#endif

#include "tsm/arguments.h"
#include "tsm/float_bits.h"

#define TSM_ORACLE_STEPS(X) \
  X(Fill) X(Gather) X(SplitAsTensile) X(Reference) X(Compare) X(Digest) X(CountWritten)

namespace tsm::oracle {

// Every byte that must stay untouched holds this. It makes a NaN in each type.
constexpr u8 poison = 0xFF;

TSM_FUNCTION u64 scramble(u64 x) {
  x = (x ^ (x >> 30)) * 0xBF58476D1CE4E5B9UL;
  x = (x ^ (x >> 27)) * 0x94D049BB133111EBUL;
  return x ^ (x >> 31);
}

TSM_FUNCTION float rounded_to(ElementType type, float value) {
  if (type == ElementType::f16) return soft::widen(soft::narrow_f16(value));
  return type == ElementType::bf16 ? soft::widen(soft::narrow_bf16(value)) : value;
}

struct Position {
  i64 batch;
  i64 row;
  i64 column;
};

// A batch of matrices with any strides. For A and B, columns run along K.
struct View {
  void* data;
  ElementType type;
  i64 rows;
  i64 columns;
  i64 row_stride;
  i64 column_stride;
  i64 batch_stride;

  // Rows vary fastest.
  TSM_FUNCTION Position position(i64 index) const {
    return {index / rows / columns, index % rows, index / rows % columns};
  }
  TSM_FUNCTION i64 offset(Position p) const {
    return p.batch * batch_stride + p.row * row_stride + p.column * column_stride;
  }

  TSM_FUNCTION float get(Position p) const {
    if (type == ElementType::f32) return static_cast<float*>(data)[offset(p)];
    const u16 bits = static_cast<u16*>(data)[offset(p)];
    return type == ElementType::f16 ? soft::widen(f16{bits}) : soft::widen(bf16{bits});
  }

  TSM_FUNCTION void set(Position p, float value) const {
    if (type == ElementType::f32) {
      static_cast<float*>(data)[offset(p)] = value;
    } else {
      static_cast<u16*>(data)[offset(p)] =
          type == ElementType::f16 ? soft::narrow_f16(value).bits : soft::narrow_bf16(value).bits;
    }
  }
};

struct Fill {
  View to;
  u64 seed;
  int largest;     // integers up to this magnitude; 0 for the standard normal distribution
  int prune_mode;  // Tensile's PruneSparseMode; negative for a dense matrix

  TSM_FUNCTION u64 operator()(i64 index) const {
    Position p = to.position(index);
    if (to.column_stride == 1) p = {p.batch, index / to.columns % to.rows, index % to.columns};
    const u64 row_seed = scramble(scramble(seed + p.batch) + p.row);
    const u64 random = scramble(row_seed + p.column);
    float value = static_cast<float>(static_cast<int>(random % (2 * largest + 1)) - largest);
    if (largest == 0) {
      const float radius = sqrtf(-2 * logf(static_cast<float>((random >> 40) + 1) * 0x1p-24F));
      value = radius * cosf(6.2831853F * static_cast<float>(random & 0xFFFFFF) * 0x1p-24F);
    }
    if (prune_mode >= 0) {
      const u64 pattern = prune_mode > 0 ? prune_mode - 1 : scramble(~row_seed + p.column / 4) % 6;
      const u32 kept = 0xCA9653U >> 4 * pattern;  // a mask of positions for each pattern
      if ((kept >> p.column % 4 & 1) == 0) value = 0;
    }
    to.set(p, value);
    return 0;
  }
};

// Copies an operand to f32 panels of 4 rows, [batch][panel][k][4], which any processor reads at a fair pace.
constexpr int panel_rows = 4;
using PanelColumn = Pack<float, panel_rows>;

struct Gather {
  View from;
  PanelColumn* panels;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const i64 panel_count = ceil_div<i64>(from.rows, panel_rows);
    const i64 panel = index / from.columns;
    for (int i = 0; i < panel_rows; ++i) {
      const Position p{panel / panel_count, panel % panel_count * panel_rows + i, index % from.columns};
      panels[index][i] = p.row < from.rows ? from.get(p) : 0.0F;
    }
    return 0;
  }
};

// Writes Tensile's form of a 2:4 matrix; an index is one byte of metadata.
struct SplitAsTensile {
  View dense;
  View values;
  u8* metadata;
  i64 layout;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const i64 row_bytes = dense.columns / 8;
    const i64 batch = index / dense.rows / row_bytes;
    const i64 row = layout == 0 ? index / row_bytes % dense.rows : index % dense.rows;
    const i64 byte = layout == 0 ? index % row_bytes : index / dense.rows % row_bytes;
    metadata[index] = 0;
    for (int half = 0; half < 2; ++half) {
      const i64 k = 8 * byte + 4L * half;
      int kept[2] = {0, 3};
      int count = 0;
      for (int i = 0; i < 4; ++i) {
        if (dense.get({batch, row, k + i}) != 0 && (count == 1 || i < 3)) kept[count++] = i;
      }
      for (int i = 0; i < 2; ++i) values.set({batch, row, k / 2 + i}, dense.get({batch, row, k + kept[i]}));
      metadata[index] |= (kept[0] | kept[1] << 2) << 4 * half;
    }
    return 0;
  }
};

// A value, and how far from it a right answer may lie.
struct Bounded {
  double value;
  double error;
};

TSM_FUNCTION Bounded activated(Bounded x, Activation activation, double p0, double p1) {
  const double v = x.value;
  const double gelu = 0.5 * v * (1 + tanh(0.7978845608028654 * (v + 0.044715 * v * v * v)));
  // `slope` is the function's steepest; the rest allows for f32 exponentials.
  const auto smooth = [&](double y, double slope) {
    return Bounded{y, slope * (x.error + 0x1p-22) + 0x1p-19 * fabs(y)};
  };
  switch (activation) {
    case Activation::none: return x;
    case Activation::abs: return {fabs(v), x.error};
    case Activation::relu: return {fmax(v, 0.0), x.error};
    case Activation::leaky_relu: return {v < 0 ? v * p0 : v, x.error * fmax(1.0, fabs(p0))};
    case Activation::clipped_relu:  // it jumps at p0
      return {v > p0 ? fmin(v, p1) : 0, x.error + (fabs(v - p0) < x.error ? fabs(fmin(p0, p1)) : 0)};
    case Activation::sigmoid: return smooth(1 / (1 + exp(-v)), 0.25);
    case Activation::silu: return smooth(v / (1 + exp(-v)), 1.1);
    case Activation::gelu: return smooth(gelu, 1.13);
    case Activation::scaled_gelu: return smooth(gelu * p0, 1.13 * fabs(p0));
    case Activation::tanh: return smooth(p1 * tanh(p0 * v), fabs(p0 * p1));
  }
  return x;
}

struct Expected {
  float value;
  float tolerance;
};

// An index is 4 x 4 elements of D. Sums are f64.
struct Reference {
  const PanelColumn* a;
  const PanelColumn* b;
  i64 k;          // 0 when there is no product
  i64 a_batches;  // 1 when all share one
  i64 b_batches;
  View d;  // only its shape and type
  View c;
  View bias;  // a vector is a matrix with one stride of 0; null data when absent
  View alpha_vector;
  double alpha;
  double beta;
  Activation activation;
  double p0;
  double p1;
  bool all_integers;
  Expected* expected;

  TSM_FUNCTION Expected finish(Position p, double sum, double magnitude) const {
    const double scale = alpha * (alpha_vector.data != nullptr ? alpha_vector.get(p) : 1);
    const double from_c = beta != 0 ? beta * c.get(p) : 0;
    const double from_bias = bias.data != nullptr ? bias.get(p) : 0;
    const double total_magnitude = fabs(scale) * magnitude + fabs(from_c) + fabs(from_bias);
    // Integers below 2^24 add up exactly in f32, in any order. Otherwise: tensor cores truncate, so their
    // error grows faster than a random walk, but stays far below the worst case of K units of the last place.
    const bool is_exact = all_integers && fmax(magnitude, total_magnitude * fmax(1.0, fabs(p0))) < 0x1p24;
    const double error = is_exact ? 0 : (8 + sqrt(static_cast<double>(k))) * 0x1p-23 * total_magnitude;

    const Bounded y = activated({scale * sum + from_c + from_bias, error}, activation, p0, p1);
    if (y.error == 0 && is_exact) return {rounded_to(d.type, static_cast<float>(y.value)), 0};
    const double rounding = d.type == ElementType::f16 ? 0x1p-11 : d.type == ElementType::bf16 ? 0x1p-8 : 0;
    const double least = d.type == ElementType::f16 ? 0x1p-25 : 0x1p-126;
    return {static_cast<float>(y.value),
            static_cast<float>(y.error + (rounding + 0x1p-22) * (fabs(y.value) + y.error) + least)};
  }

  TSM_FUNCTION u64 operator()(i64 index) const {
    const i64 panels_m = ceil_div<i64>(d.rows, panel_rows);
    const i64 panels_n = ceil_div<i64>(d.columns, panel_rows);
    const Position panel{index / panels_m / panels_n, index % panels_m, index / panels_m % panels_n};
    const PanelColumn* const from_a = a + (panel.batch % a_batches * panels_m + panel.row) * k;
    const PanelColumn* const from_b = b + (panel.batch % b_batches * panels_n + panel.column) * k;

    double sums[panel_rows][panel_rows] = {};
    double magnitudes[panel_rows][panel_rows] = {};
    for (i64 depth = 0; depth < k; ++depth) {
      const PanelColumn x = from_a[depth];
      const PanelColumn y = from_b[depth];
      TSM_UNROLL
      for (int j = 0; j < panel_rows; ++j) {
        TSM_UNROLL
        for (int i = 0; i < panel_rows; ++i) {
          const double product = static_cast<double>(x[i]) * y[j];
          sums[j][i] += product;
          magnitudes[j][i] += fabs(product);
        }
      }
    }
    TSM_NO_UNROLL
    for (int at = 0; at < panel_rows * panel_rows; ++at) {
      const int i = at % panel_rows;
      const int j = at / panel_rows;
      const Position p{panel.batch, panel.row * panel_rows + i, panel.column * panel_rows + j};
      if (p.row >= d.rows || p.column >= d.columns) continue;
      expected[(p.batch * d.columns + p.column) * d.rows + p.row] = finish(p, sums[j][i], magnitudes[j][i]);
    }
    return 0;
  }
};

// NaN is never right. An infinity is, where the answer lies past the type's range.
TSM_FUNCTION bool is_right(float got, Expected expected, ElementType type) {
  if (fabsf(got - expected.value) <= expected.tolerance) return true;
  const float farthest = expected.value + (got > 0 ? expected.tolerance : -expected.tolerance);
  return fabsf(got) > 0x1.FFFFFEp127F && got == rounded_to(type, farthest);
}

// Counts the wrong elements. It moves D to `got` and leaves poison behind, so that afterwards the whole
// allocation, padding and guard zones included, must be poison.
struct Compare {
  View d;
  const Expected* expected;
  float* got;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = d.position(index);
    got[index] = d.get(p);
    const int size = d.type == ElementType::f32 ? 4 : 2;
    for (int byte = 0; byte < size; ++byte) static_cast<u8*>(d.data)[d.offset(p) * size + byte] = poison;
    return is_right(got[index], expected[index], d.type) ? 0 : 1;
  }
};

// Sums to a fingerprint of the bits of a result.
struct Digest {
  const float* got;
  TSM_FUNCTION u64 operator()(i64 index) const {
    return scramble(scramble(index) + soft::same_bits<u32>(got[index]));
  }
};

struct CountWritten {
  const u8* bytes;
  TSM_FUNCTION u64 operator()(i64 index) const { return bytes[index] != poison ? 1 : 0; }
};

#ifdef __CUDACC__
template <class Step>
TSM_FUNCTION void run(const Step& step, i64 count, unsigned long long* total) {
  asm volatile("griddepcontrol.wait;" ::: "memory");
  u64 own = 0;
  for (i64 i = i64{blockIdx.x} * blockDim.x + threadIdx.x; i < count; i += i64{gridDim.x} * blockDim.x)
    own += step(i);
  if (own != 0) atomicAdd(total, own);
}
#define TSM_ORACLE_KERNEL(Step)                                                               \
  extern "C" __global__ void oracle_##Step(Step step, i64 count, unsigned long long* total) { \
    run(step, count, total);                                                                  \
  }
TSM_ORACLE_STEPS(TSM_ORACLE_KERNEL)
#endif

}  // namespace tsm::oracle
