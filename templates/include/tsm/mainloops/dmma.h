// Each consumer warp loads its own fragments from the stages, and multiplies them on the f64 tensor cores.
// No barrier joins the warps, so one's loads and stores fall under another's products.
#pragma once

#include "tsm/mainloops/pipeline.h"
#include "tsm/mainloops/warp_grid.h"
#include "tsm/mainloops/wide_accumulators.h"

namespace tsm {

// Stages that also know whether their operands are conjugated.
template <class Left, class Right, int Count>
class WideStages : public FixedStages<Left, Right, Count> {
  using Fixed = FixedStages<Left, Right, Count>;

 public:
  struct Stage : OperandStage {
    bool conjugated;
  };

  TSM_FUNCTION explicit WideStages(const Product& product) : Fixed(product), product_(product) {}

  TSM_FUNCTION Stage left(int stage) const { return {Fixed::left(stage), product_.left.tiled.conjugated}; }
  TSM_FUNCTION Stage right(int stage) const { return {Fixed::right(stage), product_.right.tiled.conjugated}; }

 private:
  const Product& product_;
};

template <class Tile, class Block, class Left, class Right, int StepK>
struct DmmaLoop {
  using Accumulators = WideAccumulators<Block, Left, Right, StepK>;

  template <class Ring, class Consumer, class Meanwhile>
  static TSM_FUNCTION void run(Ring& ring, const Consumer& consumer, const Work& work, Accumulators& acc,
                               Meanwhile meanwhile) {
    using LeftReader = typename Accumulators::LeftReader;
    const LeftReader left_reader(consumer.row_part() * Accumulators::rows + Block::row());
    const typename Accumulators::RightReader right_reader(Block::column());
    TSM_NO_UNROLL
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block, ring.advance()) {
      const auto left = ring.left();
      const auto right = ring.right();
      meanwhile(k_block);
      ring.wait_until_full();
      TSM_UNROLL
      for (int k = 0; k < Tile::depth; k += StepK) {
        acc.multiply(
            [&](int row, int further) { return left_reader.values(left.values, row, k + further); },
            [&](int row, int further) { return right_reader.values(right.values, row, k + further); },
            left.conjugated != right.conjugated);
      }
      ring.finish_loads();
      ring.release_current();
    }
    consumer.end();
    if (is_complex<typename Left::Element> && ring.left().conjugated) acc.conjugate();
  }
};

}  // namespace tsm
