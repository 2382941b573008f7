// A warp's sums in a dmma kernel, and the instructions that add to them. All types are multiplied in f64.
#pragma once

#include "tsm/arch/mma_f64.h"
#include "tsm/arch/mma_layouts.h"
#include "tsm/operands/wide_reader.h"

namespace tsm {

// `Block` says how a warpgroup's warps share its part of the tile.
template <class Block, class Left, class Right>
class WideAccumulators {
 public:
  using Sum = typename Left::Element;
  using Layout = NvidiaLayout<f64, false>;
  static constexpr int row_run = sizeof(Sum) == 16 ? 1 : 2;  // of a lane's rows are neighbours
  using LeftReader = WideReader<Left, row_run>;
  using RightReader = WideReader<Right, 1>;

  static constexpr int rows = Block::Tile::size(Axis::m);  // of the warpgroup
  static constexpr bool is_swapped = false;

  // As in WarpAccumulators.
  static constexpr int down = Block::warp_rows / 16;
  static constexpr int across = Block::warp_columns / 8;
  static TSM_FUNCTION int row(int i, int own_row) {
    return 16 * i + LeftReader::row_of(own_row % 8) + own_row / 8 * (row_run == 2 ? 1 : 8);
  }
  static TSM_FUNCTION int column(int j, int own_column) { return 8 * j + RightReader::row_of(own_column); }

  TSM_FUNCTION Sum get(int i, int j, int q) const {
    if constexpr (is_complex<Sum>) {
      const Pack<f64, 4>& sums = sums_[i][j][q / 2];
      return convert<Sum>(c64{sums[q % 2], sums[2 + q % 2]});
    } else {
      return static_cast<Sum>(sums_[i][j][0][q]);
    }
  }

  // What is done to the operands' bits on their way.
  struct Masks {
    // ptxas repeats a plain copy of a register for each instruction that reads it, but not an XOR with this.
    u64 zero;
    u64 left_sign;  // of the imaginary part
    u64 right_sign;
  };

  // One step. `left(row)` and `right(row)` are the lane's values, from so many rows into the warp's part.
  template <class FromLeft, class FromRight>
  TSM_FUNCTION void multiply(const FromLeft& left, const FromRight& right, const Masks& masks) {
    Pack<Sum, 2> b[across];
    TSM_UNROLL
    for (int j = 0; j < across; ++j) b[j] = right(8 * j);
    if constexpr (is_complex<Sum>) {
      TSM_UNROLL
      for (int pass = 0; pass < 4 * down; ++pass) {
        const int k = pass / (2 * down);
        const int i = pass / 2 % down;
        const int r = pass % 2;
        const c64 a = convert<c64>(row_run == 2 ? left(16 * i)[2 * k + r] : left(16 * i + 8 * r)[k]);
        add_complex(sums_[i], r, a, b, k, masks);
      }
    } else {
      TSM_UNROLL
      for (int i = 0; i < down; ++i) add_real(sums_[i], left(16 * i), b, masks);
    }
  }

 private:
  static constexpr int parts = is_complex<Sum> ? 2 : 1;
  using Band = Pack<f64, 4>[across][parts];

  static TSM_FUNCTION f64 masked(f64 value, u64 mask) { return same_bits<f64>(same_bits<u64>(value) ^ mask); }

  static TSM_FUNCTION void add_real(Band& sums, const Pack<Sum, 4>& values, const Pack<Sum, 2> (&b)[across],
                                    const Masks& masks) {
    constexpr bool is_copied = Left::k_major && is_same<Sum, f64>;  // loads leave it in another order
    Pack<f64, 4> a;
    TSM_UNROLL
    for (int i = 0; i < 4; ++i) a[i] = is_copied ? masked(values[i], masks.zero) : values[i];
    TSM_UNROLL
    for (int j = 0; j < across; ++j) multiply_f64(sums[j][0], a, {{b[j][0], b[j][1]}});
  }

  // The instruction's two k are the parts of B's value, and its two rows those of the sum.
  static TSM_FUNCTION void add_complex(Band& sums, int r, c64 value, const Pack<Sum, 2> (&b)[across], int k,
                                       const Masks& masks) {
    const u64 zero = is_same<Sum, c64> ? masks.zero : 0;
    const f64 re = masked(value.re, zero);
    const f64 im = masked(value.im, masks.left_sign ^ zero);
    const Pack<f64, 4> a{{re, im, masked(im, masks.right_sign ^ masks.zero ^ u64{1} << 63),
                          masked(value.re, masks.right_sign ^ masks.zero)}};
    TSM_UNROLL
    for (int j = 0; j < across; ++j) multiply_f64(sums[j][r], a, {{b[j][k].re, b[j][k].im}});
  }

  Band sums_[down] = {};
};

}  // namespace tsm
