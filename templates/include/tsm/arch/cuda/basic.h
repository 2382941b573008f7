// Threads, memory and conversions on any NVIDIA GPU.
#pragma once

#include "tsm/float_bits.h"
#include "tsm/units.h"

// Declares a kernel. The launch gives the cluster size; the emulator holds it to the one named here.
#define TSM_KERNEL(name, threads, cluster, ...) \
  extern "C" __global__ void __launch_bounds__(threads, 1) name(__VA_ARGS__)

// The same, in so few registers that a multiprocessor holds `resident` threads.
#define TSM_RESIDENT_KERNEL(name, threads, resident, ...)                                            \
  extern "C" __global__ void __launch_bounds__(threads, resident > threads ? resident / threads : 1) \
      name(__VA_ARGS__)

// A parameter whose address is taken, which must therefore not be copied.
#define TSM_IN_PLACE const __grid_constant__

extern __shared__ __align__(1024) unsigned char tsm_dynamic_shared[];

namespace tsm {

// The masks tell the compiler that these are not negative, which shortens every division of them.
TSM_FUNCTION int thread_index() { return static_cast<int>(threadIdx.x & 1023); }
TSM_FUNCTION int lane_index() { return static_cast<int>(threadIdx.x % 32); }
TSM_FUNCTION int block_index() { return static_cast<int>(blockIdx.x & 0x7FFFFFFF); }
TSM_FUNCTION int block_count() { return static_cast<int>(gridDim.x & 0x7FFFFFFF); }

// From Hopper on, a kernel may start while the one before it in the stream still runs. It must not touch
// global memory until the first of these returns.
#if __CUDA_ARCH__ >= 900
TSM_FUNCTION void wait_for_previous_kernel() { asm volatile("griddepcontrol.wait;" ::: "memory"); }
TSM_FUNCTION void let_next_kernel_start() { asm volatile("griddepcontrol.launch_dependents;"); }
// Instead of the wait, for a kernel that shares nothing with the one before it, if that one waited before it
// let this one start. Some thread must still wait before it ends.
TSM_FUNCTION void run_beside_previous_kernel() { asm volatile("fence.acq_rel.gpu;" ::: "memory"); }
#else
TSM_FUNCTION void run_beside_previous_kernel() {}
TSM_FUNCTION void wait_for_previous_kernel() {}
TSM_FUNCTION void let_next_kernel_start() {}
#endif

// Tells the compiler that the whole warp has this value, so that it may live in a uniform register.
TSM_FUNCTION int warp_uniform(int value) { return __shfl_sync(0xFFFFFFFFU, value, 0); }

TSM_FUNCTION u32 warp_max(u32 value) { return __reduce_max_sync(0xFFFFFFFFU, value); }

// The value of another lane, of 4 or 8 bytes. The whole warp takes part in these two.
template <class T>
TSM_FUNCTION T shuffle(T value, int lane) {
  return __shfl_sync(0xFFFFFFFFU, value, lane);
}
TSM_FUNCTION u64 warp_votes(bool vote) { return __ballot_sync(0xFFFFFFFFU, vote); }

TSM_FUNCTION int count_ones(u32 bits) { return __popc(bits); }
TSM_FUNCTION int count_ones(u64 bits) { return __popcll(bits); }
TSM_FUNCTION int highest_one(u32 bits) { return 31 - __clz(static_cast<int>(bits)); }

TSM_FUNCTION void sync_warp() { __syncwarp(); }
TSM_FUNCTION void sync_block() { __syncthreads(); }
// The same, and it orders accesses to global memory too.
TSM_FUNCTION void sync_block_globally() { __syncthreads(); }
// The same, but it also orders the block's accesses to global memory.
TSM_FUNCTION void sync_block_and_global() { __syncthreads(); }

// Barrier `id`, from 1 to 15, among `Threads` threads.
template <int Threads>
TSM_FUNCTION void sync_threads(int id) {
  asm volatile("bar.sync %0, %1;" ::"r"(id), "n"(Threads) : "memory");
}

TSM_FUNCTION Shared<Untyped> shared_memory() {
  return {static_cast<u32>(__cvta_generic_to_shared(tsm_dynamic_shared))};
}

// CUDA 13.0's optimiser can loop forever when it traces an address back to a kernel's parameter.
template <class T>
TSM_FUNCTION T* pointer_to(Global<T> at) {
  asm("" : "+l"(at.address));
  return static_cast<T*>(__cvta_global_to_generic(at.address));
}

template <class T>
TSM_FUNCTION T load(Global<T> from) {
  return *pointer_to(from);
}
template <class T>
TSM_FUNCTION void store(Global<T> to, T value) {
  *pointer_to(to) = value;
}
template <class T>
TSM_FUNCTION T* pointer_to(Shared<T> at) {
  return static_cast<T*>(__cvta_shared_to_generic(at.address));
}
template <class T>
TSM_FUNCTION T load(Shared<T> from) {
  return *pointer_to(from);
}
template <class T>
TSM_FUNCTION void store(Shared<T> to, T value) {
  *pointer_to(to) = value;
}

// For data that passes through once, and is the first to leave the caches: a number, or a Pack of 16 bytes.
template <class T>
TSM_FUNCTION T load_once(Global<T> from) {
  return __ldcs(pointer_to(from));
}
template <class T>
TSM_FUNCTION void store_once(Global<T> to, T value) {
  if constexpr (sizeof(T) == 16) {
    __stcs(pointer_to(to.template as<uint4>()), same_bits<uint4>(value));
  } else {
    __stcs(pointer_to(to), value);
  }
}

// The same address, but the compiler forgets how it was made, and so cannot hoist its parts out of a loop
// into registers that are needed for sums.
template <class T>
TSM_FUNCTION Global<T> opaque(Global<T> at) {
  asm volatile("" : "+l"(at.address));
  return at;
}
TSM_FUNCTION int opaque(int number) {
  asm volatile("" : "+r"(number));
  return number;
}

TSM_FUNCTION void atomic_min(Global<u64> at, u64 value) {
  asm volatile("red.global.min.u64 [%0], %1;" ::"l"(at.address), "l"(value) : "memory");
}

TSM_FUNCTION void atomic_max(Global<u32> at, u32 value) {
  asm volatile("red.global.max.u32 [%0], %1;" ::"l"(at.address), "r"(value) : "memory");
}

TSM_FUNCTION void atomic_max(Global<u64> at, u64 value) {
  asm volatile("red.global.max.u64 [%0], %1;" ::"l"(at.address), "l"(value) : "memory");
}

// Each of these returns the value before.
TSM_FUNCTION u64 atomic_add(Global<u64> at, u64 value) {
  return atomicAdd(pointer_to(at.as<unsigned long long>()), static_cast<unsigned long long>(value));
}
// The instruction flushes subnormals. Beside a value of 2^-100 or more they are lost in rounding anyway, and
// no sum with it is one.
TSM_FUNCTION float atomic_add(Global<float> at, float value) {
  if (!(fabsf(value) < 0x1p-100F)) return atomicAdd(pointer_to(at), value);
  for (u32 seen = 0;;) {
    const u32 before =
        atomicCAS(pointer_to(at.as<u32>()), seen, __float_as_uint(__uint_as_float(seen) + value));
    if (before == seen) return __uint_as_float(before);
    seen = before;
  }
}
template <class T>
TSM_FUNCTION T atomic_add(Global<T> at, T value) {
  return atomicAdd(pointer_to(at), value);
}
template <class T>
TSM_FUNCTION T atomic_add(Shared<T> at, T value) {
  return atomicAdd(pointer_to(at), value);
}
TSM_FUNCTION u32 atomic_or(Shared<u32> at, u32 bits) { return atomicOr(pointer_to(at), bits); }
TSM_FUNCTION u32 atomic_replace(Shared<u32> at, u32 expected, u32 value) {
  return atomicCAS(pointer_to(at), expected, value);
}

TSM_FUNCTION float widen(bf16 value) { return __uint_as_float(static_cast<u32>(value.bits) << 16); }
TSM_FUNCTION float widen(f16 value) {
  float wide;
  asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(value.bits));
  return wide;
}

