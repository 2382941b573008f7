// Multiplies the 8-bit codes of two quantised operands as they are. Each k-block's sums take both scales as
// they are promoted.
#pragma once

#include "tsm/mainloops/wgmma_promoted.h"

namespace tsm {

// One thread's scales of a stage. They are loaded before its products, and so are long there when it is
// released.
template <class Left, class Right, int Bands>
class BlockScales {
  static constexpr bool left_is_by_band = Left::Coding::get().is_by_band;
  static constexpr bool right_is_by_band = Right::Coding::get().is_by_band;
  static constexpr int right_rows = right_is_by_band ? band_rows : quantised::unit_rows;  // for each load

 public:
  template <class Ring>
  TSM_FUNCTION BlockScales(const Ring& ring, int row_part) {
    const int lane = lane_index();
    const int row =
        row_part * Bands * band_rows + thread_index() % warpgroup_size / 32 * quantised::unit_rows;
    TSM_UNROLL
    for (int band = 0; band < Bands; ++band)
      left_[band] = scales_at<Left, LeftScales>(ring.left(), row + band * band_rows, lane / 4);
    TSM_UNROLL
    for (int i = 0; i < Right::rows / right_rows; ++i)
      right_[i] = scales_at<Right, RightScales>(ring.right(), i * right_rows, QuadLayout::first_column(lane));
    ring.join_lanes();
  }

  // Of a band's i-th sum.
  TSM_FUNCTION f32 scaled(f32 sum, int band, int i) const {
    const int c = QuadLayout::column_of(i);
    return sum *
           (left_[band][left_is_by_band ? 0 : QuadLayout::row_of(i)] *
            right_[QuadLayout::column_offset(c) / right_rows][right_is_by_band ? 0 : c % 2 * 2 + c / 2 % 2]);
  }

 private:
  using LeftScales = Pack<f32, left_is_by_band ? 1 : 2>;
  using RightScales = Pack<f32, right_is_by_band ? 1 : 4>;

  template <class Side, class Scales>
  static TSM_FUNCTION Scales scales_at(OperandStage stage, int unit_row, int row) {
    return load((stage.metadata + Side::units(unit_row) + Bytes{Side::Coding::get().scale_offset(row, 0)})
                    .template as<Scales>());
  }

  LeftScales left_[Bands];
  RightScales right_[Right::rows / right_rows];
};

template <class Instruction, class Tile, class Left, class Right, int Bands, int Sets = 1>
using BlockScaledLoop =
    PromotedWgmmaLoop<Instruction, Tile, Left, Right, Bands, Sets, BlockScales<Left, Right, Bands>>;

}  // namespace tsm
