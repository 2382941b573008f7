// A triangle's steps on right-hand sides that stay in registers. Neighbouring lanes hold the rows of a few of
// them in turns, and pass one row around in each step. So warps never wait for each other.
//
// No product is taken with an element beyond the triangle, not even with a 0 in its place: that would carry
// an infinity to rows that do not depend on it.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/operands/staged_triangle.h"

namespace tsm {

// A thread has one row of each group of `lanes`, and of that `sides` values.
template <int Lanes, int Sides>
struct LaneLayout {
  static constexpr int lanes = Lanes;
  static constexpr int sides = Sides;
  static constexpr int side_step = 1;
  static constexpr int slab_rows = Lanes;
  static constexpr int padding = 1;          // of a staged column, against bank conflicts
  static constexpr bool skips_slabs = true;  // those that a short block lacks

  static TSM_FUNCTION int first_side() { return thread_index() / Lanes * Sides; }
  static TSM_FUNCTION int place_of(int row) { return row; }  // in a staged column
};

template <class T>
TSM_FUNCTION T value_of_lane(T value, int lane) {
  if constexpr (is_complex<T>) {
    return {shuffle(value.re, lane), shuffle(value.im, lane)};
  } else {
    return shuffle(value, lane);
  }
}

template <class T>
TSM_FUNCTION void add_product(T& sum, T a, T x) {
  if constexpr (is_complex<T>) {
    sum = {sum.re + a.re * x.re - a.im * x.im, sum.im + a.re * x.im + a.im * x.re};
  } else {
    sum += a * x;
  }
}

template <class T, class Staged>
class HeldSides {
  static constexpr int lanes = Staged::Layout::lanes;
  static constexpr int sides = Staged::Layout::sides;

 public:
  TSM_FUNCTION T get(int group, int side) const { return slabs_[group][side]; }
  TSM_FUNCTION void set(int group, int side, T value) { slabs_[group][side] = value; }

  // Forward substitution with one slab, after those before it.
  template <int Slab>
  TSM_FUNCTION void solve() {
    const Pivot<T> pivot = load(Staged::pivots()[Slab * lanes + own_row()]);
    const auto solved = [&] {
      Pack<T, sides> x;
      TSM_UNROLL
      for (int side = 0; side < sides; ++side) x[side] = slabs_[Slab][side] * pivot.scale * pivot.value;
      return x;
    };
    TSM_UNROLL_BY(lanes / 8)
    for (int k = 0; k < lanes; ++k) spread<Slab, -1>(solved(), k);
    slabs_[Slab] = solved();
  }

  // The product with one slab, after those behind it, whose rows it adds to.
  template <int Slab>
  TSM_FUNCTION void multiply() {
    const Pack<T, sides> given = slabs_[Slab];
    const T diagonal = load(Staged::pivots()[Slab * lanes + own_row()]).value;
    TSM_UNROLL
    for (int side = 0; side < sides; ++side) slabs_[Slab][side] = times(diagonal, given[side]);
    TSM_NO_UNROLL
    for (int k = 0; k < lanes; ++k) spread<Slab, 1>(given, k);
  }

 private:
  static TSM_FUNCTION int own_row() { return thread_index() % lanes; }

  // Adds the slab's column k, times what lane k has in `own`, to the rows below k.
  template <int Slab, int Sign>
  TSM_FUNCTION void spread(const Pack<T, sides>& own, int k) {
    const Shared<T> column = Staged::template column<Slab>(k)[own_row()];
    Pack<T, sides> x;
    TSM_UNROLL
    for (int side = 0; side < sides; ++side) x[side] = value_of_lane(own[side], lane_index() - own_row() + k);
    TSM_UNROLL
    for (int slab = Slab; slab < Staged::slabs; ++slab) {
      const T a = load(column[(slab - Slab) * lanes]) * RealOf<T>{Sign};
      TSM_UNROLL
      for (int side = 0; side < sides; ++side) {
        if (slab > Slab || own_row() > k) add_product(slabs_[slab][side], a, x[side]);
      }
    }
  }

  Pack<T, sides> slabs_[Staged::slabs] = {};
};

}  // namespace tsm
