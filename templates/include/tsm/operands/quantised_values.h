// What codes and scales stand for, one at a time.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/formats/quantised.h"

namespace tsm::quantised {

TSM_FUNCTION f32 value_of(Codes codes, u32 code, u32 zero) {
  if (is_integer(codes)) return static_cast<f32>(static_cast<int>(code) - static_cast<int>(zero));
  if (codes == Codes::e4m3) return widen(e4m3{static_cast<u8>(code)});
  if (codes == Codes::e5m2) return widen(e5m2{static_cast<u8>(code)});
  // The narrower floats have no NaN and no infinity.
  const CodeNumerics of = numerics_of(codes);
  const u32 sign = 1U << (bits_of(codes) - 1);
  const u32 bits = code & (sign - 1);
  const f32 magnitude =
      bits >> of.fraction_bits == 0
          ? static_cast<f32>(bits) * same_bits<f32>((128 - of.bias - of.fraction_bits) << 23)
          : same_bits<f32>((bits << (23 - of.fraction_bits)) + ((127 - of.bias) << 23));
  return (code & sign) != 0 ? -magnitude : magnitude;
}

TSM_FUNCTION f32 value_of(Scale scale, u32 bits) {
  switch (scale) {
    case Scale::f16: return widen(f16{static_cast<u16>(bits)});
    case Scale::bf16: return widen(bf16{static_cast<u16>(bits)});
    case Scale::e4m3: return widen(e4m3{static_cast<u8>(bits)});
    case Scale::f32: return same_bits<f32>(bits);
    case Scale::e8m0: break;
  }
  // 0 stands for 2^-127, which is subnormal, and 255 for NaN.
  return same_bits<f32>(bits << 23 | (bits == 0 || bits == 255 ? 1U << 22 : 0));
}

TSM_FUNCTION u32 load_scale(Scale scale, Global<Untyped> at) {
  if (bytes_of(scale) == 4) return load(at.as<u32>());
  return bytes_of(scale) == 2 ? load(at.as<u16>()) : load(at.as<u8>());
}

}  // namespace tsm::quantised
