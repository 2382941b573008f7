// The block-scaled B of a routed product. A tile starts at any row, but the stored lines are swizzled in
// eights and their scales come in units. So a stage has spare room, and the tile lies as far into it.
#pragma once

#include "tsm/operands/quantised_bulk.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor, class Stored, class Widths>
class RoutedByBulkCopy : public QuantisedByBulkCopy<Tile, RowAxis, T, KMajor, Stored> {
  static_assert(RowAxis == Axis::n);
  using Whole = QuantisedByBulkCopy<Tile, RowAxis, T, KMajor, Stored>;

 public:
  static constexpr bool may_gather = false;
  static constexpr bool is_shifted = true;
  static constexpr int value_bytes = Whole::value_bytes + 8 * Whole::line_bytes;
  static constexpr int metadata_bytes = Whole::metadata_bytes + Whole::unit_bytes;

  static TSM_FUNCTION Bytes line_shift(const Work& work) {
    return {(work.columns.first & 7) * Whole::line_bytes};
  }
  static TSM_FUNCTION int scale_shift(const Work& work) {
    return work.columns.first & (quantised::unit_rows - 1);
  }

  static TSM_FUNCTION Bytes stage_bytes(const Work& work) {
    return Bytes{filled_rows(work) * Whole::line_bytes} + Whole::units(scaled_rows(work));
  }

  static TSM_FUNCTION void load(const Operand& operand, CacheHint hint, const Work& work, int k_block,
                                OperandStage stage, Shared<Mbarrier> full) {
    const QuantisedOperand& from = operand.quantised;
    const int share = filled_rows(work) / Whole::sharers;
    Whole::for_each_stretch(from, work, k_block, share * Tile::share(RowAxis), share,
                            [&](int row, u32 line, int count) {
                              const auto copy = [&](auto... blocks) {
                                bulk_load(stage.values + (line_shift(work) + Bytes{Whole::line_bytes * row}),
                                          from.codes_of(line, Stored::get()), hint,
                                          Bytes{Whole::line_bytes} * count, full, blocks...);
                              };
                              if constexpr (Whole::sharers > 1) {
                                copy(static_cast<u16>(Tile::multicast_mask(RowAxis)));
                              } else {
                                copy();
                              }
                            });
    const int shift = scale_shift(work);
    Whole::for_each_stretch(from, work, k_block, -shift, scaled_rows(work),
                            [&](int row, u32 line, int count) {
                              bulk_load(stage.metadata + Whole::units(row + shift),
                                        from.unit_of(line, Stored::get()), hint, Whole::units(count), full);
                            });
  }

 private:
  static TSM_FUNCTION int filled_rows(const Work& work) { return Widths::holding(work.columns); }
  static TSM_FUNCTION int scaled_rows(const Work& work) {
    return static_cast<int>(round_up<u32>(
        scale_shift(work) + greater(filled_rows(work), quantised::unit_rows), quantised::unit_rows));
  }
};

}  // namespace tsm
