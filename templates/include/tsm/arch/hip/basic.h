// tsm/arch/cuda/basic.h for AMD GPUs, on the compiler's builtins alone: it needs no header or library of
// ROCm.
#pragma once

#include "tsm/float_bits.h"
#include "tsm/soft_math.h"
#include "tsm/units.h"

// Without its bounds a kernel is compiled for up to 1024 threads, and gets too few registers.
#define TSM_KERNEL(name, threads, cluster, ...) \
  extern "C" __attribute__((global, amdgpu_flat_work_group_size(threads, threads))) void name(__VA_ARGS__)

#define TSM_RESIDENT_KERNEL(name, threads, resident, ...) TSM_KERNEL(name, threads, 1, __VA_ARGS__)

#define TSM_IN_PLACE const

namespace tsm {

static_assert(wave_size == TSM_TARGET_WAVE_SIZE);

// Where a block of so many threads is short of registers, what follows from the index is worked out anew each
// time, and not kept in them.
TSM_FUNCTION int thread_index() {
  u32 index = __builtin_amdgcn_workitem_id_x();
#if TSM_REGISTER_LIMITED_THREADS
  u32 zero = 0;
  asm volatile("" : "+s"(zero));
  index += zero;
  __builtin_assume(index < TSM_REGISTER_LIMITED_THREADS);
#endif
  return static_cast<int>(index);
}
TSM_FUNCTION int lane_index() { return static_cast<int>(static_cast<u32>(thread_index()) % wave_size); }
TSM_FUNCTION int block_index() { return static_cast<int>(__builtin_amdgcn_workgroup_id_x()); }
// From the dispatch packet. The builtins for these sizes bring in hidden arguments, and among them one that
// ROCm before 6.1 takes for the kernel's own.
TSM_FUNCTION int block_count() {
  struct Dispatch {
    u16 header, setup, block_size[3], reserved;
    u32 grid_threads;
  };
  const auto* const packet =
      (const __attribute__((address_space(4))) Dispatch*)__builtin_amdgcn_dispatch_ptr();
  return static_cast<int>(packet->grid_threads / packet->block_size[0]);
}

TSM_FUNCTION void wait_for_previous_kernel() {}
TSM_FUNCTION void let_next_kernel_start() {}
TSM_FUNCTION void run_beside_previous_kernel() {}

template <class T>
TSM_FUNCTION T shuffle(T value, int lane) {
  auto words = same_bits<Pack<u32, sizeof(T) / 4>>(value);
  TSM_UNROLL
  for (u32& word : words.items) word = __builtin_amdgcn_ds_bpermute(4 * lane, word);
  return same_bits<T>(words);
}
TSM_FUNCTION int warp_uniform(int value) { return __builtin_amdgcn_readfirstlane(value); }
TSM_FUNCTION u64 warp_votes(bool vote) {
#if TSM_WAVE_SIZE == 64
  return __builtin_amdgcn_ballot_w64(vote);
#else
  return __builtin_amdgcn_ballot_w32(vote);
#endif
}

TSM_FUNCTION int count_ones(u32 bits) { return __builtin_popcount(bits); }
TSM_FUNCTION int count_ones(u64 bits) { return __builtin_popcountl(bits); }
TSM_FUNCTION int highest_one(u32 bits) { return 31 - __builtin_clz(bits); }

TSM_FUNCTION u32 permute_bytes(u32 low, u32 high, u32 selector) {
  const u32 spread =
      (selector & 0xF) | (selector & 0xF0) << 4 | (selector & 0xF00) << 8 | (selector & 0xF000) << 12;
  return __builtin_amdgcn_perm(high, low, spread);
}

TSM_FUNCTION u32 warp_max(u32 value) {
  TSM_UNROLL
  for (int distance = 1; distance < wave_size; distance *= 2)
    value = greater(value, shuffle(value, lane_index() ^ distance));
  return value;
}

// On gfx1250, clang 22 moves a switch of register banks that follows a barrier one instruction too far up
// (llvm/llvm-project pull 176206), and so sends that instruction to other registers. It sees no barrier in
// here.
TSM_FUNCTION void block_barrier() {
#ifdef __gfx1250__
  asm volatile("s_barrier_signal -1\n s_barrier_wait -1" ::: "memory");
#else
  __builtin_amdgcn_s_barrier();
#endif
}

TSM_FUNCTION void sync_warp() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront", "local");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront", "local");
}
TSM_FUNCTION void sync_block() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup", "local");
  block_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup", "local");
}

TSM_FUNCTION void sync_block_and_global() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  block_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
TSM_FUNCTION void sync_block_globally() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  block_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

extern __attribute__((shared, aligned(16))) u8 dynamic_shared[];

// Addresses in shared memory count from the start of that array.
TSM_FUNCTION Shared<Untyped> shared_memory() { return {0}; }

template <class T>
TSM_FUNCTION T* pointer_to(Shared<T> at) {
  return reinterpret_cast<T*>(dynamic_shared + at.address);
}
template <class T>
TSM_FUNCTION T* pointer_to(Global<T> at) {
  return (T*)(__attribute__((address_space(1))) T*)at.address;
}

