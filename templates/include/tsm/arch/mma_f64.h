// NVIDIA's warp-level f64 instruction, with its host twin. NvidiaLayout<f64> says what each lane holds.
#pragma once

#include "tsm/arch/hardware.h"

namespace tsm {

// sums += a * b^T, for 16 x 8 sums over 8 k.
TSM_FUNCTION void multiply_f64(Pack<f64, 4>& sums, const Pack<f64, 4>& a, const Pack<f64, 2>& b) {
#ifndef __CUDACC__
  static constexpr host::MatrixShape shape{host::MatrixUnit::nvidia, sizeof(f64), 8, false, 16};
  host::multiply<shape, f64, f64>(sums, same_bits<Pack<u32, 8>>(a), same_bits<Pack<u32, 4>>(b), 0);
#elif __CUDA_ARCH__ >= 900
  asm volatile(
      "mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, "
      "{%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#else
  TSM_UNROLL
  for (int quarter = 0; quarter < 4; ++quarter) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(sums[quarter % 2 * 2]), "+d"(sums[quarter % 2 * 2 + 1])
                 : "d"(a[quarter]), "d"(b[quarter / 2]));
  }
#endif
}

// The same over 16 k, on Hopper. The sums pass through the registers half as often, which draws less power.
TSM_FUNCTION void multiply_f64(Pack<f64, 4>& sums, const Pack<f64, 8>& a, const Pack<f64, 4>& b) {
#ifndef __CUDACC__
  multiply_f64(sums, Pack<f64, 4>{{a[0], a[1], a[2], a[3]}}, Pack<f64, 2>{{b[0], b[1]}});
  multiply_f64(sums, Pack<f64, 4>{{a[4], a[5], a[6], a[7]}}, Pack<f64, 2>{{b[2], b[3]}});
#else
  asm volatile(
      "mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, "
      "{%4, %5, %6, %7, %8, %9, %10, %11}, {%12, %13, %14, %15}, {%0, %1, %2, %3};"
      : "+d"(sums[0]), "+d"(sums[1]), "+d"(sums[2]), "+d"(sums[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(a[4]), "d"(a[5]), "d"(a[6]), "d"(a[7]), "d"(b[0]),
        "d"(b[1]), "d"(b[2]), "d"(b[3]));
#endif
}

}  // namespace tsm
