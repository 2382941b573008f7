// What the harness trusts: it makes inputs, computes the right answer and compares. It works from dense
// matrices by the plain BLAS formulas, and shares no layout, scheduling or epilogue code with the kernels.
//
// Each step is a function of an index that returns a count. A GPU runs one a thread, the host runs them in
// a loop, and either adds up the counts.
#pragma once

#include "expression.h"
#include "indices.h"
#include "quantised.h"
#include "reference.h"
#include "special_values.h"
#include "structure.h"
#include "tokens.h"
#ifdef TSM_ON_GPU
#include "tsm/arch/hardware.h"
#endif

#define TSM_ORACLE_STEPS(X) \
  X(Fill)                   \
  X(FillQuantised)          \
  X(PlaceSpecials)          \
  X(Gather)                 \
  X(Blank)                  \
  X(ExpectUntouched)        \
  X(Condition)              \
  X(SpellOut)               \
  X(Unfold)                 \
  X(SplitAsTensile) X(Reference) X(Evaluate) X(SumRows) X(Compare) X(CompareTokens) X(Digest) X(CountWritten)

namespace tsm::oracle {

// Every byte that must stay untouched holds this. It makes a NaN in each float type but the FNUZ ones.
constexpr u8 poison = 0xFF;

enum class Mask : int { uniform, uneven, tiles };

struct Fill {
  View to;
  u64 seed;
  int largest;            // integers up to this magnitude; 0 for the normal distribution
  int prune_mode;         // Tensile's PruneSparseMode; negative for a dense matrix
  int pattern;            // Tensile's DataInitType, which then stands in for `largest`; negative for none
  int zeros_percent = 0;  // of an unstructured matrix
  Mask mask = Mask::uniform;

  // An uneven mask has rows and columns from empty to twice the mean, as pruning by magnitude leaves.
  TSM_FUNCTION bool is_masked(u64 row_seed, Position p) const {
    if (zeros_percent == 0) return false;
    if (mask == Mask::tiles)
      return (p.row / 128 * 53 + p.column / 128 * 61 + p.batch * 37) % 100 < zeros_percent;
    const auto share = [](u64 random) { return static_cast<double>(random >> 11) * 0x1p-53; };
    const auto weight = [&](u64 random) { return greater(0.0, 2.125 * share(random) - 0.0625); };
    const double unevenness =
        mask == Mask::uneven ? weight(scramble(~row_seed)) * weight(scramble(~seed + p.column)) : 1;
    return share(scramble(~row_seed + 1 + p.column)) >= unevenness * (100 - zeros_percent) / 100;
  }

  // Serial numbers wrap around within the range of every type, and angles after 113 turns.
  TSM_FUNCTION double patterned(Position p, u64 random) const {
    const i64 serial = to.offset(p);
    const int wave = pattern < 23 ? pattern - 12 : pattern - 23;  // sin, cos, and their magnitudes
    const float trig = cosf(static_cast<float>((pattern < 23 ? serial : random >> 1) % 710) -
                            (wave % 2 == 0 ? 1.5707963F : 0));
    const double uniform = static_cast<double>(random >> 11) * 0x1p-52 - 1;
    switch (pattern) {
      case 0:
      case 1:
      case 2: return pattern;
      case 3: return static_cast<int>(random % 7) - 3;
      case 8: return static_cast<double>(serial % 127);
      case 9:
      case 10: return static_cast<double>(((pattern == 9) == (to.row_stride == 1) ? p.row : p.column) % 127);
      case 11: return p.row == p.column ? 1 : 0;
      case 16: return uniform / 8;
      case 17: return -1;
      case 21: return 2 * uniform;
      default: return wave < 2 ? trig : fabs(static_cast<double>(trig));
    }
  }

  // Standard for floats, with every bit of an f64 in use; spread over the range of i8 for integers.
  TSM_FUNCTION double normal(u64 random) const {
    const float radius = sqrtf(-2 * logf(static_cast<float>((random >> 40) + 1) * 0x1p-24F));
    const double value = radius * cosf(6.2831853F * static_cast<float>(random & 0xFFFFFF) * 0x1p-24F);
    return value * (is_integer(to.type) ? 40 : 1 + static_cast<double>(scramble(random) >> 11) * 0x1p-76);
  }

  TSM_FUNCTION bool is_pruned(u64 row_seed, i64 k) const {
    if (prune_mode < 0) return false;
    const int group = to.type == ElementType::tf32 ? 2 : 4;
    const u64 pattern = prune_mode > 0 ? prune_mode - 1 : scramble(~row_seed + k / group) % 6;
    const u32 kept = group == 2 ? 1U << pattern % 2 : 0xCA9653U >> 4 * pattern;  // a mask of positions
    return (kept >> k % group & 1) == 0;
  }

