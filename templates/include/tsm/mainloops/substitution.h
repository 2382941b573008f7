// A triangle's steps on right-hand sides that stay in registers. `Lanes` neighbouring lanes hold the rows of
// `Sides` of them in turns, and pass one row around in each step. So warps never wait for each other.
//
// No product is taken with an element beyond the triangle, not even with a 0 in its place: that would carry
// an infinity to rows that do not depend on it.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/operands/staged_triangle.h"

namespace tsm {

template <class T, class Staged, int Lanes, int Sides>
struct HeldSides {
  Pack<T, Sides> slabs[Staged::slabs];

  static TSM_FUNCTION int own_row() { return thread_index() % Lanes; }  // in each slab

  // Forward substitution with one slab, after those before it.
  template <int Slab>
  TSM_FUNCTION void solve() {
    const Pivot<T> pivot = load(Staged::pivots()[Slab * Lanes + own_row()]);
    const auto solved = [&] {
      Pack<T, Sides> x;
      TSM_UNROLL
      for (int side = 0; side < Sides; ++side) x[side] = slabs[Slab][side] * pivot.scale * pivot.value;
      return x;
    };
    TSM_UNROLL_BY(2)
    for (int k = 0; k < Lanes; ++k) spread<Slab, -1>(solved(), k);
    slabs[Slab] = solved();
  }

  // The product with one slab, after those behind it, whose rows it adds to.
  template <int Slab>
  TSM_FUNCTION void multiply() {
    const Pack<T, Sides> given = slabs[Slab];
    const T diagonal = load(Staged::pivots()[Slab * Lanes + own_row()]).value;
    TSM_UNROLL
    for (int side = 0; side < Sides; ++side) slabs[Slab][side] = times(diagonal, given[side]);
    TSM_UNROLL_BY(2)
    for (int k = 0; k < Lanes; ++k) spread<Slab, 1>(given, k);
  }

 private:
  // Adds the slab's column k, times what lane k has in `own`, to the rows below k.
  template <int Slab, int Sign>
  TSM_FUNCTION void spread(const Pack<T, Sides>& own, int k) {
    const Shared<T> column = Staged::template column<Slab>(k)[own_row()];
    Pack<T, Sides> x;
    TSM_UNROLL
    for (int side = 0; side < Sides; ++side) x[side] = of_lane(own[side], lane_index() - own_row() + k);
    TSM_UNROLL
    for (int slab = Slab; slab < Staged::slabs; ++slab) {
      const T a = load(column[(slab - Slab) * Lanes]) * RealOf<T>{Sign};
      TSM_UNROLL
      for (int side = 0; side < Sides; ++side) {
        if (slab > Slab || own_row() > k) add_product(slabs[slab][side], a, x[side]);
      }
    }
  }

  static TSM_FUNCTION T of_lane(T value, int lane) {
    if constexpr (is_complex<T>) {
      return {shuffle(value.re, lane), shuffle(value.im, lane)};
    } else {
      return shuffle(value, lane);
    }
  }

  static TSM_FUNCTION void add_product(T& sum, T a, T x) {
    if constexpr (is_complex<T>) {
      sum = {sum.re + a.re * x.re - a.im * x.im, sum.im + a.re * x.im + a.im * x.re};
    } else {
      sum += a * x;
    }
  }
};

}  // namespace tsm
