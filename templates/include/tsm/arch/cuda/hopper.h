// Hopper's clusters, mbarriers, bulk copies and the ordering of wgmma. The product instruction itself
// names every accumulator register, so parts/wgmma_instruction.j2 writes it for each kernel.
#pragma once

#include "tsm/arch/cuda/basic.h"
#include "tsm/arch/wgmma_descriptor.h"
#include "tsm/arguments.h"

namespace tsm {

// Among all the threads of the cluster. Only if it `Publishes` do they then see each other's writes.
template <bool Publishes>
TSM_FUNCTION void sync_cluster() {
  if constexpr (Publishes) {
    asm volatile("barrier.cluster.arrive.release.aligned;\nbarrier.cluster.wait.aligned;" ::: "memory");
  } else {
    asm volatile("barrier.cluster.arrive.relaxed.aligned;\nbarrier.cluster.wait.aligned;" ::: "memory");
  }
}

TSM_FUNCTION void sleep_nanoseconds(u32 about) { asm volatile("nanosleep.u32 %0;" ::"r"(about)); }

// The branch that holds this stays one, and is not turned into selections.
TSM_FUNCTION void keep_branch() { asm volatile(""); }

// True in one lane of a converged warp.
TSM_FUNCTION bool elect_lane() {
  u32 elected;
  asm volatile("{.reg .pred p;\nelect.sync _|p, 0xFFFFFFFF;\nselp.u32 %0, 1, 0, p;}" : "=r"(elected));
  return elected != 0;
}

// The whole warpgroup gives up registers, or claims those that another gave up.
template <int Count>
TSM_FUNCTION void shrink_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(Count));
}
template <int Count>
TSM_FUNCTION void grow_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(Count));
}

struct Mbarrier {
  u64 state;
};

TSM_FUNCTION void mbarrier_init(Shared<Mbarrier> barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier.address), "r"(arrivals) : "memory");
}
TSM_FUNCTION void publish_mbarriers() { asm volatile("fence.mbarrier_init.release.cluster;" ::: "memory"); }

TSM_FUNCTION void mbarrier_arrive(Shared<Mbarrier> barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier.address) : "memory");
}

// Arrives on the barrier at the same offset in block `rank` of the cluster.
TSM_FUNCTION void mbarrier_arrive_at(Shared<Mbarrier> barrier, int rank) {
  asm volatile(
      "{.reg .b32 remote;\nmapa.shared::cluster.u32 remote, %0, %1;\n"
      "mbarrier.arrive.shared::cluster.b64 _, [remote];}" ::"r"(barrier.address),
      "r"(rank)
      : "memory");
}

// Arrives, and keeps the phase open until copies have delivered `bytes`.
TSM_FUNCTION void mbarrier_expect(Shared<Mbarrier> barrier, Bytes bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier.address),
               "r"(static_cast<u32>(bytes.value))
               : "memory");
}

TSM_FUNCTION void mbarrier_wait(Shared<Mbarrier> barrier, int parity) {
  asm volatile(
      "{.reg .pred done;\nretry:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
      "@!done bra retry;}" ::"r"(barrier.address),
      "r"(parity)
      : "memory");
}

// Does not wait, and orders nothing: the answer may only decide on prefetches.
TSM_FUNCTION bool mbarrier_seems_complete(Shared<Mbarrier> barrier) {
  u32 done;
  asm volatile("{.reg .pred p;\nmbarrier.test_wait.parity.shared::cta.b64 p, [%1], 0;\nselp.u32 %0, 1, 0, p;}"
               : "=r"(done)
               : "r"(barrier.address));
  return done != 0;
}

// 16 bytes at the same offset in the shared memory of block `rank` of the cluster.
template <class T>
TSM_FUNCTION T load_from_peer(Shared<T> from, int rank) {
  Pack<u32, 4> words;
  asm volatile(
      "{.reg .b32 remote;\nmapa.shared::cluster.u32 remote, %4, %5;\n"
      "ld.shared::cluster.v4.b32 {%0, %1, %2, %3}, [remote];}"
      : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
      : "r"(from.address), "r"(rank)
      : "memory");
  return same_bits<T>(words);
}

// Starts writing 16 bytes there. They count on that block's barrier when they land.
template <class T>
TSM_FUNCTION void store_to_peer(Shared<T> to, T value, Shared<Mbarrier> barrier, int rank) {
  const auto words = same_bits<Pack<u32, 4>>(value);
  asm volatile(
      "{.reg .b32 place, barrier;\nmapa.shared::cluster.u32 place, %0, %2;\nmapa.shared::cluster.u32 "
      "barrier, %1, %2;\n"
      "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v4.b32 [place], {%3, %4, %5, %6}, "
      "[barrier];}" ::"r"(to.address),
      "r"(barrier.address), "r"(rank), "r"(words[0]), "r"(words[1]), "r"(words[2]), "r"(words[3])
      : "memory");
}

TSM_FUNCTION void prefetch_map(const TensorMap& map) {
  asm volatile("prefetch.tensormap [%0];" ::"l"(&map) : "memory");
}

// Copies one box of a tensor to shared memory; what lies outside the tensor reads as zero.
TSM_FUNCTION void tensor_load(Shared<Untyped> to, const TensorMap& map, CacheHint hint, int inner, int outer,
                              int batch, Shared<Mbarrier> barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
      " [%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to.address),
      "l"(&map), "r"(inner), "r"(outer), "r"(batch), "r"(barrier.address), "l"(static_cast<u64>(hint))
      : "memory");
}

