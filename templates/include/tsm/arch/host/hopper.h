// Host twins of tsm/arch/cuda/hopper.h.
#pragma once

#include "tsm/arch/host/basic.h"

namespace tsm {

inline void wait_for_previous_kernel() { host::machine->wait_for_previous_kernel(); }
inline void let_next_kernel_start() { host::machine->let_next_kernel_start(); }
inline void run_beside_previous_kernel() { host::machine->run_beside_previous_kernel(); }

template <bool Publishes>
void sync_cluster() {
  Publishes ? host::machine->sync_cluster() : host::machine->sync_cluster_relaxed();
}

inline void sleep_nanoseconds(u32 /*about*/) {}
inline void keep_branch() {}
inline bool elect_lane() { return lane_index() == 0; }

template <int Count>
void shrink_registers() {
  static_assert(Count >= 24 && Count <= 256 && Count % 8 == 0);
}
template <int Count>
void grow_registers() {
  shrink_registers<Count>();
}

struct Mbarrier {
  u64 state;
};

inline void mbarrier_init(Shared<Mbarrier> barrier, int arrivals) {
  host::machine->mbarrier_init(barrier.address, arrivals);
}
inline void publish_mbarriers() { host::machine->publish_mbarriers(); }

inline void mbarrier_arrive_at(Shared<Mbarrier> barrier, int rank) {
  host::machine->mbarrier_arrive(barrier.address, rank, 0);
}
inline void mbarrier_arrive(Shared<Mbarrier> barrier) { mbarrier_arrive_at(barrier, -1); }
inline void mbarrier_expect(Shared<Mbarrier> barrier, Bytes bytes) {
  host::machine->mbarrier_arrive(barrier.address, -1, static_cast<int>(bytes.value));
}
inline void mbarrier_wait(Shared<Mbarrier> barrier, int parity) {
  host::machine->mbarrier_wait(barrier.address, parity);
}
// So that every prefetch is checked.
inline bool mbarrier_seems_complete(Shared<Mbarrier> /*barrier*/) { return false; }

template <class T>
T load_from_peer(Shared<T> from, int rank) {
  static_assert(sizeof(T) == 16);
  return host::copy_of<T>(host::machine->peer_shared(from.address, sizeof(T), rank));
}

template <class T>
void store_to_peer(Shared<T> to, T value, Shared<Mbarrier> barrier, int rank) {
  static_assert(sizeof(T) == 16);
  host::machine->store_to_peer(to.address, &value, barrier.address, rank);
}

inline void prefetch_line(Global<Untyped> /*at*/) {}
inline void prefetch_map(const TensorMap& /*map*/) {}

inline void tensor_load(Shared<Untyped> to, const TensorMap& map, CacheHint /*hint*/, int inner, int outer,
                        int batch, Shared<Mbarrier> barrier, u16 blocks = 0) {
  host::machine->tensor_load(to.address, map, inner, outer, batch, barrier.address, blocks);
}

inline void bulk_load(Shared<Untyped> to, Global<Untyped> from, CacheHint /*hint*/, Bytes bytes,
                      Shared<Mbarrier> barrier, u16 blocks = 0) {
  host::machine->bulk_load(to.address, from.address, static_cast<int>(bytes.value), barrier.address, blocks);
}

// A box is clipped to its tensor, so it cannot stray.
inline void tensor_prefetch(const TensorMap& /*map*/, int /*inner*/, int /*outer*/, int /*batch*/) {}
inline void bulk_prefetch(Global<Untyped> from, Bytes bytes) {
  host::machine->bulk_prefetch(from.address, static_cast<int>(bytes.value));
}

inline void tensor_store(const TensorMap& map, CacheHint /*hint*/, int inner, int outer, int batch,
                         Shared<Untyped> from) {
  host::machine->tensor_store(map, inner, outer, batch, from.address);
}

template <int Pending>
void tensor_store_wait() {
  host::machine->tensor_store_wait(Pending);
}

inline void fence_async_proxy() { host::machine->fence_async_proxy(); }

template <bool Transposed>
void store_matrices(Shared<Untyped> line, u32 first, u32 second, u32 third, u32 fourth) {
  const u32 registers[] = {first, second, third, fourth};
  host::machine->store_matrices(line.address, registers, Transposed);
}

template <class Sum, int Columns>
struct Accumulator {
  // A NaN, or an unlikely integer.
  Accumulator() {
    for (Sum& sum : sums) sum = same_bits<Sum>(0x7FC12345U);
  }

  Sum operator[](int index) const {
    if (in_flight != 0) host::machine->fault("use of an asynchronous product before its wait");
    return sums[index];
  }

  Sum sums[Columns / 2];
  int in_flight = 0;
};

inline void wgmma_fence() { host::machine->wgmma_fence(); }
inline void wgmma_commit() { host::machine->wgmma_commit(); }

template <int Pending>
void wgmma_wait() {
  host::machine->wgmma_wait(Pending);
}

template <class Sum, int Columns>
void pin(Accumulator<Sum, Columns>& /*accumulator*/) {}
inline void pin(Pack<u32, 4>& /*operand*/) {}

}  // namespace tsm
