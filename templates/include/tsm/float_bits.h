// 16-bit float conversions in integer arithmetic, rounding to nearest even. The host twins and the
// harness's reference use these; kernels on a GPU use its instructions, so each checks the other.
#pragma once

#include "tsm/base.h"

namespace tsm::soft {

template <class To, class From>
TSM_FUNCTION To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
#ifdef __CUDACC__
  memcpy(&to, &from, sizeof to);
#else
  __builtin_memcpy(&to, &from, sizeof to);
#endif
  return to;
}

TSM_FUNCTION float widen(bf16 value) { return same_bits<float>(static_cast<u32>(value.bits) << 16); }

TSM_FUNCTION float widen(f16 value) {
  const u32 sign = (value.bits & 0x8000U) << 16;
  const u32 magnitude = value.bits & 0x7FFFU;
  if (magnitude >= 0x7C00U) return same_bits<float>(sign | 0x7F800000U | magnitude << 13);
  if (magnitude < 0x0400U) return (sign != 0 ? -0x1p-24F : 0x1p-24F) * static_cast<float>(magnitude);
  return same_bits<float>(sign | ((magnitude << 13) + (112U << 23)));
}

TSM_FUNCTION bf16 narrow_bf16(float value) {
  const u32 bits = same_bits<u32>(value);
  if ((bits & 0x7FFFFFFFU) > 0x7F800000U) return {0x7FFF};
  return {static_cast<u16>((bits + 0x7FFFU + (bits >> 16 & 1)) >> 16)};
}

TSM_FUNCTION f16 narrow_f16(float value) {
  const u32 sign = same_bits<u32>(value) >> 16 & 0x8000U;
  const u32 bits = same_bits<u32>(value) & 0x7FFFFFFFU;
  if (bits > 0x7F800000U) return {0x7FFF};
  if (bits >= 0x47800000U) return {static_cast<u16>(sign | 0x7C00U)};
  // Adding 0.5 rounds a subnormal result at the place of its last bit.
  if (bits < 0x38800000U) return {static_cast<u16>(sign | same_bits<u32>(same_bits<float>(bits) + 0.5F))};
  return {static_cast<u16>(sign | (bits - (112U << 23) + 0xFFFU + (bits >> 13 & 1)) >> 13)};
}

}  // namespace tsm::soft
