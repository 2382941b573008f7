// The tensor cores keep only about 14 bits of a sum of 8-bit floats. So here they sum a few steps at a time,
// which are then added in full f32; meanwhile another warpgroup keeps them busy, or they fill a second of the
// `Sets`.
#pragma once

#include "tsm/mainloops/wgmma_stage.h"

namespace tsm {

// For operands with no scales of their own. wgmma_block_scaled.h has the other kind.
struct NoBlockScales {
  template <class Ring>
  TSM_FUNCTION NoBlockScales(const Ring& /*ring*/, int /*row_part*/, const Work& /*work*/, int /*bands*/) {}
  template <class Side>
  static TSM_FUNCTION Bytes line_shift(const Work& /*work*/) {
    return {};
  }
  static TSM_FUNCTION f32 scaled(f32 sum, int /*band*/, int /*i*/) { return sum; }
};

// A ring at its next stage, which is waited for only if the work has one.
template <class Ring>
struct NextStage : Ring {
  TSM_FUNCTION NextStage(const Ring& ring, bool is_due) : Ring(ring), comes(is_due) { Ring::advance(); }
  TSM_FUNCTION void wait_until_full() const {
    if (comes) Ring::wait_until_full();
  }

  bool comes;
};

template <class Instruction, class Tile, class Left, class Right, int Bands, int Sets = 1,
          class Scales = NoBlockScales>
struct PromotedWgmmaLoop {
  using Stage = WgmmaStage<Instruction, Tile, Left, Right, Bands>;
  using Accumulators = typename Stage::Accumulators;
  static constexpr int steps_at_once = lesser(4, Stage::steps);
  static constexpr int band_promotions = Stage::steps / steps_at_once;

  // Then only the additions lie between a warpgroup's products. A narrow tile waits for memory, and would
  // hold its stage for longer.
  static constexpr bool looks_ahead = Accumulators::columns >= 96 && !Left::is_sparse;

  // Only the first `Live` bands are multiplied.
  template <int Live = Bands, class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    constexpr int promotions = Live * band_promotions;
    constexpr int sets = lesser(Sets, promotions);
    if (Tile::cluster_k > 1 && work.is_empty()) return;
    typename Accumulators::Band recent[sets];
    const auto promote = [&](int promotion, const Scales& scales) {
      const int band = promotion / band_promotions;
      pin(recent[promotion % sets]);
      if (promotion == promotions - 1) ring.release_current();
      TSM_UNROLL
      for (int i = 0; i < Accumulators::columns / 2; ++i)
        acc.bands[band].sums[i] += scales.scaled(recent[promotion % sets][i], band, i);
    };
    const auto stage_of = [&](const auto& at) {
      return Stage(at, consumer.row_part(), Scales::template line_shift<Left>(work),
                   Scales::template line_shift<Right>(work));
    };
    acc.clear();
    Stage stage = stage_of(ring);
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      if (!looks_ahead) stage = stage_of(ring);
      const Scales scales(ring, consumer.row_part(), work, Live);
      TSM_UNROLL
      for (int promotion = 0; promotion < promotions; ++promotion) {
        wgmma_fence();
        TSM_UNROLL
        for (int i = 0; i < steps_at_once; ++i) {
          stage.multiply(recent[promotion % sets], promotion / band_promotions,
                         promotion % band_promotions * steps_at_once + i, i != 0);
        }
        wgmma_commit();
        if (promotion == sets - 1) meanwhile(k_block);
        if (looks_ahead && promotion == promotions - 1)
          stage = stage_of(NextStage<Ring>(ring, k_block + 1 < work.end_k_block));
        if (promotion < sets - 1) continue;
        wgmma_wait<sets - 1>();
        promote(promotion - (sets - 1), scales);
      }
      if constexpr (sets > 1) {
        wgmma_wait<0>();
        promote(promotions - 1, scales);
      }
    }
    consumer.end();
  }
};

}  // namespace tsm
