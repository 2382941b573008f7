// Multiplies a left operand whose codes threads decode into registers. One chunk of all the bands is decoded
// while the one before is multiplied. A chunk has two steps, of which `Together` are committed at once: one
// leaves fewer registers in flight.
#pragma once

#include "tsm/mainloops/warpgroup_accumulators.h"
#include "tsm/operands/quantised_decoder.h"

namespace tsm {

template <class Instruction, class Tile, class Left, class Right, int Bands, int Together = 2>
struct DequantisingWgmmaLoop {
  using Accumulators = WarpgroupAccumulators<f32, Bands, Instruction::columns, Left::axis>;
  using Decoder = CodeDecoder<Left>;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    // Warpgroups that take turns at the stages would hold two each, and cover each other's waits anyway.
    constexpr bool runs_on = Consumer::splits == 1;
    const typename Decoder::Place place(consumer.row_part() * Accumulators::rows + Accumulators::warp_row());
    Pack<u32, 4> fragments[2][2][Bands];  // by the chunk's parity, and by step
    Ring own = ring;
    own.skip_few(consumer.first_k_block());
    ring.skip(work.k_blocks());
    acc.clear();

    TSM_NO_UNROLL
    for (int done = consumer.first_k_block(); done < work.k_blocks();
         done += Consumer::splits, own.template advance<Consumer::splits>()) {
      const WgmmaDescriptor right = Right::describe(own.right().values);
      Decoder decoders[Bands];
      own.wait_until_full();
      TSM_UNROLL
      for (int band = 0; band < Bands; ++band) decoders[band].load_from(own.left(), place, band);

      TSM_UNROLL
      for (int chunk = 0; chunk < Tile::depth / Decoder::chunk_k; ++chunk) {
        auto& steps = fragments[chunk % 2];
        TSM_UNROLL
        for (int band = 0; band < Bands; ++band) decoders[band].decode(chunk, steps[0][band], steps[1][band]);
        TSM_UNROLL
        for (int step = 0; step < 2; step += Together) {
          multiply(acc, steps + step, right, chunk * Decoder::chunk_k + step * Instruction::k);
          wgmma_wait<1>();
          if (runs_on && chunk == 0 && step == 0 && done != 0) own.release_previous();
        }
      }
      own.join_lanes();
      meanwhile(work.first_k_block + done);  // a branch any earlier would keep the chunks from overlapping
      if constexpr (!runs_on) {
        wgmma_wait<0>();
        own.release_current();
      }
    }
    consumer.end();
    wgmma_wait<0>();
    if (runs_on && !work.is_empty()) own.release_previous();
    acc.pin_all();
    TSM_UNROLL
    for (int i = 0; Decoder::sum_factor != 1 && i < Accumulators::own_sums; ++i)
      acc[i] *= Decoder::sum_factor;
  }

 private:
  static TSM_FUNCTION void multiply(Accumulators& acc, Pack<u32, 4> (*steps)[Bands], WgmmaDescriptor right,
                                    int k) {
    TSM_UNROLL
    for (int i = 0; i < Together * Bands; ++i) pin(steps[i / Bands][i % Bands]);
    wgmma_fence();
    TSM_UNROLL
    for (int i = 0; i < Together * Bands; ++i) {
      Instruction::multiply(acc.bands[i % Bands], steps[i / Bands][i % Bands],
                            right + Right::offset(0, k + i / Bands * Instruction::k));
    }
    wgmma_commit();
  }
};

}  // namespace tsm
