// A quantised operand that bulk copies bring to a stage: its lines, and their scales as the metadata.
#pragma once

#include "tsm/operands/dense_tma.h"
#include "tsm/operands/paired_bands.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor, class Stored, bool PairsBands = false>
class QuantisedByBulkCopy {
  static_assert(KMajor && Tile::depth == quantised::block_k);

 public:
  using Element = T;
  using Coding = Stored;
  static constexpr Axis axis = RowAxis;
  static constexpr int rows = Tile::size(RowAxis);
  static constexpr bool is_sparse = false;
  static constexpr bool is_shifted = false;
  static constexpr int line_bytes = Coding::get().line_bytes();
  static constexpr int unit_bytes = Coding::get().unit_bytes();
  static constexpr int value_bytes = rows * line_bytes;
  static constexpr int metadata_bytes = rows / quantised::unit_rows * unit_bytes;

  static TSM_FUNCTION void prefetch_descriptor(const Operand& /*operand*/) {}

  static TSM_FUNCTION void load(const Operand& operand, CacheHint hint, const Work& work, int k_block,
                                OperandStage stage, Shared<Mbarrier> full) {
    const QuantisedOperand& from = operand.quantised;
    const auto load_scales = [&](int row, u32 line, int count) {
      bulk_load(stage.metadata + units(row), from.unit_of(line, Coding::get()), hint, units(count), full);
    };
    const auto load_codes = [&](int row, u32 line, int count, auto... blocks) {
      bulk_load(stage.values + Bytes{line_bytes} * row, from.codes_of(line, Coding::get()), hint,
                Bytes{line_bytes} * count, full, blocks...);
    };
    for_each_stretch(from, work, k_block, 0, rows, [&](int row, u32 line, int count) {
      if constexpr (sharers == 1) load_codes(row, line, count);
      load_scales(row, line, count);
    });
    if constexpr (sharers > 1) {
      for_each_stretch(from, work, k_block, share_rows * Tile::share(axis), share_rows,
                       [&](int row, u32 line, int count) {
                         load_codes(row, line, count, static_cast<u16>(Tile::multicast_mask(axis)));
                       });
    }
  }

  static TSM_FUNCTION void prefetch(const Operand& operand, const Work& work, int k_block) {
    const QuantisedOperand& from = operand.quantised;
    for_each_stretch(from, work, k_block, 0, rows, [&](int /*row*/, u32 line, int count) {
      bulk_prefetch(from.codes_of(line, Coding::get()), Bytes{line_bytes} * count);
      bulk_prefetch(from.unit_of(line, Coding::get()), units(count));
    });
  }

  // For wgmma, which multiplies 8-bit codes as they are.
  static TSM_FUNCTION WgmmaDescriptor describe(Shared<Untyped> values) {
    return describe_slabs<line_bytes>(values, Bytes{value_bytes});
  }
  static TSM_FUNCTION constexpr Bytes offset(int row, int k) { return {row * line_bytes + k}; }

  // The scales of so many rows, which are whole units.
  static TSM_FUNCTION constexpr Bytes units(u32 count) {
    return {static_cast<i64>(count / quantised::unit_rows * unit_bytes)};
  }

 protected:
  static constexpr int sharers = Tile::sharers(RowAxis);
  static constexpr int share_rows = rows / sharers;

  // Rows past the end only feed sums that are never stored, so the matrix's first rows stand in for them.
  template <class Visit>
  static TSM_FUNCTION void for_each_stretch(const QuantisedOperand& operand, const Work& work, int k_block,
                                            int first, int count, Visit visit) {
    const int end = static_cast<int>(operand.rows_left);
    int row = Tile::start(axis, work) + first;
    if constexpr (PairsBands) {
      static_assert(sharers == 1);
      TSM_UNROLL
      for (int band = 0; band < rows / band_rows; ++band) {
        const u32 stored =
            paired_band(static_cast<u32>(row) / band_rows + band, operand.padded_rows / band_rows);
        visit(band * band_rows, operand.line(work.batch, stored * band_rows, k_block), band_rows);
      }
      return;
    }
    // This thread's every instruction counts, since it must keep up with short k-blocks.
    if (row + count <= end) return visit(first, operand.line(work.batch, row, k_block), count);
    TSM_NO_UNROLL
    while (count > 0) {
      if (row >= end) row = 0;
      const int stretch = lesser(count, end - row);
      visit(first, operand.line(work.batch, row, k_block), stretch);
      first += stretch;
      row += stretch;
      count -= stretch;
    }
  }
};

}  // namespace tsm
