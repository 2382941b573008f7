// Multiplies a left operand that lanes load into registers. Half a k-block is loaded while the half before is
// multiplied.
#pragma once

#include "tsm/mainloops/warpgroup_accumulators.h"

namespace tsm {

template <class Instruction, class Tile, class Left, class Right, int Bands>
struct LaneLoadedWgmmaLoop {
  using Accumulators = WarpgroupAccumulators<f32, Bands, Right::rows, Left::axis>;
  static constexpr int half_steps = Tile::depth / Instruction::k / 2;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    const u32 place = Left::place_of(consumer.row_part() * Accumulators::rows + Accumulators::first_row());
    Pack<u32, 4> fragments[2][half_steps * Bands];
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      const bool continued = k_block != work.first_k_block;
      const WgmmaDescriptor right = Right::describe(ring.right().values);
      ring.wait_until_full();
      TSM_UNROLL
      for (int half = 0; half < 2; ++half) {
        const auto step = [&](int i) { return half * half_steps + i / Bands; };
        TSM_UNROLL
        for (int i = 0; i < half_steps * Bands; ++i)
          fragments[half][i] = Left::fragment(ring.left().values, place, i % Bands, step(i));
        for (Pack<u32, 4>& fragment : fragments[half]) pin(fragment);
        wgmma_fence();
        TSM_UNROLL
        for (int i = 0; i < half_steps * Bands; ++i) {
          Instruction::multiply(acc.bands[i % Bands], fragments[half][i],
                                right + Right::offset(0, step(i) * Instruction::k),
                                step(i) != 0 || continued);
        }
        wgmma_commit();
        if (half == 1) {
          ring.join_lanes();
          meanwhile(k_block);
        }
        wgmma_wait<1>();
        if (half == 0 && continued) ring.release_previous();
      }
    }
    consumer.end();
    wgmma_wait<0>();
    ring.release_previous();
    acc.pin_all();
  }
};

}  // namespace tsm
