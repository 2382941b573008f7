// How values become scales and codes.
#pragma once

#include "tsm/operands/quantised_values.h"
#include "tsm/quantising_arguments.h"

namespace tsm::quantised {

// A block's, as they are stored.
struct BlockScale {
  u32 bits;
  u32 zero;
};

TSM_FUNCTION u32 rounded_scale(Scale type, f32 scale) {
  switch (type) {
    case Scale::f16: return narrow_pair<f16>(scale, 0);
    case Scale::bf16: return narrow_pair<bf16>(scale, 0);
    case Scale::e4m3: return narrow_pair<e4m3>(scale, 0);
    default: return same_bits<u32>(scale);
  }
}

// A scale of 0, or of NaN, gets codes that stand for 0.
TSM_FUNCTION f32 unscaled(f32 value, f32 scale) { return scale > 0 ? value / scale : 0; }

TSM_FUNCTION u32 nearest_code(Codes codes, f32 value, u32 zero) {
  if (is_integer(codes)) {
    const int top = (1 << bits_of(codes)) - 1;
    return greater(0,
                   lesser(top, greater(-top, lesser(top, nearest_integer(value))) + static_cast<int>(zero)));
  }
  const CodeNumerics of = numerics_of(codes);
  const u32 byte = soft::narrow_saturating(value, of.fraction_bits, of.bias, of.largest);
  return (byte & 0x7F) | byte >> 7 << (bits_of(codes) - 1);
}

// The scale is NaN if the block has a value that is not finite.
TSM_FUNCTION BlockScale scale_for(ValueRange range, Codes codes, Layout layout, f32 global_scale) {
  constexpr u32 infinity = 0x7F800000;
  const u32 amax = greater(range[0], range[1]);
  const f32 largest = numerics_of(codes).largest;
  if (layout.scale == Scale::e8m0) {
    // OCP's rule: the largest magnitude lands in the codes' top binade.
    const int exponent = static_cast<int>(amax >> 23) - static_cast<int>(same_bits<u32>(largest) >> 23) + 127;
    return {amax >= infinity ? 255U : lesser(254, greater(0, exponent)), middle_of(codes)};
  }
  const f32 top = 2 * largest + 1;
  const f32 scale = layout.has_zeros ? same_bits<f32>(range[0]) / top + same_bits<f32>(range[1]) / top
                                     : same_bits<f32>(amax) / largest;
  const u32 bits =
      rounded_scale(layout.scale, amax >= infinity ? same_bits<f32>(0x7FFFFFFFU) : scale / global_scale);
  if (!layout.has_zeros) return {bits, middle_of(codes)};
  return {bits,
          nearest_code(codes, unscaled(same_bits<f32>(range[1]), value_of(layout.scale, bits) * global_scale),
                       0)};
}

}  // namespace tsm::quantised
