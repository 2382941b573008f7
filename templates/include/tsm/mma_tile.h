// A warp's sums on the f64 tensor cores. f32 values are widened as they leave shared memory: on Hopper these
// units match the peak of the f32 ones, with far fewer instructions to issue. A complex product is four real
// ones.
#pragma once

#include "tsm/epilogue.h"

namespace tsm {

template <class T, int Rows, int Columns>
class WarpTile {
 public:
  static constexpr int step_k = 8;

  // One step of K. `left(row, k)` and `right(column, k)` give the operands' elements.
  template <class Left, class Right>
  TSM_FUNCTION void multiply(Left left, Right right) {
    Fragment<2> b[across];
    TSM_UNROLL
    for (int j = 0; j < across; ++j) {
      TSM_UNROLL
      for (int q = 0; q < 2; ++q) b[j].set(q, right(8 * j + group(), member() + 4 * q));
    }
    TSM_UNROLL
    for (int i = 0; i < down; ++i) {
      Fragment<4> a;
      TSM_UNROLL
      for (int q = 0; q < 4; ++q) a.set(q, left(16 * i + group() + q % 2 * 8, member() + q / 2 * 4));
      TSM_UNROLL
      for (int j = 0; j < across; ++j) add_product(sums_[i][j], a, b[j]);
    }
  }

  // Hands on the tile whose corner is (m, n), 8 columns at a time, through 8 lines of the warp's own.
  template <int Pitch>
  TSM_FUNCTION void deliver(Shared<T> staged, const Product& product, const Work& work, i64 m, i64 n) const {
    constexpr int runs_per_line = Rows / run_length;
    Finisher<T> finisher(product.epilogue);
    TSM_NO_UNROLL
    for (int piece = 0; piece < across; ++piece) {
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int known = 0; known < across; ++known) {
        if (known == piece) stage<Pitch>(staged, known);
      }
      sync_warp();
      TSM_NO_UNROLL
      for (int run = lane_index(); run < 8 * runs_per_line; run += 32) {
        const int line = run / runs_per_line;
        const int offset = run % runs_per_line * run_length;
        deliver_run(finisher, product, work, m + offset, n + 8 * piece + line,
                    load(staged[line * Pitch + offset].template as<Run<T>>()));
      }
      sync_warp();
    }
    finisher.close();
  }

 private:
  static constexpr int down = Rows / 16;
  static constexpr int across = Columns / 8;

  // A lane's share of one instruction's operand or sums.
  template <int Count>
  struct Fragment {
    Pack<f64, Count> parts[is_complex<T> ? 2 : 1];

    TSM_FUNCTION void set(int index, T value) {
      parts[0][index] = real_part(value);
      if constexpr (is_complex<T>) parts[1][index] = value.im;
    }
    TSM_FUNCTION T get(int index) const {
      return convert<T>(c64{parts[0][index], parts[is_complex<T> ? 1 : 0][index]});
    }
  };

  static TSM_FUNCTION int group() { return lane_index() / 4; }
  static TSM_FUNCTION int member() { return lane_index() % 4; }

  static TSM_FUNCTION void add_product(Fragment<4>& sums, const Fragment<4>& a, const Fragment<2>& b) {
    mma_f64(sums.parts[0], a.parts[0], b.parts[0]);
    if constexpr (is_complex<T>) {
      mma_f64(sums.parts[1], a.parts[0], b.parts[1]);
      mma_f64(sums.parts[0], a.parts[1], {{-b.parts[1][0], -b.parts[1][1]}});
      mma_f64(sums.parts[1], a.parts[1], b.parts[0]);
    }
  }

  template <int Pitch>
  TSM_FUNCTION void stage(Shared<T> staged, int piece) const {
    TSM_UNROLL
    for (int i = 0; i < down; ++i) {
      TSM_UNROLL
      for (int q = 0; q < 4; ++q) {
        store(staged[(2 * member() + q % 2) * Pitch + 16 * i + group() + q / 2 * 8], sums_[i][piece].get(q));
      }
    }
  }

  Fragment<4> sums_[down][across] = {};
};

}  // namespace tsm
