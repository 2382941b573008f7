// The instructions of tsm/arch/pairs.h.
#pragma once

#include "tsm/arch/cuda/basic.h"

namespace tsm {

// bits & mask | others, in one instruction even where two are constants.
TSM_FUNCTION u32 mask_and_set(u32 bits, u32 mask, u32 others) {
  asm("lop3.b32 %0, %0, %1, %2, 0xEA;" : "+r"(bits) : "r"(mask), "r"(others));
  return bits;
}

// ~bits & mask | others
TSM_FUNCTION u32 flip_and_set(u32 bits, u32 mask, u32 others) {
  asm("lop3.b32 %0, %0, %1, %2, 0xAE;" : "+r"(bits) : "r"(mask), "r"(others));
  return bits;
}

// One half in both places. The instruction that uses it does that for nothing.
TSM_FUNCTION u32 twice(u32 pair, int half) {
  if (half == 0) {
    asm("{.reg .b16 low, high;\nmov.b32 {low, high}, %0;\nmov.b32 %0, {low, low};}" : "+r"(pair));
  } else {
    asm("{.reg .b16 low, high;\nmov.b32 {low, high}, %0;\nmov.b32 %0, {high, high};}" : "+r"(pair));
  }
  return pair;
}

template <class T>
TSM_FUNCTION f32 widen_half(u32 pair, int half) {
  if constexpr (is_same<T, bf16>) return __uint_as_float(half == 0 ? pair << 16 : pair & 0xFFFF0000);
  return widen(f16{static_cast<u16>(pair >> 16 * half)});
}

// To f16.
TSM_FUNCTION u32 widen_e4m3_pair(u16 codes) {
  u32 pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(codes));
  return pair;
}

template <class T>
TSM_FUNCTION u32 subtract_pairs(u32 a, u32 b) {
  if constexpr (is_same<T, f16>) {
    asm("sub.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  } else {
    asm("sub.rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  }
  return a;
}

template <class T>
TSM_FUNCTION u32 multiply_pairs(u32 a, u32 b) {
  if constexpr (is_same<T, f16>) {
    asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  } else {
    asm("mul.rn.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  }
  return a;
}

TSM_FUNCTION u32 multiply_add_bf16_pairs(u32 a, u32 b, u32 addend) {
  asm("fma.rn.bf16x2 %0, %0, %1, %2;" : "+r"(a) : "r"(b), "r"(addend));
  return a;
}

TSM_FUNCTION u32 greater_bf16_pair(u32 a, u32 b) {
  asm("max.bf16x2 %0, %0, %1;" : "+r"(a) : "r"(b));
  return a;
}

}  // namespace tsm
