// A 2:4 operand that bulk copies bring to a stage. It is stored as wgmma reads it, band by band.
#pragma once

#include "tsm/operands/dense_tma.h"
#include "tsm/operands/paired_bands.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor, bool PairsBands = false>
class Sparse24ByBulkCopy {
  static_assert(KMajor);
  static TSM_FUNCTION constexpr sparse24::Layout layout() { return sparse24::layout_of<T>(); }
  static TSM_FUNCTION constexpr LogicalK depth() { return {Tile::depth}; }
  static TSM_FUNCTION constexpr Bytes band_values() {
    return layout().band_values(sparse24::stored(depth()));
  }
  static TSM_FUNCTION constexpr Bytes band_metadata() { return layout().band_metadata(depth()); }

 public:
  using Element = T;
  static constexpr Axis axis = RowAxis;
  static constexpr int rows = Tile::size(RowAxis);
  static constexpr bool is_sparse = true;
  static constexpr int value_bytes = rows / band_rows * band_values().value;
  static constexpr int metadata_bytes = rows / band_rows * band_metadata().value;

  // The k that one word of metadata in each thread of a warpgroup describes.
  static constexpr int word_k = layout().group().value * sparse24::word_groups;

  static TSM_FUNCTION void prefetch_descriptor(const Operand& /*operand*/) {}

  static TSM_FUNCTION void load(const Operand& operand, CacheHint hint, const Work& work, int k_block,
                                OperandStage stage, Shared<Mbarrier> full) {
    for_each_band(
        operand.sparse, work, k_block, [&](int i, Global<Untyped> values, Global<Untyped> metadata) {
          const Shared<Untyped> to = stage.values + share_bytes() * (i * sharers + Tile::share(axis));
          if constexpr (sharers > 1) {
            bulk_load(to, values, hint, share_bytes(), full, Tile::multicast_mask(axis));
          } else {
            bulk_load(to, values, hint, share_bytes(), full);
          }
          // Never multicast: threads read it, and they tell only their own block when they are done.
          bulk_load(stage.metadata + band_metadata() * i, metadata, hint, band_metadata(), full);
        });
  }

  static TSM_FUNCTION void prefetch(const Operand& operand, const Work& work, int k_block) {
    for_each_band(operand.sparse, work, k_block,
                  [](int /*i*/, Global<Untyped> values, Global<Untyped> metadata) {
                    bulk_prefetch(values, share_bytes());
                    bulk_prefetch(metadata, band_metadata());
                  });
  }

  static TSM_FUNCTION WgmmaDescriptor describe(Shared<Untyped> values) {
    return describe_slabs<sparse24::value_row_bytes>(values, Bytes{rows * sparse24::value_row_bytes});
  }

  // `row` begins a band.
  static TSM_FUNCTION constexpr Bytes offset(int row, int k) {
    const LogicalK block = layout().block();
    const LogicalK whole_blocks = block * (LogicalK{k} / block);
    return band_values() * (row / band_rows) + layout().band_values(sparse24::stored(whole_blocks)) +
           Bytes{sparse24::stored(LogicalK{k} % block).value * i64{sizeof(T)}};
  }

 private:
  static constexpr int sharers = Tile::sharers(RowAxis);
  static TSM_FUNCTION constexpr Bytes share_bytes() { return band_values() / sharers; }

  template <class Visit>
  static TSM_FUNCTION void for_each_band(const Sparse24Operand& operand, const Work& work, int k_block,
                                         Visit visit) {
    const LogicalK k = depth() * k_block;
    TSM_UNROLL
    for (int i = 0; i < rows / band_rows; ++i) {
      // A band past the end only feeds rows that are never stored, so the last one stands in for it.
      const int nth = Tile::start(axis, work) / band_rows + i;
      const i64 band = PairsBands ? paired_band(nth, static_cast<u32>(operand.bands))
                                  : lesser<i64>(nth, operand.bands - 1);
      visit(
          i,
          operand.values_block<T>(work.batch, band, sparse24::stored(k)) + share_bytes() * Tile::share(axis),
          operand.metadata_block<T>(work.batch, band, k));
    }
  }
};

}  // namespace tsm
