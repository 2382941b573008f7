// Host twins of tsm/arch/cuda/basic.h.
#pragma once

#include <utility>

#include "tsm/arch/host/machine.h"
#include "tsm/float_bits.h"

#define TSM_KERNEL(name, threads, cluster, ...)                                                              \
  static void name(__VA_ARGS__);                                                                             \
  extern "C" __attribute__((visibility("default")))                                                          \
  const tsm::host::HostKernel tsm_host_kernel{threads, cluster, TSM_WAVE_SIZE, tsm::host::run_thread<name>}; \
  static void name(__VA_ARGS__)

#define TSM_RESIDENT_KERNEL(name, threads, resident, ...) TSM_KERNEL(name, threads, 1, __VA_ARGS__)

#define TSM_IN_PLACE const

namespace tsm {
namespace host {

static thread_local Machine* machine;

template <class... Parameters, decltype(sizeof 0)... Index>
void call(void (*kernel)(Parameters...), [[maybe_unused]] const void* const* arguments,
          std::index_sequence<Index...> /*indices*/) {
  kernel(*static_cast<const Parameters*>(arguments[Index])...);
}

template <class... Parameters>
void call(void (*kernel)(Parameters...), const void* const* arguments) {
  call(kernel, arguments, std::index_sequence_for<Parameters...>{});
}

template <auto Kernel>
void run_thread(Machine& running, const void* const* arguments) {
  machine = &running;
  call(Kernel, arguments);
}

template <class T>
T copy_of(const void* memory) {
  T value;
  __builtin_memcpy(&value, memory, sizeof(T));
  return value;
}

}  // namespace host

inline int thread_index() { return host::machine->place().thread; }
inline int lane_index() { return thread_index() % TSM_WAVE_SIZE; }
inline int block_index() { return host::machine->place().block; }
inline int block_count() { return host::machine->place().blocks; }

inline int warp_uniform(int value) {
  host::machine->gather_warp("warp_uniform in warp", &value, [](void* const* lanes, int count) {
    for (int lane = 1; lane < count; ++lane) *static_cast<int*>(lanes[lane]) = *static_cast<int*>(lanes[0]);
  });
  return value;
}

inline u32 warp_max(u32 value) {
  host::machine->gather_warp("warp_max in warp", &value, [](void* const* lanes, int count) {
    u32 most = 0;
    for (int lane = 0; lane < count; ++lane) most = greater(most, *static_cast<u32*>(lanes[lane]));
    for (int lane = 0; lane < count; ++lane) *static_cast<u32*>(lanes[lane]) = most;
  });
  return value;
}

template <class T>
T shuffle(T value, int lane) {
  struct Offer {
    T given;
    int wanted;
    T taken;
  } own{value, lane, value};
  if (lane < 0 || lane >= TSM_WAVE_SIZE) host::machine->fault("shuffle from a lane outside the warp");
  host::machine->gather_warp("shuffle in warp", &own, [](void* const* lanes, int count) {
    for (int taker = 0; taker < count; ++taker) {
      Offer& offer = *static_cast<Offer*>(lanes[taker]);
      offer.taken = static_cast<Offer*>(lanes[offer.wanted])->given;
    }
  });
  return own.taken;
}

inline u64 warp_votes(bool vote) {
  u64 votes = vote ? 1 : 0;
  host::machine->gather_warp("warp_votes in warp", &votes, [](void* const* lanes, int count) {
    u64 all = 0;
    for (int lane = 0; lane < count; ++lane) all |= *static_cast<u64*>(lanes[lane]) << lane;
    for (int lane = 0; lane < count; ++lane) *static_cast<u64*>(lanes[lane]) = all;
  });
  return votes;
}

inline int count_ones(u32 bits) { return __builtin_popcount(bits); }
inline int count_ones(u64 bits) { return __builtin_popcountl(bits); }
inline int highest_one(u32 bits) { return 31 - __builtin_clz(bits); }

inline void sync_warp() { host::machine->sync_warp(); }
inline void sync_block() { host::machine->sync_threads(0, 0); }
inline void sync_block_globally() { sync_block(); }
inline void sync_block_and_global() { sync_block(); }

template <int Threads>
void sync_threads(int id) {
  host::machine->sync_threads(id, Threads);
}

inline Shared<Untyped> shared_memory() { return {0}; }

template <class T>
T load(Global<T> from) {
  return host::copy_of<T>(host::machine->global(from.address, sizeof(T), host::Access::read));
}
template <class T>
void store(Global<T> to, T value) {
  __builtin_memcpy(host::machine->global(to.address, sizeof(T), host::Access::write), &value, sizeof(T));
}
template <class T>
T load(Shared<T> from) {
  return host::copy_of<T>(host::machine->shared(from.address, sizeof(T), host::Access::read));
}
template <class T>
void store(Shared<T> to, T value) {
  __builtin_memcpy(host::machine->shared(to.address, sizeof(T), host::Access::write), &value, sizeof(T));
}

template <class T>
T load_once(Global<T> from) {
  return load(from);
}
template <class T>
void store_once(Global<T> to, T value) {
  store(to, value);
}

template <class T>
Global<T> opaque(Global<T> at) {
  return at;
}
inline int opaque(int number) { return number; }

// Threads take turns, so a read and a write with nothing between them are atomic.
inline void atomic_min(Global<u64> at, u64 value) { store(at, lesser(load(at), value)); }
template <class T>
void atomic_max(Global<T> at, T value) {
  store(at, greater(load(at), value));
}
template <class T>
T atomic_add(Global<T> at, T value) {
  const T before = load(at);
  store(at, before + value);
  return before;
}

namespace host {

template <class T, class Change>
T update(Shared<T> at, const Change& change) {
  void* const memory = machine->shared(at.address, sizeof(T), Access::atomic);
  const T before = copy_of<T>(memory);
  const T after = change(before);
  __builtin_memcpy(memory, &after, sizeof(T));
  return before;
}

}  // namespace host

template <class T>
T atomic_add(Shared<T> at, T value) {
  return host::update(at, [&](T before) { return before + value; });
}
inline u32 atomic_or(Shared<u32> at, u32 bits) {
  return host::update(at, [&](u32 before) { return before | bits; });
}
inline u32 atomic_replace(Shared<u32> at, u32 expected, u32 value) {
  return host::update(at, [&](u32 before) { return before == expected ? value : before; });
}

using soft::narrow_pair;

inline i32 nearest_integer(double value) {
  if (__builtin_isnan(value) != 0) return 0;
  return static_cast<i32>(__builtin_rint(lesser(greater(value, -0x1p31), 0x1p31 - 1)));
}

inline float absolute(float value) { return __builtin_fabsf(value); }
inline float exponential(float value) { return __builtin_expf(value); }
inline float hyperbolic_tangent(float value) { return __builtin_tanhf(value); }
inline float logarithm(float value) { return __builtin_logf(value); }
inline float square_root(float value) { return __builtin_sqrtf(value); }
inline float error_function(float value) { return __builtin_erff(value); }
inline float quotient(float dividend, float divisor) { return dividend / divisor; }

namespace host {

inline float flushed(float value) { return absolute(value) < 0x1p-126F ? 0 * value : value; }

}  // namespace host

inline float multiply_add(float a, float b, float addend) { return __builtin_fmaf(a, b, addend); }

inline float quick_power_of_two(float exponent) { return host::flushed(__builtin_exp2f(exponent)); }
inline float quick_reciprocal(float value) { return host::flushed(1 / host::flushed(value)); }

inline double absolute(double value) { return __builtin_fabs(value); }
inline double exponential(double value) { return __builtin_exp(value); }
inline double hyperbolic_tangent(double value) { return __builtin_tanh(value); }
inline double logarithm(double value) { return __builtin_log(value); }
inline double square_root(double value) { return __builtin_sqrt(value); }
inline double error_function(double value) { return __builtin_erf(value); }
inline double quotient(double dividend, double divisor) { return dividend / divisor; }

}  // namespace tsm
