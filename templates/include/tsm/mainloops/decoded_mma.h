// Multiplies decoded chunks by mma.sync. For a few columns that is faster than wgmma, since no warp waits for
// another.
#pragma once

#include "tsm/arch/mma_layouts.h"

namespace tsm {

template <class Instruction, class Tile, class Right>
class DecodedMma {
 public:
  template <class Decoder, class Accumulators>
  static TSM_FUNCTION void multiply(Decoder& decoder, Shared<Untyped> right_stage, Accumulators& acc) {
    constexpr int band_chunks = Tile::depth / Decoder::chunk_k;
    constexpr int chunk_steps = Decoder::chunk_k / 16;
    constexpr int across = Right::rows / 8;
    constexpr int step_pairs = Tile::depth / 32;
    Pack<u32, 4> right[across][step_pairs];
    TSM_UNROLL
    for (int i = 0; i < across * step_pairs; ++i)
      right[i / step_pairs][i % step_pairs] =
          right_fragments(right_stage, i / step_pairs * 8, i % step_pairs * 32);
    TSM_UNROLL
    for (int i = 0; i < Accumulators::band_count * band_chunks; ++i) {
      const typename Decoder::Chunk chunk = decoder.decode(i);
      TSM_UNROLL
      for (int j = 0; j < chunk_steps * across; ++j) {
        const int step = i % band_chunks * chunk_steps + j / across;
        const Pack<u32, 4>& pair = right[j % across][step / 2];
        f32* const own = &acc.bands[i / band_chunks].sums[QuadLayout::index(0, j % across * 2)];
        Pack<f32, 4> sums{{own[0], own[1], own[2], own[3]}};
        Instruction::multiply(sums, chunk.steps[j / across],
                              Pack<u32, 2>{{pair[step % 2 * 2], pair[step % 2 * 2 + 1]}}, 0);
        TSM_UNROLL
        for (int q = 0; q < 4; ++q) own[q] = sums[q];
      }
    }
    fence_async_proxy();  // or the stage's release could overtake the last loads
  }

 private:
  // The right operand's share of two steps, for 8 columns. It serves all the bands of the warp.
  static TSM_FUNCTION Pack<u32, 4> right_fragments(Shared<Untyped> stage, int column, int k) {
    const int lane = lane_index();
    const Bytes offset =
        Right::k_major ? Right::offset(column + lane % 8, k + lane / 8 * 8) : Right::offset(column, k + lane);
    return load_matrices<4, !Right::k_major>(
        stage + Bytes{swizzled(static_cast<u32>(offset.value), Right::line_bytes)});
  }
};

}  // namespace tsm
