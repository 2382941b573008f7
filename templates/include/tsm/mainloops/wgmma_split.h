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
  static TSM_FUNCTION void run(Ring& ring, Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    const u32 place = Left::place_of(consumer.row_part() * band_rows + Accumulators::first_row());
    Band recent;
    acc.clear();
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      ring.wait_until_full();
      const Pack<u32, 16> values = Left::own_values(ring.left().values, place);
      Fragments left;
      split(values, left);
      consumer.in_turn([&] { multiply_terms(left, ring.right(), recent); });
      const bool is_moderate = are_moderate(values);
      meanwhile(k_block);
      wgmma_wait<0>();
      pin(recent);
      if (warp_votes(!is_moderate || has_nan_column(recent)) != 0) {
        add_in_f64(values, ring.right(), acc);
        ring.finish_loads();
        ring.release_current();
      } else {
        ring.join_lanes();
        ring.release_current();
        TSM_UNROLL
        for (int i = 0; i < Accumulators::own_sums; ++i) acc[i] += recent[i];
      }
    }
    consumer.end();
  }

 private:
  static constexpr int steps = Tile::depth / Instruction::k;
  using Band = typename Accumulators::Band;
  using Fragments = Pack<u32, 4>[term_count][steps];

  static TSM_FUNCTION void split(const Pack<u32, 16>& values, Fragments& fragments) {
    TSM_UNROLL
    for (int i = 0; i < 4 * steps; ++i) {
      const PairTerms terms = PairTerms::of(values[2 * i], values[2 * i + 1]);
      TSM_UNROLL
      for (int term = 0; term < term_count; ++term) fragments[term][i / 4][i % 4] = terms.words[term];
    }
    TSM_UNROLL
    for (int i = 0; i < term_count * steps; ++i) pin(fragments[i / steps][i % steps]);
  }

  static TSM_FUNCTION void multiply_terms(const Fragments& left, const OperandStage& right, Band& sums) {
    const auto add = [&](Term of_left, Term of_right, bool is_first = false) {
      TSM_UNROLL
      for (int step = 0; step < steps; ++step) {
        Instruction::multiply(sums, left[of_left][step],
                              Right::describe(right, of_right, step * Instruction::k),
                              !is_first || step != 0);
      }
    };
    wgmma_fence();
    add(low_term, high_term, true);
    add(high_term, low_term);
    add(middle_term, middle_term);
    add(middle_term, high_term);
    add(high_term, middle_term);
    add(high_term, high_term);
    wgmma_commit();
  }

  static TSM_FUNCTION bool has_nan_column(const Band& sums) {
    f32 probes[4] = {};
    TSM_UNROLL
    for (int c = 0; c < Accumulators::own_columns; ++c)
      probes[c % 4] = sums[QuadLayout::index(0, c)] + (c < 4 ? -0.0F : probes[c % 4]);
    return (same_bits<u32>(probes[0] + probes[1] + (probes[2] + probes[3])) & 0x7FFFFFFFU) > 0x7F800000U;
  }

  static TSM_FUNCTION void add_in_f64(const Pack<u32, 16>& values, const OperandStage& right,
                                      Accumulators& acc) {
    Pack<f64, 4> a[4];
    TSM_UNROLL
    for (int i = 0; i < 16; ++i) a[i / 4][i % 2 * 2 + i / 2 % 2] = same_bits<f32>(values[i]);
    TSM_NO_UNROLL
    for (int column = 0; column < Right::rows; column += 8) {
      Pack<f64, 4> sums{};
      TSM_UNROLL
      for (int step = 0; step < 4; ++step) {
        multiply_f64(sums, a[step],
                     Right::pair(right, column + lane_index() / 4, 8 * step + lane_index() % 4 * 2));
      }
      // Registers can only be indexed by constants.
      TSM_UNROLL
      for (int i = 0; i < Accumulators::own_sums; ++i) {
        if (i / 4 * 8 == column) acc[i] += static_cast<f32>(sums[i % 4]);
      }
    }
  }
};

}  // namespace tsm
