// Reads single values of a quantised operand, whatever its layout.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/operands/quantised_values.h"

namespace tsm {

// The codes of a row that share a stored scale with the one at `k`.
class CodeGroup {
 public:
  TSM_FUNCTION CodeGroup(const QuantisedOperand& operand, i64 batch, i64 row, i64 k)
      : layout_(operand.layout), row_(static_cast<int>(row % quantised::unit_rows)) {
    const u32 line = operand.line(batch, row, k / quantised::block_k);
    const Global<Untyped> unit = operand.unit_of(line, layout_);
    const int group = static_cast<int>(k % quantised::block_k) / layout_.group_k;
    codes_ = operand.codes_of(line, layout_);
    scale_ =
        value_of(layout_.scale, load_scale(layout_.scale, unit + Bytes{layout_.scale_offset(row_, group)}));
    zero_ = layout_.has_zeros ? load((unit + Bytes{layout_.zero_offset(row_, group)}).as<u8>())
                              : middle_of(layout_.codes);
  }

  TSM_FUNCTION f32 value(i64 k) const {
    const int inside = static_cast<int>(k % quantised::block_k);
    const u32 word = load((codes_ + Bytes{layout_.word_offset(row_, inside)}).as<u32>());
    return value_of(layout_.codes, layout_.code_in(word, inside), zero_) * scale_;
  }

  // The shortest group, from `k` on. Each kind of code has its own branch, with constant shifts.
  TSM_FUNCTION Pack<f32, quantised::least_group_k> values(i64 k) const {
    using quantised::Codes;
    const int inside = static_cast<int>(k % quantised::block_k);
    switch (layout_.codes) {
      case Codes::int4: return values_as<Codes::int4>(inside);
      case Codes::int8: return values_as<Codes::int8>(inside);
      case Codes::e2m1: return values_as<Codes::e2m1>(inside);
      case Codes::e5m2: return values_as<Codes::e5m2>(inside);
      default: return values_as<Codes::e4m3>(inside);
    }
  }

 private:
  template <quantised::Codes Known>
  TSM_FUNCTION Pack<f32, quantised::least_group_k> values_as(int first) const {
    constexpr quantised::Layout known{Known};
    const bool is_later_half = known.pair_of(first) != 0;  // of words that hold 32 k
    Pack<f32, quantised::least_group_k> values;
    TSM_UNROLL
    for (int k = 0; k < 8; k += 2) {
      const u32 word = load((codes_ + Bytes{known.word_offset(row_, first + k)}).template as<u32>());
      TSM_UNROLL
      for (int i = 0; i < 4; ++i) {
        const int own = k + i / 2 * 8 + i % 2;
        values[own] =
            value_of(Known, is_later_half ? known.code_in(word, own + 16) : known.code_in(word, own), zero_) *
            scale_;
      }
    }
    return values;
  }

  quantised::Layout layout_;
  int row_;
  Global<Untyped> codes_{};
  f32 scale_ = 0;
  u32 zero_ = 0;
};

// An operand of the simt kernel. Where codes are multiplied as they are, their values are not rounded.
template <class T>
struct QuantisedByElement {
  static TSM_FUNCTION auto get(const Operand& operand, i64 batch, i64 row, LogicalK k) {
    const f32 value = CodeGroup(operand.quantised, batch, row, k.value).value(k.value);
    if constexpr (is_float16(type_of<T>())) {
      return narrow<T>(value);
    } else {
      return value;
    }
  }

  static TSM_FUNCTION bool runs_along_k(const Operand& /*operand*/) { return true; }
};

}  // namespace tsm
