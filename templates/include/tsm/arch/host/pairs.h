// Host twins of tsm/arch/cuda/pairs.h.
#pragma once

#include "tsm/arch/host/basic.h"

namespace tsm {

inline u32 mask_and_set(u32 bits, u32 mask, u32 others) { return (bits & mask) | others; }
inline u32 flip_and_set(u32 bits, u32 mask, u32 others) { return (~bits & mask) | others; }
inline u32 twice(u32 pair, int half) { return (pair >> 16 * half & 0xFFFF) * 0x10001; }

template <class T>
f32 widen_half(u32 pair, int half) {
  return widen(T{static_cast<u16>(pair >> 16 * half)});
}

inline u32 widen_e4m3_pair(u16 codes) {
  return narrow_pair<f16>(widen(e4m3{static_cast<u8>(codes)}), widen(e4m3{static_cast<u8>(codes >> 8)}));
}

namespace host {

template <class T, class Operation, class... Pairs>
u32 by_halves(Operation operation, Pairs... pairs) {
  return narrow_pair<T>(operation(widen_half<T>(pairs, 0)...), operation(widen_half<T>(pairs, 1)...));
}

}  // namespace host

template <class T>
u32 subtract_pairs(u32 a, u32 b) {
  return host::by_halves<T>([](f32 x, f32 y) { return x - y; }, a, b);
}

template <class T>
u32 multiply_pairs(u32 a, u32 b) {
  return host::by_halves<T>([](f32 x, f32 y) { return x * y; }, a, b);
}

inline u32 multiply_add_bf16_pairs(u32 a, u32 b, u32 addend) {
  return host::by_halves<bf16>([](f32 x, f32 y, f32 z) { return x * y + z; }, a, b, addend);
}

inline u32 greater_bf16_pair(u32 a, u32 b) { return host::by_halves<bf16>(greater<f32>, a, b); }

}  // namespace tsm
