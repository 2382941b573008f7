// Writes the lines of a buffer of tokens: e4m3, with an f32 scale for each 128 k of a row. Eight neighbouring
// lanes take a line.
#pragma once

#include "tsm/operands/quantiser.h"

namespace tsm::quantised {

class TokenLine {
 public:
  static constexpr int length = 16;  // of a lane's part
  static constexpr int lanes = block_k / length;
  using Values = Pack<f32, length>;

  static TSM_FUNCTION int first_k() { return thread_index() % lanes * length; }

  TokenLine() = default;  // of zeros

  // The whole warp takes part.
  TSM_FUNCTION explicit TokenLine(const Values& values) {
    constexpr Layout layout = Coding::get();
    u32 amax = 0;
    TSM_UNROLL
    for (int i = 0; i < length; ++i) amax = greater(amax, magnitude_bits(values[i]));
    TSM_UNROLL
    for (int distance = 1; distance < lanes; distance *= 2)
      amax = greater(amax, shuffle(amax, lane_index() ^ distance));
    scale_ = same_bits<f32>(scale_for({amax, 0}, layout.codes, layout, 1).bits);
    if (!(scale_ > 0)) return;  // the codes stand for 0
    // One division serves all: the remainder corrects each product. So that it cannot underflow, a tiny scale
    // and its values are raised first.
    const f32 raise = scale_ < 0x1p-60F ? 0x1p90F : 1;
    const f32 divisor = scale_ * raise;
    const f32 reciprocal = 1 / divisor;
    const auto quotient = [&](int k) {
      const f32 value = values[k] * raise;
      const f32 near = value * reciprocal;
      return multiply_add(-multiply_add(near, divisor, -value), reciprocal, near);
    };
    TSM_UNROLL
    for (int k = 0; k < length; k += 2)
      words_[layout.word_offset(0, k) / 4] |=
          layout.placed(narrow_pair<e4m3>(quotient(k), quotient(k + 1)), k);
  }

  TSM_FUNCTION void write(const QuantisedOperand& to, u32 batch, u32 row, u32 k_block) const {
    constexpr Layout layout = Coding::get();
    const u32 line = to.line(batch, row, k_block);
    const int unit_row = static_cast<int>(row % unit_rows);
    store((to.codes_of(line, layout) + Bytes{layout.word_offset(unit_row, first_k())}).as<Pack<u32, 4>>(),
          words_);
    if (first_k() == 0)
      store((to.unit_of(line, layout) + Bytes{layout.scale_offset(unit_row, 0)}).as<f32>(), scale_);
  }

 private:
  using Coding = FixedLayout<Codes::e4m3, Scale::f32, block_k, false, false>;

  Pack<u32, 4> words_{};
  f32 scale_ = 0;
};

// `thread` counts those of the whole launch that call this.
TSM_FUNCTION void write_header(const TokenBuffer& buffer, u32 thread) {
  if (thread < header_bytes / 8)
    store(buffer.start + Elements{thread}, buffer.header[static_cast<int>(thread)]);
}

}  // namespace tsm::quantised
