// The stages of AMD's main loop, and the copies that fill them for one unit of work.
//
// Shared memory: for each stage, the left operand | the right one
#pragma once

#include "tsm/operands/amd/staged.h"
#include "tsm/operands/operand_of.h"

namespace tsm {

// A stream is one k-block, which may lie at any edge, and then some whole ones.
template <class Left, class Right, int Stages>
class StageRing {
  using LeftCopies = typename Left::Copies;
  using RightCopies = typename Right::Copies;
  static constexpr u32 stage_bytes = Left::Stage::bytes + Right::Stage::bytes;

 public:
  static constexpr int stages = Stages;

  TSM_FUNCTION StageRing(const Product& product, const Work& work)
      : left_(OperandOf{product, product.left}, product.shape, work),
        right_(OperandOf{product, product.right}, product.shape, work) {}

  // Whether the k-blocks before this one may follow it in a stream.
  TSM_FUNCTION bool streams(int k_block) const { return left_.streams(k_block) && right_.streams(k_block); }

  // Fills all stages but one: with `edge`, and then the k-blocks from `first` on.
  TSM_FUNCTION void open(int edge, int first) {
    left_.start_edge(left_part(0), edge);
    right_.start_edge(right_part(0), edge);
    left_.land_edge(left_part(0), edge);
    right_.land_edge(right_part(0), edge);

    left_k_block_ = right_k_block_ = first - 1;
    end_ = edge;
    left_.seek(left_k_block_);
    right_.seek(right_k_block_);
    TSM_NO_UNROLL
    for (writing_ = stage_bytes; writing_ + stage_bytes < Stages * stage_bytes; writing_ += stage_bytes) {
      TSM_UNROLL
      for (int copy = 0; copy < LeftCopies::copies; ++copy) start(true, copy);
      TSM_UNROLL
      for (int copy = 0; copy < RightCopies::copies; ++copy) start(false, copy);
      TSM_UNROLL
      for (int copy = 0; copy < LeftCopies::copies; ++copy) land(true, copy);
      TSM_UNROLL
      for (int copy = 0; copy < RightCopies::copies; ++copy) land(false, copy);
    }
    wait<0>();
    reading_ = (Stages - 1) * stage_bytes;
  }

  // The barrier, after which the next stage is complete, and the one just read may be written.
  TSM_FUNCTION void advance() {
    wait<greater(Stages - 2, 0)>();
    Stages > 2 ? sync_block_with_loads_pending() : sync_block();
    writing_ = reading_;
    if constexpr (Stages == 2) reading_ ^= stage_bytes;
    if constexpr (Stages > 2) reading_ = reading_ == (Stages - 1) * stage_bytes ? 0 : reading_ + stage_bytes;
  }

  TSM_FUNCTION Shared<Untyped> left() const { return left_part(reading_); }
  TSM_FUNCTION Shared<Untyped> right() const { return right_part(reading_); }

  // An operand's first copy moves it on to its next k-block.
  TSM_FUNCTION void start(bool is_left, int copy) {
    is_left ? start(left_, copy, left_part(writing_), left_k_block_)
            : start(right_, copy, right_part(writing_), right_k_block_);
  }

  TSM_FUNCTION void land([[maybe_unused]] bool is_left, [[maybe_unused]] int copy) const {
    if constexpr (!LeftCopies::is_direct) {
      if (is_left) left_.land(copy, left_part(writing_));
    }
    if constexpr (!RightCopies::is_direct) {
      if (!is_left) right_.land(copy, right_part(writing_));
    }
  }

  // Until this wave's direct copies have landed, but for those of the last few k-blocks.
  template <int KBlocks>
  static TSM_FUNCTION void wait() {
    constexpr int pending = KBlocks * (LeftCopies::least_pending + RightCopies::least_pending);
    Choose<LeftCopies::is_direct, LeftCopies, RightCopies>::template wait<pending>();
  }

 private:
  static TSM_FUNCTION Shared<Untyped> left_part(u32 stage) { return shared_memory() + Bytes{stage}; }
  static TSM_FUNCTION Shared<Untyped> right_part(u32 stage) {
    return left_part(stage) + Bytes{Left::Stage::bytes};
  }

  template <class Copies>
  TSM_FUNCTION void start(Copies& copies, int copy, Shared<Untyped> stage, int& k_block) const {
    if (copy == 0) ++k_block;
    const KBlock own{k_block, k_block < end_};
    if (copy == 0) copies.step(own);
    copies.start(copy, stage, own);
  }

  LeftCopies left_;
  RightCopies right_;
  u32 reading_ = 0;  // offsets of stages
  u32 writing_ = 0;
  int left_k_block_ = 0;  // whose copies started last
  int right_k_block_ = 0;
  int end_ = 0;
};

}  // namespace tsm
