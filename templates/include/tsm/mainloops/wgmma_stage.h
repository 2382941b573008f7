// The wgmma instructions of one warpgroup on one stage: for each of its bands, a few steps along K.
#pragma once

#include "tsm/mainloops/warpgroup_accumulators.h"

namespace tsm {

template <class Instruction, class Tile, class Left, class Right, int Bands>
class WgmmaStage {
 public:
  using Accumulators =
      WarpgroupAccumulators<typename Instruction::Sum, Bands, Instruction::columns, Left::axis>;
  static constexpr int steps = Tile::depth / Instruction::k;

  // Waits for the current stage. The warpgroup has the rows of part `row_part`.
  template <class Ring>
  TSM_FUNCTION WgmmaStage(const Ring& ring, int row_part, Bytes left_shift = {}, Bytes right_shift = {})
      : left_(Left::describe(ring.left().values +
                             (Left::offset(Accumulators::rows, 0) * row_part + left_shift))),
        right_(Right::describe(ring.right().values + right_shift)) {
    ring.wait_until_full();
    if constexpr (Left::is_sparse) {
      // Products in flight still read their metadata registers, so they finish first; meanwhile the other
      // warpgroup keeps the tensor cores busy.
      const Shared<u32> first = ring.left().metadata.template as<u32>()[row_part * words() * warpgroup_size];
      wgmma_wait<0>();
      TSM_UNROLL
      for (int i = 0; i < words(); ++i)
        metadata_[i] = load(first[i * warpgroup_size + Accumulators::thread()]);
    }
  }

  // sums = (or +=) one step of one band, asynchronously.
  TSM_FUNCTION void multiply(typename Accumulators::Band& sums, int band, int step, bool accumulate) const {
    const int k = step * Instruction::k;
    const WgmmaDescriptor left = left_ + Left::offset(band * band_rows, k);
    const WgmmaDescriptor right = right_ + Right::offset(0, k);
    if constexpr (Left::is_sparse) {
      const u32 word = metadata_[(band * Tile::depth + k) / Left::word_k];
      // A word may serve two steps, and the instruction must name its half as a constant.
      constexpr int last_half = Left::word_k / Instruction::k - 1;
      k % Left::word_k == 0 ? Instruction::template multiply<0>(sums, left, right, word, accumulate)
                            : Instruction::template multiply<last_half>(sums, left, right, word, accumulate);
    } else {
      Instruction::template multiply<0>(sums, left, right, 0, accumulate);
    }
  }

 private:
  static TSM_FUNCTION constexpr int words() {
    if constexpr (Left::is_sparse) return Bands * Tile::depth / Left::word_k;
    return 1;
  }

  WgmmaDescriptor left_;
  WgmmaDescriptor right_;
  u32 metadata_[words()];
};

}  // namespace tsm