TSM_FUNCTION float widen(e5m2 value) { return widen(f16{static_cast<u16>(value.bits << 8)}); }
#if __CUDA_ARCH__ >= 890
TSM_FUNCTION float widen(e4m3 value) {
  u32 pair;
  asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"(static_cast<u16>(value.bits)));
  return widen(f16{static_cast<u16>(pair)});
}
#endif

// Two values rounded to a narrow float type, the first in the low bits. The 8-bit types saturate.
template <class T>
TSM_FUNCTION u32 narrow_pair(float first, float second) {
  return soft::narrow_pair<T>(first, second);
}
template <>
TSM_FUNCTION u32 narrow_pair<f16>(float first, float second) {
  u32 pair;
  asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
template <>
TSM_FUNCTION u32 narrow_pair<bf16>(float first, float second) {
  u32 pair;
  asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
  return pair;
}
#if __CUDA_ARCH__ >= 890
template <>
TSM_FUNCTION u32 narrow_pair<e4m3>(float first, float second) {
  u16 pair;
  asm("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(second), "f"(first));
  return pair;
}
template <>
TSM_FUNCTION u32 narrow_pair<e5m2>(float first, float second) {
  u16 pair;
  asm("cvt.rn.satfinite.e5m2x2.f32 %0, %1, %2;" : "=h"(pair) : "f"(second), "f"(first));
  return pair;
}
#endif

// Ties go to even. It saturates, and takes NaN as 0.
TSM_FUNCTION i32 nearest_integer(float value) { return __float2int_rn(value); }
TSM_FUNCTION i32 nearest_integer(double value) { return isnan(value) ? 0 : __double2int_rn(value); }

TSM_FUNCTION float absolute(float value) { return fabsf(value); }
TSM_FUNCTION float exponential(float value) { return expf(value); }
TSM_FUNCTION float hyperbolic_tangent(float value) { return tanhf(value); }
TSM_FUNCTION float logarithm(float value) { return logf(value); }
TSM_FUNCTION float square_root(float value) { return sqrtf(value); }
TSM_FUNCTION float error_function(float value) { return erff(value); }
TSM_FUNCTION float quotient(float dividend, float divisor) { return __fdividef(dividend, divisor); }

// With one rounding.
TSM_FUNCTION float multiply_add(float a, float b, float addend) { return __fmaf_rn(a, b, addend); }

// One instruction each, good to two units of the last place. They take and give subnormals as 0.
TSM_FUNCTION float quick_power_of_two(float exponent) {
  float power;
  asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(power) : "f"(exponent));
  return power;
}
TSM_FUNCTION float quick_reciprocal(float value) {
  float reciprocal;
  asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(reciprocal) : "f"(value));
  return reciprocal;
}

TSM_FUNCTION double absolute(double value) { return fabs(value); }
TSM_FUNCTION double exponential(double value) { return exp(value); }
TSM_FUNCTION double hyperbolic_tangent(double value) { return tanh(value); }
TSM_FUNCTION double logarithm(double value) { return log(value); }
TSM_FUNCTION double square_root(double value) { return sqrt(value); }
TSM_FUNCTION double error_function(double value) { return erf(value); }
TSM_FUNCTION double quotient(double dividend, double divisor) { return dividend / divisor; }

}  // namespace tsm