  TSM_FUNCTION u64 operator()(i64 index) const {
    Position p = to.position(index);
    if (to.column_stride == 1) p = {p.batch, index / to.columns % to.rows, index % to.columns};
    const u64 row_seed = scramble(scramble(seed + p.batch) + p.row);
    for (int part = 0; part < parts_of(to.type); ++part) {
      const u64 random = scramble(row_seed + p.column * parts_of(to.type) + part);
      const double value = pattern >= 0   ? patterned(p, random)
                           : largest == 0 ? normal(random)
                                          : static_cast<int>(random % (2 * largest + 1)) - largest;
      to.set(p, is_pruned(row_seed, p.column) || is_masked(row_seed, p) ? 0 : value, part);
    }
    return 0;
  }
};

// Copies one part of an operand to panels.
struct Gather {
  View from;
  int part;
  double factor;
  ElementType multiplied_as;
  PanelColumn* panels;
  const int* sources;  // the row that stands in each one's place; null for its own

  TSM_FUNCTION u64 operator()(i64 index) const {
    const i64 panel_count = ceil_div<i64>(from.rows, panel_rows);
    const i64 panel = index / from.columns;
    for (int i = 0; i < panel_rows; ++i) {
      Position p{panel / panel_count, panel % panel_count * panel_rows + i, index % from.columns};
      if (sources != nullptr && p.row < from.rows) p.row = sources[p.row];
      const double value = p.row >= 0 && p.row < from.rows ? factor * from.get(p, part) : 0;
      panels[index][i] = multiplied_as == from.type ? value : rounded_to(multiplied_as, value);
    }
    return 0;
  }
};

// The bias gradient; an index is one row.
struct SumRows {
  View matrix;
  const Bounded* expected_elements;  // which stand in for the matrix's own, unless null
  ElementType type;
  Bounded* expected;

  TSM_FUNCTION u64 operator()(i64 index) const {
    Bounded sum{};
    double magnitude = 0;
    for (Position p{index / matrix.rows, index % matrix.rows, 0}; p.column < matrix.columns; ++p.column) {
      const Bounded term =
          expected_elements != nullptr
              ? expected_elements[(p.batch * matrix.columns + p.column) * matrix.rows + p.row]
              : Bounded{matrix.get(p), 0};
      // D is summed as it was stored, so what overflowed there is infinite here.
      const double stored = rounded_to(matrix.type, term.value);
      sum = {sum.value + (is_finite(stored) ? term.value : stored), sum.error + term.error};
      // A term that may or may not have overflowed leaves the sum open.
      if (is_finite(stored))
        magnitude += fmax(term.reach(), rounded_to(matrix.type, fabs(term.value) + term.error));
    }
    // A 16-bit type is reached by way of f32.
    sum.error += static_cast<double>(matrix.columns) * 0x1p-52 * magnitude +
                 (is_float16(type) ? 0x1p-23 * fabs(sum.value) + 0x1p-150 : 0);
    expected[index] = is_finite(magnitude) || is_nan(sum.value) ? sum.stored_in(type) : Bounded::anything();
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

// Counts the wrong elements of a real matrix. It moves them to `got` and leaves poison behind, so that
// afterwards the whole allocation, padding and guard zones included, must be poison.
struct Compare {
  View output;
  const Bounded* expected;
  double* got;

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = output.position(index);
    got[index] = output.get(p);
    const int size = bytes_of(output.type);
    for (int byte = 0; byte < size; ++byte)
      static_cast<u8*>(output.data)[output.offset(p) * size + byte] = poison;
    return is_right(got[index], expected[index], output.type) ? 0 : 1;
  }
};

// Sums to a fingerprint of the bits of a result.
struct Digest {
  const double* got;
  TSM_FUNCTION u64 operator()(i64 index) const {
    return scramble(scramble(index) + same_bits<u64>(got[index]));
  }
};

struct CountWritten {
  const u8* bytes;
  TSM_FUNCTION u64 operator()(i64 index) const { return bytes[index] != poison ? 1 : 0; }
};

constexpr int threads = 128;  // of a block, on a GPU

#ifdef TSM_ON_GPU
template <class Step>
TSM_FUNCTION void run(const Step& step, i64 count, unsigned long long* total) {
  wait_for_previous_kernel();
  u64 own = 0;
  for (i64 i = i64{block_index()} * threads + thread_index(); i < count; i += i64{block_count()} * threads)
    own += step(i);
#ifdef __HIP__
  if (own != 0) __atomic_fetch_add(total, own, __ATOMIC_RELAXED);
#else
  if (own != 0) atomicAdd(total, own);
#endif
}
#define TSM_ORACLE_KERNEL(Step)                                                            \
  TSM_KERNEL(oracle_##Step, threads, 1, Step step, i64 count, unsigned long long* total) { \
    run(step, count, total);                                                               \
  }
TSM_ORACLE_STEPS(TSM_ORACLE_KERNEL)
#endif

}  // namespace tsm::oracle
