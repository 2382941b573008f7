// Multiplies the 8-bit codes of two quantised operands as they are. Each k-block's sums take both scales as
// they are promoted.
#pragma once

#include "tsm/mainloops/wgmma_promoted.h"

namespace tsm {

// One thread's scales of a stage. They are loaded before its products, and so are long there when it is
// released.
template <class Left, class Right, int Bands, int Columns>
class BlockScales {
  static constexpr bool left_is_by_band = Left::Coding::get().is_by_band;
  static constexpr bool right_is_by_band = Right::Coding::get().is_by_band;
  static constexpr int right_rows = right_is_by_band ? band_rows : quantised::unit_rows;  // for each load

 public:
  template <class Ring>
  TSM_FUNCTION BlockScales(const Ring& ring, int row_part, const Work& work, int bands) {
    const int lane = lane_index();
    const int row =
        row_part * Bands * band_rows + thread_index() % warpgroup_size / 32 * quantised::unit_rows;
    TSM_UNROLL
    for (int band = 0; band < bands; ++band)
      left_[band] = scales_at<Left, LeftScales>(ring.left(), work, row + band * band_rows, lane / 4);
    TSM_UNROLL
    for (int i = 0; i < ceil_div(Columns, right_rows); ++i)
      right_[i] =
          scales_at<Right, RightScales>(ring.right(), work, i * right_rows, QuadLayout::first_column(lane));
    ring.join_lanes();
  }

  template <class Side>
  static TSM_FUNCTION Bytes line_shift([[maybe_unused]] const Work& work) {
    if constexpr (Side::is_shifted) return Side::line_shift(work);
    return {};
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

  // Those of `row` and of the row 8 on, and then perhaps the same of the next row.
  template <class Side, class Scales>
  static TSM_FUNCTION Scales scales_at(OperandStage stage, [[maybe_unused]] const Work& work, int unit_row,
                                       int row) {
    const auto place = [&](u32 own) {
      return stage.metadata + Side::units(unit_row) + Side::units(own) +
             Bytes{Side::Coding::get().scale_offset(static_cast<int>(own % quantised::unit_rows), 0)};
    };
    if constexpr (Side::is_shifted) {
      Scales scales;
      TSM_UNROLL
      for (int i = 0; i < static_cast<int>(sizeof(Scales) / sizeof(f32)); ++i)
        scales[i] = load(place(Side::scale_shift(work) + row + i / 2 + i % 2 * 8).template as<f32>());
      return scales;
    } else {
      return load((stage.metadata + Side::units(unit_row) + Bytes{Side::Coding::get().scale_offset(row, 0)})
                      .template as<Scales>());
    }
  }

  LeftScales left_[Bands];
  RightScales right_[ceil_div(Columns, right_rows)];
};

template <class Instruction, class Tile, class Left, class Right, int Bands, int Sets = 1>
using BlockScaledLoop = PromotedWgmmaLoop<Instruction, Tile, Left, Right, Bands, Sets,
                                          BlockScales<Left, Right, Bands, Instruction::columns>>;

}  // namespace tsm
