// Makes the codes, scales and zero points of a quantised operand, and the values that they stand for. It
// knows the number formats by their definitions, and nothing of the stored layout.
#pragma once

#include "random.h"
#include "view.h"

namespace tsm::oracle {

// A float with a sign, and no special values.
struct SmallFloat {
  int exponent_bits;
  int fraction_bits;

  TSM_FUNCTION double value(u32 code) const {
    const int exponent = static_cast<int>(code >> fraction_bits) % (1 << exponent_bits);
    const double fraction = code % (1U << fraction_bits) * power_of_two(-fraction_bits);
    const int bias = (1 << (exponent_bits - 1)) - 1;
    const double magnitude =
        exponent == 0 ? fraction * power_of_two(1 - bias) : (1 + fraction) * power_of_two(exponent - bias);
    return code >> (exponent_bits + fraction_bits) != 0 ? -magnitude : magnitude;
  }
};

// An index is one value. The first of a block also writes its scale and its zero point.
struct FillQuantised {
  View values;  // f32, each rounded to `multiplied_as` if that has 16 bits
  ElementType multiplied_as;
  quantised::Codes codes_type;
  quantised::Scale scale_type;
  i64 block_rows;
  i64 block_k;
  u8* codes;          // laid out as the values are
  void* scales;       // by batch, by row and by k
  u8* zeros;          // likewise, or null
  const i32* groups;  // the block of each k, or null
  u64 seed;
  bool is_exact;  // every value is a small integer

  TSM_FUNCTION u64 operator()(i64 index) const {
    const Position p = values.position(index);
    const i64 across = ceil_div(values.columns, block_k);
    const auto number = [&](i64 group) {
      return (p.batch * ceil_div(values.rows, block_rows) + p.row / block_rows) * across + group;
    };
    const i64 own = number(groups != nullptr ? groups[p.column] : p.column / block_k);
    const u32 code = code_from(scramble(scramble(seed) + index));
    codes[values.offset(p)] = static_cast<u8>(code);
    const double value = (code_value(code) - zero_of(own)) * scale_of(own);
    values.set(p, is_float16(multiplied_as) ? rounded_to(multiplied_as, value) : value);
    if (p.row % block_rows == 0 && p.column % block_k == 0) write_block(number(p.column / block_k));
    return 0;
  }

 private:
  using Codes = quantised::Codes;
  using Scale = quantised::Scale;

  TSM_FUNCTION int code_count() const {
    return codes_type == Codes::int4 || codes_type == Codes::e2m1   ? 16
           : codes_type == Codes::e2m3 || codes_type == Codes::e3m2 ? 64
                                                                    : 256;
  }
  TSM_FUNCTION bool has_integers() const { return codes_type == Codes::int4 || codes_type == Codes::int8; }

  TSM_FUNCTION double code_value(u32 code) const {
    switch (codes_type) {
      case Codes::e2m1: return SmallFloat{2, 1}.value(code);
      case Codes::e2m3: return SmallFloat{2, 3}.value(code);
      case Codes::e3m2: return SmallFloat{3, 2}.value(code);
      case Codes::e4m3: return SmallFloat{4, 3}.value(code);
      case Codes::e5m2: return SmallFloat{5, 2}.value(code);
      default: return code;
    }
  }

  // About standard. The power that tensor cores draw, and with it their clock, depends on the data.
  static TSM_FUNCTION float bell_shaped(u64 random) {
    float sum = 0;
    for (int i = 0; i < 3; ++i) sum += static_cast<float>(random >> 16 * i & 0xFFFF) * 0x1p-15F - 1;
    return sum;
  }

  // Floats are drawn until one suits: 8-bit ones up to 448, and exact ones that the scales make whole.
  TSM_FUNCTION u32 code_from(u64 random) const {
    if (!is_exact && codes_type == Codes::e4m3 && random % 32 != 0)
      return soft::narrow<e4m3>(128 * bell_shaped(random >> 8)).bits;
    random = scramble(random);
    for (;; random = scramble(random + 1)) {
      const u32 code = random % code_count();
      const double size = fabs(code_value(code)) * (codes_type == Codes::e2m1 ? 2 : 1);
      if (has_integers() ||
          (is_exact ? size == rint(size) && size <= (codes_type == Codes::e2m1 ? 12 : 7) : size <= 448))
        return code;
    }
  }

  TSM_FUNCTION double zero_of(i64 block) const {
    if (zeros != nullptr) return static_cast<double>(scramble(scramble(seed + 1) + block) % code_count());
    return has_integers() ? code_count() / 2 : 0;
  }

  TSM_FUNCTION ElementType scale_element() const {
    return scale_type == Scale::f16    ? ElementType::f16
           : scale_type == Scale::bf16 ? ElementType::bf16
           : scale_type == Scale::e4m3 ? ElementType::e4m3
                                       : ElementType::f32;
  }

  // Random ones bring the values to about 1, and have either sign if they can.
  TSM_FUNCTION double scale_of(i64 block) const {
    const u64 random = scramble(scramble(seed + 2) + block);
    const int least = is_exact ? (codes_type == Codes::e2m1 ? 1 : 0) : code_count() == 256 ? -8 : -3;
    const double power = power_of_two(least + static_cast<int>(random % 3));
    if (is_exact || scale_type == Scale::e8m0) return power;
    return rounded_to(scale_element(), (random % 16 == 0 ? -power : power) *
                                           (1 + static_cast<double>(random >> 11) * 0x1p-53));
  }

  TSM_FUNCTION void write_block(i64 block) const {
    if (zeros != nullptr) zeros[block] = static_cast<u8>(zero_of(block));
    if (scale_type != Scale::e8m0) return write(scale_element(), scales, block, scale_of(block));
    static_cast<u8*>(scales)[block] = static_cast<u8>((same_bits<u64>(scale_of(block)) >> 52) - 1023 + 127);
  }
};

}  // namespace tsm::oracle
