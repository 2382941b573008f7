// The stages of a multistage kernel, and the copies that fill them for one unit of work.
//
// Shared memory: for each stage, the left operand | the right one
#pragma once

#include "tsm/operands/copies.h"
#include "tsm/operands/operand_of.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Block, class LeftOperand, class RightOperand, int Stages>
class CopyRing {
  using Groups = Copies<1, Block::has_async_copies>;
  static constexpr int depth = Block::Tile::depth;

 public:
  using Left = LeftOperand;
  using Right = RightOperand;
  static constexpr int stages = Stages;

  // The copies of one k-block.
  struct Fetch {
    typename Left::InFlight left;
    typename Right::InFlight right;

    TSM_FUNCTION void land() const {
      left.land();
      right.land();
    }
  };

  TSM_FUNCTION CopyRing(const Product& product, const Work& work)
      : left_(OperandOf{product, product.left}, product.shape, work),
        right_(OperandOf{product, product.right}, product.shape, work),
        work_(work) {}

  static TSM_FUNCTION Shared<Untyped> left_stage(int stage) {
    return shared_memory() + Bytes{Left::bytes + Right::bytes} * stage;
  }
  static TSM_FUNCTION Shared<Untyped> right_stage(int stage) {
    return left_stage(stage) + Bytes{Left::bytes};
  }
  static TSM_FUNCTION auto left(int stage) { return Left::view(left_stage(stage)); }
  static TSM_FUNCTION auto right(int stage) { return Right::view(right_stage(stage)); }

  // Past the last k-block it starts an empty group of copies, so that waits can count.
  template <bool Unrolled = true>
  TSM_FUNCTION void start(Fetch& fetch, int k_block, int stage) const {
    if (k_block < work_.end_k_block) {
      if constexpr (Unrolled) {
        left_.fetch(fetch.left, left_stage(stage), LogicalK{depth} * k_block);
        right_.fetch(fetch.right, right_stage(stage), LogicalK{depth} * k_block);
      } else {
        left_.template fetch<false>(fetch.left, left_stage(stage), LogicalK{depth} * k_block);
        right_.template fetch<false>(fetch.right, right_stage(stage), LogicalK{depth} * k_block);
      }
    }
    Groups::commit();
  }

  // The first k-blocks.
  template <bool Unrolled = true>
  TSM_FUNCTION void fill(int count) const {
    TSM_NO_UNROLL
    for (int stage = 0; stage < count; ++stage) {
      Fetch fetch;
      start<Unrolled>(fetch, work_.first_k_block + stage, stage);
      fetch.land();
    }
  }

  // The short way, with no branch, for a k-block that has its whole depth.
  TSM_FUNCTION bool allows_whole() const { return left_.allows_whole() && right_.allows_whole(); }
  TSM_FUNCTION void start_whole(int k_block, int stage) const {
    left_.fetch_whole(left_stage(stage), LogicalK{depth} * k_block);
    right_.fetch_whole(right_stage(stage), LogicalK{depth} * k_block);
    Groups::commit();
  }

  // Until the whole block's copies have landed, but for those of the last `Pending` k-blocks.
  template <int Pending>
  static TSM_FUNCTION void wait() {
    Groups::template wait<Pending>();
    sync_block();
  }

 private:
  Left left_;
  Right right_;
  const Work& work_;
};

}  // namespace tsm