// The same, to every block of the cluster whose bit is set in `blocks`.
TSM_FUNCTION void tensor_load(Shared<Untyped> to, const TensorMap& map, CacheHint hint, int inner, int outer,
                              int batch, Shared<Mbarrier> barrier, u16 blocks) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster"
      ".L2::cache_hint [%0], [%1, {%2, %3, %4}], [%5], %6, %7;" ::"r"(to.address),
      "l"(&map), "r"(inner), "r"(outer), "r"(batch), "r"(barrier.address), "h"(blocks),
      "l"(static_cast<u64>(hint))
      : "memory");
}

TSM_FUNCTION void bulk_load(Shared<Untyped> to, Global<Untyped> from, CacheHint hint, Bytes bytes,
                            Shared<Mbarrier> barrier) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.L2::cache_hint"
      " [%0], [%1], %2, [%3], %4;" ::"r"(to.address),
      "l"(from.address), "r"(static_cast<u32>(bytes.value)), "r"(barrier.address), "l"(static_cast<u64>(hint))
      : "memory");
}

TSM_FUNCTION void bulk_load(Shared<Untyped> to, Global<Untyped> from, CacheHint hint, Bytes bytes,
                            Shared<Mbarrier> barrier, u16 blocks) {
  asm volatile(
      "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster.L2::cache_hint"
      " [%0], [%1], %2, [%3], %4, %5;" ::"r"(to.address),
      "l"(from.address), "r"(static_cast<u32>(bytes.value)), "r"(barrier.address), "h"(blocks),
      "l"(static_cast<u64>(hint))
      : "memory");
}

// These bring the same bytes only as far as L2. Every write goes through L2 too, so what a prefetch leaves
// there is never stale, and it may come before wait_for_previous_kernel.
TSM_FUNCTION void tensor_prefetch(const TensorMap& map, int inner, int outer, int batch) {
  asm volatile("cp.async.bulk.prefetch.tensor.3d.L2.global [%0, {%1, %2, %3}];" ::"l"(&map), "r"(inner),
               "r"(outer), "r"(batch)
               : "memory");
}
TSM_FUNCTION void prefetch_line(Global<Untyped> at) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(at.address));
}
TSM_FUNCTION void bulk_prefetch(Global<Untyped> from, Bytes bytes) {
  asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(from.address),
               "r"(static_cast<u32>(bytes.value))
               : "memory");
}

// Starts storing one box. It is clipped to the tensor, but only to whole 16 bytes of the inner dimension.
TSM_FUNCTION void tensor_store(const TensorMap& map, CacheHint hint, int inner, int outer, int batch,
                               Shared<Untyped> from) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.bulk_group.L2::cache_hint [%0, {%1, %2, %3}], [%4], %5;\n"
      "cp.async.bulk.commit_group;" ::"l"(&map),
      "r"(inner), "r"(outer), "r"(batch), "r"(from.address), "l"(static_cast<u64>(hint))
      : "memory");
}

// Returns when all but this thread's last `Pending` stores have read their shared memory.
template <int Pending>
TSM_FUNCTION void tensor_store_wait() {
  asm volatile("cp.async.bulk.wait_group.read %0;" ::"n"(Pending) : "memory");
}

// Makes this thread's writes to shared memory visible to bulk copies and wgmma.
TSM_FUNCTION void fence_async_proxy() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

// The warp stores four 8x8 matrices of 16-bit values; lane 8q + r gives the address of line r of matrix q.
template <bool Transposed>
TSM_FUNCTION void store_matrices(Shared<Untyped> line, u32 first, u32 second, u32 third, u32 fourth) {
  if constexpr (Transposed) {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.trans.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(line.address),
                 "r"(first), "r"(second), "r"(third), "r"(fourth)
                 : "memory");
  } else {
    asm volatile("stmatrix.sync.aligned.m8n8.x4.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(line.address),
                 "r"(first), "r"(second), "r"(third), "r"(fourth)
                 : "memory");
  }
}

// One thread's share of a warpgroup's 64 x Columns sums. With w its warp, g = lane / 4 and t = lane % 4,
// element i is at row 16w + g + 8 (i / 2 % 2), column 8 (i / 4) + 2t + i % 2.
template <class Sum, int Columns>
struct Accumulator {
  Sum sums[Columns / 2];
  TSM_FUNCTION Sum operator[](int index) const { return sums[index]; }
};

TSM_FUNCTION void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
TSM_FUNCTION void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }

template <int Pending>
TSM_FUNCTION void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" ::"n"(Pending) : "memory");
}

// Keeps the compiler from reading sums before the wgmma_wait that precedes this call.
template <class Sum, int Columns>
TSM_FUNCTION void pin(Accumulator<Sum, Columns>& accumulator) {
  TSM_UNROLL
  for (int i = 0; i < Columns / 2; ++i) {
    Sum& sum = accumulator.sums[i];
    if constexpr (is_same<Sum, f32>) {
      asm volatile("" : "+f"(sum)::"memory");
    } else {
      asm volatile("" : "+r"(sum)::"memory");
    }
  }
}

// Keeps it from computing an operand after the wgmma_fence that follows this call.
TSM_FUNCTION void pin(Pack<u32, 4>& operand) {
  asm volatile("" : "+r"(operand[0]), "+r"(operand[1]), "+r"(operand[2]), "+r"(operand[3])::"memory");
}

}  // namespace tsm
