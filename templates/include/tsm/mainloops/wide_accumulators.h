// A warp's sums in a dmma kernel, and the instructions that add to them. All types are multiplied in f64, and
// a complex product is four real ones.
#pragma once

#include "tsm/arch/mma_f64.h"
#include "tsm/arch/mma_layouts.h"
#include "tsm/operands/wide_reader.h"

namespace tsm {

// `Block` says how a warpgroup's warps share its part of the tile.
template <class Block, class Left, class Right, int StepK>
class WideAccumulators {
 public:
  using Sum = typename Left::Element;
  using Layout = NvidiaLayout<f64, false>;
  static constexpr int row_run = sizeof(Sum) == 16 ? 1 : 2;  // of a lane's rows are neighbours
  static constexpr int k_apart = is_same<Sum, f64> && Left::k_major ? 4 : 1;
  using LeftReader = WideReader<Left, row_run, k_apart>;
  using RightReader = WideReader<Right, 1, k_apart>;

  static constexpr int rows = Block::Tile::size(Axis::m);  // of the warpgroup
  static constexpr bool is_swapped = false;
  static constexpr int step_k = StepK;

  // As in WarpAccumulators.
  static constexpr int down = Block::warp_rows / 16;
  static constexpr int across = Block::warp_columns / 8;
  static TSM_FUNCTION int row(int i, int own_row) {
    return 16 * i + LeftReader::row_of(own_row % 8) + own_row / 8 * (row_run == 2 ? 1 : 8);
  }
  static TSM_FUNCTION int column(int j, int own_column) { return 8 * j + RightReader::row_of(own_column); }

  TSM_FUNCTION Sum get(int i, int j, int q) const {
    if constexpr (is_complex<Sum>) {
      return convert<Sum>(c64{sums_[i][j][0][q], sums_[i][j][1][q]});
    } else {
      return static_cast<Sum>(sums_[i][j][0][q]);
    }
  }

  // One step. `left(row, k)` and `right(row, k)` are the lane's values for 8 k, from so far into the warp's
  // part.
  //
  // A lane that gets its parts the other way round multiplies -ia by ib.
  template <class FromLeft, class FromRight>
  TSM_FUNCTION void multiply(const FromLeft& left, const FromRight& right, bool conjugates_right) {
    const bool is_turned = LeftReader::swaps_parts();
    Pack<f64, step_k / 4> b[across][parts];
    TSM_UNROLL
    for (int j = 0; j < across; ++j) {
      const auto values = along_k<2>([&](int k) { return right(8 * j, k); });
      b[j][0] =
          each(values, [&](Sum value) { return flipped(real_part(value), is_turned && !conjugates_right); });
      if constexpr (parts == 2)
        b[j][1] = each(values, [&](Sum value) { return flipped(value.im, !is_turned && conjugates_right); });
    }
    TSM_UNROLL
    for (int i = 0; i < down; ++i) {
      const auto add = [&](int part, const Pack<f64, step_k / 2>& a, int part_of_b) {
        TSM_UNROLL
        for (int j = 0; j < across; ++j) multiply_f64(sums_[i][j][part], a, b[j][part_of_b]);
      };
      const auto values = along_k<4>([&](int k) { return sixteen_rows(left, 16 * i, k); });
      const auto re = each(values, [](Sum value) { return real_part(value); });
      add(0, re, 0);
      if constexpr (parts == 2) {
        add(1, re, 1);
        const auto im = each(values, [&](Sum value) { return flipped(value.im, is_turned); });
        add(0, each(im, [](f64 value) { return -value; }), 1);
        add(1, im, 0);
      }
    }
  }

  TSM_FUNCTION void conjugate() {
    TSM_UNROLL
    for (int i = 0; i < down * across; ++i) {
      Pack<f64, 4>& im = sums_[i / across][i % across][parts - 1];
      im = each(im, [](f64 value) { return 0 - value; });
    }
  }

 private:
  static constexpr int parts = is_complex<Sum> ? 2 : 1;

  template <int Count, class From>
  static TSM_FUNCTION Pack<Sum, Count * step_k / 8> along_k(const From& from) {
    Pack<Sum, Count * step_k / 8> all;
    TSM_UNROLL
    for (int k = 0; k < step_k; k += 8) {
      const Pack<Sum, Count> some = from(k);
      TSM_UNROLL
      for (int i = 0; i < Count; ++i) all[k / 8 * Count + i] = some[i];
    }
    return all;
  }

  template <class FromLeft>
  static TSM_FUNCTION Pack<Sum, 4> sixteen_rows(const FromLeft& left, int row, int k) {
    if constexpr (row_run == 2) {
      return left(row, k);
    } else {
      const Pack<Sum, 2> upper = left(row, k);
      const Pack<Sum, 2> lower = left(row + 8, k);
      return {{upper[0], lower[0], upper[1], lower[1]}};
    }
  }

  template <class T, int Count, class Function>
  static TSM_FUNCTION Pack<f64, Count> each(const Pack<T, Count>& values, Function function) {
    Pack<f64, Count> found;
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) found[i] = function(values[i]);
    return found;
  }

  // By the sign's bit, which leaves the f64 units to the products.
  template <class Real>
  static TSM_FUNCTION Real flipped(Real value, bool flips) {
    using Bits = BitsOf<Real>;
    return same_bits<Real>(same_bits<Bits>(value) ^ Bits{flips} << (8 * sizeof(Real) - 1));
  }

  Pack<f64, 4> sums_[down][across][parts] = {};
};

}  // namespace tsm
