// Warp-level matrix instructions, and the asynchronous copies that feed them.
#pragma once

#include "tsm/cuda/basic.h"

namespace tsm {

// Starts filling `Size` bytes, aligned to that: `bytes` of them from `from`, and the rest with zeros.
template <int Size>
TSM_FUNCTION void copy_async(Shared<Untyped> to, Global<Untyped> from, int bytes) {
  if constexpr (Size == 16) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to.address), "l"(from.address),
                 "r"(bytes)
                 : "memory");
  } else {
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;" ::"r"(to.address), "l"(from.address),
                 "r"(bytes), "n"(Size)
                 : "memory");
  }
}

TSM_FUNCTION void copy_commit() { asm volatile("cp.async.commit_group;" ::: "memory"); }

// Returns when all but this thread's last `Pending` commits have arrived. Other threads need a barrier too.
template <int Pending>
TSM_FUNCTION void copy_wait() {
  asm volatile("cp.async.wait_group %0;" ::"n"(Pending) : "memory");
}

// sums += a * b^T, 16 x 8 x 8, by the whole warp. With g = lane / 4 and t = lane % 4, a[q] is at row
// g + 8 (q % 2), k = t + 4 (q / 2); b[q] at column g, k = t + 4q; sums[q] at row g + 8 (q / 2), column 2t + q
// % 2.
TSM_FUNCTION void mma_f64(Pack<f64, 4>& sums, const Pack<f64, 4>& a, const Pack<f64, 2>& b) {
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
}

}  // namespace tsm
