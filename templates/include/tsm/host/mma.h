// Host twins of tsm/cuda/mma.h.
#pragma once

#include "tsm/host/basic.h"

namespace tsm {

template <int Size>
void copy_async(Shared<Untyped> to, Global<Untyped> from, int bytes) {
  static_assert(Size == 4 || Size == 8 || Size == 16);
  host::machine->copy_async(to.address, from.address, Size, bytes);
}

inline void copy_commit() { host::machine->copy_commit(); }

template <int Pending>
void copy_wait() {
  host::machine->copy_wait(Pending);
}

inline void mma_f64(Pack<f64, 4>& sums, const Pack<f64, 4>& a, const Pack<f64, 2>& b) {
  struct Lane {
    f64* sums;
    const f64* a;
    const f64* b;
  } own{sums.items, a.items, b.items};
  host::machine->gather_warp("mma in warp", &own, [](void* const* lanes, int count) {
    if (count != 32) host::machine->fault("mma needs a whole warp of 32");
    const auto lane = [&](int index) { return static_cast<const Lane*>(lanes[index]); };
    f64 right[8][8];
    for (int k = 0; k < 8; ++k) {
      for (int column = 0; column < 8; ++column) right[k][column] = lane(4 * column + k % 4)->b[k / 4];
    }
    for (int row = 0; row < 16; ++row) {
      f64 left[8];
      for (int k = 0; k < 8; ++k) left[k] = lane(row % 8 * 4 + k % 4)->a[k / 4 * 2 + row / 8];
      for (int column = 0; column < 8; ++column) {
        f64& sum = lane(row % 8 * 4 + column / 2)->sums[row / 8 * 2 + column % 2];
        for (int k = 0; k < 8; ++k) sum += left[k] * right[k][column];
      }
    }
  });
}

}  // namespace tsm
