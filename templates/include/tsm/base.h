// What every kernel header needs. NVRTC has no standard library, so none is included.
#pragma once

#if defined(__CUDACC__) || defined(__HIP__)
#define TSM_ON_GPU
#ifdef __HIP__
#define TSM_FUNCTION __attribute__((host, device, always_inline)) inline
#else
#define TSM_FUNCTION __device__ __forceinline__
#endif
#define TSM_UNROLL _Pragma("unroll")
#define TSM_PRAGMA(text) _Pragma(#text)
#define TSM_UNROLL_BY(count) TSM_PRAGMA(unroll count)
#define TSM_NO_UNROLL _Pragma("unroll 1")
#else
#define TSM_FUNCTION inline
#define TSM_UNROLL
#define TSM_UNROLL_BY(count)
#define TSM_NO_UNROLL
#endif

// The generator defines it atop the sources for waves of 64.
#ifndef TSM_WAVE_SIZE
#define TSM_WAVE_SIZE 32
#endif

namespace tsm {

constexpr int wave_size = TSM_WAVE_SIZE;
constexpr int warpgroup_size = 128;

// The rows of one wgmma instruction. Tiles and the stored sparse formats are made of such bands.
constexpr int band_rows = 64;

using u8 = unsigned char;
using u16 = unsigned short;
using u32 = unsigned int;
using i64 = long;
using u64 = unsigned long;
static_assert(sizeof(i64) == 8, "kernel arguments assume an LP64 host");

// Values moved by one aligned memory access, or by several of the widest.
template <class T, int Count>
struct alignas(sizeof(T) * Count < 16 ? sizeof(T) * Count : 16) Pack {
  T items[Count];
  TSM_FUNCTION T& operator[](int index) { return items[index]; }
  TSM_FUNCTION const T& operator[](int index) const { return items[index]; }
};

template <class T>
TSM_FUNCTION constexpr T lesser(T a, T b) {
  return b < a ? b : a;
}

template <class T>
TSM_FUNCTION constexpr T greater(T a, T b) {
  return a < b ? b : a;
}

template <class T>
TSM_FUNCTION constexpr T ceil_div(T value, T divisor) {
  return (value + divisor - 1) / divisor;
}

template <class T>
TSM_FUNCTION constexpr T round_up(T value, T multiple) {
  return ceil_div(value, multiple) * multiple;
}

template <bool Condition, class IfTrue, class IfFalse>
struct Choice {
  using Type = IfTrue;
};
template <class IfTrue, class IfFalse>
struct Choice<false, IfTrue, IfFalse> {
  using Type = IfFalse;
};
template <bool Condition, class IfTrue, class IfFalse>
using Choose = typename Choice<Condition, IfTrue, IfFalse>::Type;

// The unsigned integer of a type's size.
template <class T>
using BitsOf = Choose<sizeof(T) == 1, u8, Choose<sizeof(T) == 2, u16, Choose<sizeof(T) == 4, u32, u64>>>;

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

// Where a byte offset lands under TMA's and wgmma's swizzle of `width` bytes (16 means none).
TSM_FUNCTION constexpr u32 swizzled(u32 offset, u32 width) {
  return offset ^ (((offset >> 7) & (width / 16 - 1)) << 4);
}

}  // namespace tsm