template <class T>
TSM_FUNCTION T load(Global<T> from) {
  return *pointer_to(from);
}
template <class T>
TSM_FUNCTION void store(Global<T> to, T value) {
  *pointer_to(to) = value;
}
// Without `restrict`, the compiler would first wait for every direct load. Kernels wait for those themselves.
template <class T>
TSM_FUNCTION T load_unaliased(const T* __restrict__ from) {
  return *from;
}
template <class T>
TSM_FUNCTION T load(Shared<T> from) {
  return load_unaliased(pointer_to(from));
}
template <class T>
TSM_FUNCTION void store(Shared<T> to, T value) {
  *pointer_to(to) = value;
}

template <class T>
TSM_FUNCTION T load_once(Global<T> from) {
  return load(from);
}
template <class T>
TSM_FUNCTION void store_once(Global<T> to, T value) {
  store(to, value);
}

template <class T>
TSM_FUNCTION Global<T> opaque(Global<T> at) {
  asm volatile("" : "+v"(at.address));
  return at;
}
TSM_FUNCTION int opaque(int number) {
  asm volatile("" : "+v"(number));
  return number;
}

TSM_FUNCTION void atomic_min(Global<u64> at, u64 value) {
  __atomic_fetch_min(pointer_to(at), value, __ATOMIC_RELAXED);
}
template <class T>
TSM_FUNCTION void atomic_max(Global<T> at, T value) {
  __atomic_fetch_max(pointer_to(at), value, __ATOMIC_RELAXED);
}
template <class T>
TSM_FUNCTION T atomic_add(Global<T> at, T value) {
  return __hip_atomic_fetch_add(pointer_to(at), value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
}
template <class T>
TSM_FUNCTION T atomic_add(Shared<T> at, T value) {
  return __hip_atomic_fetch_add(pointer_to(at), value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
TSM_FUNCTION u32 atomic_or(Shared<u32> at, u32 bits) {
  return __hip_atomic_fetch_or(pointer_to(at), bits, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_WORKGROUP);
}
TSM_FUNCTION u32 atomic_replace(Shared<u32> at, u32 expected, u32 value) {
  __hip_atomic_compare_exchange_strong(pointer_to(at), &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_WORKGROUP);
  return expected;
}

TSM_FUNCTION float widen(f16 value) { return same_bits<_Float16>(value); }

template <class T>
TSM_FUNCTION u32 narrow_pair(float first, float second) {
  if constexpr (!is_same<T, f16>) return soft::narrow_pair<T>(first, second);
  return same_bits<u32>(Pack<_Float16, 2>{{static_cast<_Float16>(first), static_cast<_Float16>(second)}});
}

TSM_FUNCTION i32 nearest_integer(double value) {
  return __builtin_isnan(value)
             ? 0
             : static_cast<i32>(__builtin_rint(lesser(greater(value, -0x1p31), 0x1p31 - 1)));
}

TSM_FUNCTION float absolute(float value) { return __builtin_fabsf(value); }
TSM_FUNCTION float exponential(float value) { return __builtin_expf(value); }
TSM_FUNCTION float hyperbolic_tangent(float value) {
  return static_cast<float>(soft::hyperbolic_tangent(value));
}
TSM_FUNCTION float logarithm(float value) { return __builtin_logf(value); }
TSM_FUNCTION float square_root(float value) { return __builtin_sqrtf(value); }
TSM_FUNCTION float error_function(float value) { return soft::error_function(value); }
TSM_FUNCTION float quotient(float dividend, float divisor) { return dividend / divisor; }

TSM_FUNCTION float multiply_add(float a, float b, float addend) { return __builtin_fmaf(a, b, addend); }

TSM_FUNCTION float quick_power_of_two(float exponent) { return __builtin_amdgcn_exp2f(exponent); }
TSM_FUNCTION float quick_reciprocal(float value) { return __builtin_amdgcn_rcpf(value); }

TSM_FUNCTION double absolute(double value) { return __builtin_fabs(value); }
TSM_FUNCTION double exponential(double value) { return soft::exponential(value); }
TSM_FUNCTION double hyperbolic_tangent(double value) { return soft::hyperbolic_tangent(value); }
TSM_FUNCTION double logarithm(double value) { return soft::logarithm(value); }
TSM_FUNCTION double square_root(double value) { return __builtin_sqrt(value); }
TSM_FUNCTION double error_function(double value) { return soft::error_function(value); }
TSM_FUNCTION double quotient(double dividend, double divisor) { return dividend / divisor; }

// A fragment as whichever vector type a matrix builtin takes.
template <class Fragment>
struct Registers {
  Fragment fragment;

  template <class Vector>
  TSM_FUNCTION operator Vector() const {
    return same_bits<Vector>(fragment);
  }
};
template <class Fragment>
TSM_FUNCTION Registers<Fragment> registers(const Fragment& fragment) {
  return {fragment};
}

}  // namespace tsm
