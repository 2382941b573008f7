// The stored format of quantised operands, which docs/formats.md describes.
//
// A line holds the codes of one row for one k-block of 128. Lines go by batch, by k-block and then by row, so
// that any tile of rows is one stretch of memory. The scales follow in the same order, 16 rows to a unit.
#pragma once

#include "tsm/element_types.h"
#include "tsm/units.h"

namespace tsm {
namespace quantised {

constexpr int header_bytes = 256;
constexpr int block_k = 128;
constexpr int unit_rows = 16;
constexpr int least_group_k = 16;

// These have the values of tsm_codes and tsm_scale_type.
enum class Codes : u8 { none, int4, int8, e2m1, e4m3, e5m2, e2m3, e3m2 };
enum class Scale : u8 { f32, f16, bf16, e8m0, e4m3 };

TSM_FUNCTION constexpr bool is_integer(Codes codes) { return codes == Codes::int4 || codes == Codes::int8; }

TSM_FUNCTION constexpr int bits_of(Codes codes) {
  if (codes == Codes::e2m3 || codes == Codes::e3m2) return 6;
  return codes == Codes::int4 || codes == Codes::e2m1 ? 4 : 8;
}

struct CodeNumerics {
  u32 fraction_bits;
  u32 bias;
  float largest;  // of an integer, the largest that both signs reach
};

TSM_FUNCTION constexpr CodeNumerics numerics_of(Codes codes) {
  switch (codes) {
    case Codes::int4: return {0, 0, 7};
    case Codes::int8: return {0, 0, 127};
    case Codes::e2m1: return {1, 1, 6};
    case Codes::e2m3: return {3, 1, 7.5F};
    case Codes::e3m2: return {2, 3, 28};
    case Codes::e5m2: return {2, 15, 57344};
    default: return {3, 7, 448};
  }
}

// The zero point of integers that have none of their own.
TSM_FUNCTION constexpr u32 middle_of(Codes codes) {
  return is_integer(codes) ? 1U << (bits_of(codes) - 1) : 0;
}

TSM_FUNCTION constexpr int bytes_of(Scale scale) {
  return scale == Scale::f32 ? 4 : scale == Scale::f16 || scale == Scale::bf16 ? 2 : 1;
}

// All that a kernel needs to know to decode an operand.
struct Layout {
  Codes codes;  // as stored: e4m3 holds the 6-bit floats
  Scale scale;
  u8 group_k;       // that share a stored scale: 16, 32, 64 or 128. A longer group's is repeated
  bool is_by_band;  // a band's rows share one f32, which is stored once in each of its units
  bool has_zeros;

  TSM_FUNCTION constexpr int line_bytes() const { return block_k * bits_of(codes) / 8; }
  TSM_FUNCTION constexpr int groups() const { return block_k / group_k; }
  TSM_FUNCTION constexpr int unit_scales() const { return is_by_band ? 1 : unit_rows * groups(); }
  TSM_FUNCTION constexpr int unit_bytes() const {
    return unit_scales() * (bytes_of(scale) + (has_zeros ? 1 : 0));
  }

  // A thread has the rows r and r + 8 of a unit, and finds all their scales side by side. Then come the zero
  // points, in the same order.
  TSM_FUNCTION constexpr int scale_index(int row, int group) const {
    return is_by_band ? 0 : (row % 8 * groups() + group) * 2 + row / 8 % 2;
  }
  TSM_FUNCTION constexpr int scale_offset(int row, int group) const {
    return scale_index(row, group) * bytes_of(scale);
  }
  TSM_FUNCTION constexpr int zero_offset(int row, int group) const {
    return unit_scales() * bytes_of(scale) + scale_index(row, group);
  }

  // A word holds pairs of neighbouring k, 8 apart, as one thread gives them to the matrix instruction.
  TSM_FUNCTION constexpr int word_pairs() const { return 16 / bits_of(codes); }
  TSM_FUNCTION constexpr int pair_of(int k) const { return k / 8 % word_pairs(); }
  // In its line. Those of 8-bit codes are swizzled, so that wgmma can read them too.
  TSM_FUNCTION constexpr int word_offset(int row, int k) const {
    if (bits_of(codes) == 4) return k / 2 % 4 * 16 + k / 32 * 4;
    return (k / 16 ^ row % 8) * 16 + k / 2 % 4 * 4;
  }

  // Where bit `bit` of the code for `k` lies in its word. The bits of e2m1 are scattered so that a shift and
  // a mask put most pairs where bf16 has them.
  TSM_FUNCTION constexpr int place_of(int k, int bit) const {
    if (codes == Codes::e4m3 || codes == Codes::e5m2) return pair_of(k) * 16 + k % 2 * 8 + bit;
    const int plain = pair_of(k) * bits_of(codes) + bit;
    return k % 2 * 16 +
           (codes == Codes::e2m1 ? static_cast<int>(0xEDBA9210C543F876UL >> 4 * plain & 15) : plain);
  }
  TSM_FUNCTION constexpr u32 code_in(u32 word, int k) const {
    if (codes != Codes::e2m1) return word >> place_of(k, 0) & ((1U << bits_of(codes)) - 1);
    u32 code = 0;
    for (int bit = 0; bit < 4; ++bit) code |= (word >> place_of(k, bit) & 1) << bit;
    return code;
  }
  TSM_FUNCTION constexpr u32 placed(u32 code, int k) const {
    if (codes != Codes::e2m1) return code << place_of(k, 0);
    u32 word = 0;
    for (int bit = 0; bit < 4; ++bit) word |= (code >> bit & 1) << place_of(k, bit);
    return word;
  }

#if __cplusplus >= 202002L
  auto operator<=>(const Layout&) const = default;
#endif
};

// Whether `multiplied` holds every code's value and every scale, and is as quick to reach as any type.
TSM_FUNCTION constexpr bool is_scaled_in_pairs(Layout layout, ElementType multiplied) {
  if (multiplied == ElementType::f16)
    return layout.codes != Codes::e2m1 && (layout.scale == Scale::f16 || layout.scale == Scale::e4m3);
  return (is_integer(layout.codes) || layout.codes == Codes::e2m1) && layout.scale != Scale::f16 &&
         layout.scale != Scale::f32;
}

// A layout as a type.
template <Codes CodesType, Scale ScaleType, int GroupK, bool IsByBand, bool HasZeros>
struct FixedLayout {
  static TSM_FUNCTION constexpr Layout get() { return {CodesType, ScaleType, GroupK, IsByBand, HasZeros}; }
};

}  // namespace quantised

struct QuantisedOperand {
  Global<Untyped> codes;
  Global<Untyped> scales;
  u32 padded_rows;  // whole bands
  u32 batch_lines;  // 0 when one matrix serves every batch
  u32 first_line;
  u32 rows_left;  // of the padded ones, from that line on
  quantised::Layout layout;

  // A buffer has under 2^31 lines.
  TSM_FUNCTION u32 line(u32 batch, u32 row, u32 k_block) const {
    return first_line + batch * batch_lines + row + k_block * padded_rows;
  }
  // Both take the layout again, from whoever knows it as a constant.
  TSM_FUNCTION Global<Untyped> codes_of(u32 line, quantised::Layout as) const {
    return codes + Bytes{as.line_bytes()} * line;
  }
  TSM_FUNCTION Global<Untyped> unit_of(u32 line, quantised::Layout as) const {
    return scales + Bytes{as.unit_bytes()} * (line / quantised::unit_rows);
  }
};

}  // namespace tsm
