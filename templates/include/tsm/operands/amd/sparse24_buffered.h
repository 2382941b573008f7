// A 2:4 operand that buffer loads bring to a stage. The stored format is padded, so no piece is partial.
#pragma once

#include "tsm/operands/amd/sparse24_staged.h"
#include "tsm/operands/amd/with_metadata.h"

namespace tsm {

// What the values and the metadata have in common. Offsets count from the band of the tile's first row.
template <class Stage, class Pieces>
class Sparse24Pieces {
 public:
  using Unit = u32;

  TSM_FUNCTION Sparse24Pieces(const Operand& operand, const Work& work)
      : source_{operand.sparse, work.batch, Stage::Tile::wide_start(Stage::axis, work)},
        first_band_(static_cast<i64>(source_.stored_row(0)) / band_rows),
        padded_k_(operand.sparse.padded_k) {}

  TSM_FUNCTION Piece piece(u32 place, int width, int /*k_block*/) const {
    return static_cast<const Pieces*>(this)->whole_piece(place, width);
  }
  TSM_FUNCTION bool is_in_reach() const {
    constexpr int bands = Stage::rows / band_rows + 2;
    return layout().band_values(sparse24::stored(padded_k_)).value * bands < Buffer::nowhere;
  }
  static TSM_FUNCTION bool allows_whole_pieces(int /*end_k_block*/, int /*width*/) { return true; }

 protected:
  static TSM_FUNCTION constexpr sparse24::Layout layout() { return {Stage::size}; }
  static TSM_FUNCTION LogicalK k_of(int k_block) { return LogicalK{Stage::Tile::depth} * k_block; }
  TSM_FUNCTION u32 row_from_first_band(u32 row) const {
    return static_cast<u32>(source_.stored_row(static_cast<int>(row)) - first_band_ * band_rows);
  }

  Sparse24Source<typename Stage::Element> source_;
  i64 first_band_;
  LogicalK padded_k_;
};

template <class Stage>
class ValuePieces : public Sparse24Pieces<Stage, ValuePieces<Stage>> {
  using Base = Sparse24Pieces<Stage, ValuePieces>;
  static constexpr u32 line_bytes = Stage::Tile::depth / 2 * Stage::size;
  static constexpr u32 block_shares = greater(sparse24::value_row_bytes / line_bytes, 1U);

 public:
  static constexpr int bytes = StagedMetadata<Stage>::start;

  TSM_FUNCTION ValuePieces(const Operand& operand, const Work& work)
      : Base(operand, work),
        first_(operand.sparse.values_block<typename Stage::Element>(work.batch, this->first_band_, {0})) {}

  // Two k-blocks may share a stored block, whose swizzle mixes their halves.
  TSM_FUNCTION Global<Untyped> start(int k_block) const {
    return first_ + Base::layout().band_values(
                        sparse24::stored(Base::k_of(k_block & -static_cast<int>(block_shares))));
  }
  static TSM_FUNCTION Bytes stride_to(int k_block) {
    return Base::layout().band_values(
        sparse24::stored(Base::k_of(k_block % block_shares == 0 ? block_shares : 0)));
  }
  static TSM_FUNCTION u32 twist(int k_block) { return static_cast<u32>(k_block) % block_shares * line_bytes; }

  TSM_FUNCTION Piece whole_piece(u32 place, int width) const {
    const LinePlace at = Stage::lines().place(place);
    const u32 row = this->row_from_first_band(at.line);
    const Bytes band = Base::layout().band_values(sparse24::stored(this->padded_k_)) * (row / band_rows);
    return {(band + Base::layout().value_in_band(row % band_rows, StoredK{at.along / Stage::size})).value,
            width};
  }

 private:
  Global<Untyped> first_;
};

template <class Stage>
class MetadataPieces : public Sparse24Pieces<Stage, MetadataPieces<Stage>> {
  using Base = Sparse24Pieces<Stage, MetadataPieces>;
  using Metadata = StagedMetadata<Stage>;

 public:
  static constexpr int bytes = Metadata::bytes;

  TSM_FUNCTION MetadataPieces(const Operand& operand, const Work& work)
      : Base(operand, work),
        first_(operand.sparse.metadata_block<typename Stage::Element>(work.batch, this->first_band_, {0})) {}

  TSM_FUNCTION Global<Untyped> start(int k_block) const {
    return first_ + Base::layout().band_metadata(Base::k_of(k_block));
  }
  static TSM_FUNCTION Bytes stride_to(int /*k_block*/) { return Base::layout().band_metadata(Base::k_of(1)); }
  static TSM_FUNCTION u32 twist(int /*k_block*/) { return 0; }

  TSM_FUNCTION Piece whole_piece(u32 place, int width) const {
    const u32 block = place / Metadata::block_bytes;
    const u32 row = this->row_from_first_band(block / Metadata::blocks * 16);
    const Bytes band = Base::layout().band_metadata(this->padded_k_) * (row / band_rows);
    const LogicalK k{block % Metadata::blocks * Metadata::word_k};
    return {(band + Base::layout().strip_in_band(row % band_rows, k)).value + place % Metadata::block_bytes,
            width};
  }

 private:
  Global<Untyped> first_;
};

template <class Stage, int Width, bool IsDirect, int Threads = Stage::Block::threads>
using Sparse24ByBufferLoads = WithMetadata<
    BufferCopies<ValuePieces<Stage>, Threads, Width, IsDirect>,
    BufferCopies<MetadataPieces<Stage>, Threads,
                 metadata_width(StagedMetadata<Stage>::bytes, Threads, IsDirect ? 4 : Width), IsDirect>,
    StagedMetadata<Stage>::start>;

}  // namespace tsm
