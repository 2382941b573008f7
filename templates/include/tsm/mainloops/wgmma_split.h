// Multiplies f32 as six products of its bf16 terms. The other three are below 2^-24 of the whole.
//
// Tensor cores truncate their sums. So the small products go first, and each k-block's sum is added to the
// total with ordinary rounding. A warp whose k-block has extreme values multiplies it again, in f64.
#pragma once

#include "tsm/arch/mma_f64.h"
#include "tsm/mainloops/warpgroup_accumulators.h"
#include "tsm/operands/dense_split.h"

namespace tsm {

template <class Instruction, class Tile, class Left, class Right, int Bands>
class SplitWgmmaLoop {
  static_assert(Bands == 1);

 public:
  using Accumulators = WarpgroupAccumulators<f32, 1, Right::rows, Left::axis>;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    Band recent;
    acc.clear();
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      const OperandStage left = Left::from_row(ring.left(), consumer.row_part() * band_rows);
      ring.wait_until_full();
      multiply_terms(left, ring.right(), recent);
      meanwhile(k_block);
      wgmma_wait<0>();
      pin(recent);
      if (meets_extremes(recent)) {
        add_in_f64(left, ring.right(), acc);
        ring.release_current();
      } else {
        ring.release_current();
        TSM_UNROLL
        for (int i = 0; i < Accumulators::own_sums; ++i) acc[i] += recent[i];
      }
    }
    consumer.end();
  }

 private:
  using Band = typename Accumulators::Band;

  static TSM_FUNCTION void multiply_terms(const OperandStage& left, const OperandStage& right, Band& sums) {
    const auto add = [&](Term of_left, Term of_right, bool is_first = false) {
      TSM_UNROLL
      for (int k = 0; k < Tile::depth; k += Instruction::k) {
        Instruction::template multiply<0>(sums, Left::describe(left, of_left, k),
                                          Right::describe(right, of_right, k), 0, !is_first || k != 0);
      }
    };
    wgmma_fence();
    add(Term::low, Term::high, true);
    add(Term::high, Term::low);
    add(Term::middle, Term::middle);
    add(Term::middle, Term::high);
    add(Term::high, Term::middle);
    add(Term::high, Term::high);
    wgmma_commit();
  }

  // NaN fills a whole row or column, so one sum of each tells.
  static TSM_FUNCTION bool meets_extremes(const Band& sums) {
    f32 probes[2] = {sums[QuadLayout::index(1, 0)], 0};
    TSM_UNROLL
    for (int c = 0; c < Accumulators::own_columns; ++c) probes[c % 2] += sums[QuadLayout::index(0, c)];
    return warp_votes((same_bits<u32>(probes[0] + probes[1]) & 0x7FFFFFFFU) >= 0x7F800000U) != 0;
  }

  // Any order of K will do, so a lane takes neighbours.
  static TSM_FUNCTION void add_in_f64(const OperandStage& left, const OperandStage& right,
                                      Accumulators& acc) {
    constexpr int steps = Tile::depth / 8;
    const int k = lane_index() % 4 * 2;
    Pack<f64, 4> a[steps];
    TSM_UNROLL
    for (int step = 0; step < steps; ++step) {
      const Pack<f64, 2> upper = Left::pair(left, Accumulators::first_row(), 8 * step + k);
      const Pack<f64, 2> lower = Left::pair(left, Accumulators::first_row() + 8, 8 * step + k);
      a[step] = {{upper[0], lower[0], upper[1], lower[1]}};
    }
    TSM_NO_UNROLL
    for (int column = 0; column < Right::rows; column += 8) {
      Pack<f64, 4> sums{};
      TSM_UNROLL
      for (int step = 0; step < steps; ++step)
        multiply_f64(sums, a[step], Right::pair(right, column + lane_index() / 4, 8 * step + k));
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int i = 0; i < Accumulators::own_sums; ++i) {
        if (i / 4 * 8 == column) acc[i] += static_cast<f32>(sums[i % 4]);
      }
    }
  }
};

}  // namespace tsm
