// Multiplies both operands from shared memory, straight into the accumulators.
//
// Every main loop of a warp-specialised kernel has this run(). It calls `meanwhile(k_block)` where products
// are in flight and the warpgroup is idle.
#pragma once

#include "tsm/mainloops/wgmma_stage.h"

namespace tsm {

template <class Instruction, class Tile, class Left, class Right, int Bands>
struct WgmmaLoop {
  using Stage = WgmmaStage<Instruction, Tile, Left, Right, Bands>;
  using Accumulators = typename Stage::Accumulators;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    if (Tile::cluster_k > 1 && work.is_empty()) return;
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      const bool continued = k_block != work.first_k_block;
      const Stage stage(ring, consumer.row_part());
      if (Left::is_sparse && continued) ring.release_previous();
      wgmma_fence();
      TSM_UNROLL
      for (int i = 0; i < Stage::steps * Bands; ++i) {
        stage.multiply(acc.bands[i % Bands], i % Bands, i / Bands, i >= Bands || continued);
        if (Left::is_sparse || i != 0) continue;
        // One instruction is enough to cover the wait, and the stage is refilled the sooner.
        wgmma_commit();
        wgmma_wait<1>();
        if (continued) ring.release_previous();
        wgmma_fence();
      }
      wgmma_commit();
      meanwhile(k_block);
    }
    consumer.end();
    wgmma_wait<0>();
    ring.release_previous();
    acc.pin_all();
  }
};

}  // namespace tsm
