// An MX operand that buffer loads bring to a stage. The stored format is padded, so no piece is partial, and
// a tile's k-block is one stretch of memory.
#pragma once

#include "tsm/operands/amd/mx_staged.h"
#include "tsm/operands/amd/with_metadata.h"

namespace tsm {

// The tile's lines of codes, or their units of scales.
template <class Stage, bool AreScales>
class MxPieces {
  static_assert(Stage::Tile::depth == quantised::block_k);
  static TSM_FUNCTION constexpr quantised::Layout layout() { return Stage::Element::layout(); }
  static constexpr u32 row_bytes =
      AreScales ? layout().unit_bytes() / quantised::unit_rows : layout().line_bytes();

 public:
  static constexpr int bytes = Stage::rows * row_bytes;
  using Unit = u32;

  TSM_FUNCTION MxPieces(const Operand& operand, const Work& work)
      : stride_(Bytes{row_bytes} * operand.quantised.padded_rows),
        rows_(operand.quantised.rows_left - Stage::Tile::start(Stage::axis, work)) {
    const QuantisedOperand& from = operand.quantised;
    const u32 line = from.line(work.batch, Stage::Tile::start(Stage::axis, work), 0);
    first_ = wave_uniform(AreScales ? from.unit_of(line, layout()) : from.codes_of(line, layout()));
  }

  TSM_FUNCTION Global<Untyped> start(int k_block) const { return first_ + stride_ * k_block; }
  TSM_FUNCTION Bytes stride_to(int /*k_block*/) const { return stride_; }
  static TSM_FUNCTION u32 twist(int /*k_block*/) { return 0; }

  TSM_FUNCTION Piece whole_piece(u32 place, int width) const {
    const u32 row = place / row_bytes;
    if constexpr (AreScales) return {place, row < rows_ ? width : 0};
    const u32 along = Stage::lines().place(place).along;
    const u32 stored_twist = Stage::Element::bits == 8 ? layout().word_offset(row, 0) : 0;
    return {row * row_bytes + (along ^ stored_twist), row < rows_ ? width : 0};
  }
  TSM_FUNCTION Piece piece(u32 place, int width, int /*k_block*/) const { return whole_piece(place, width); }

  static TSM_FUNCTION bool is_in_reach() { return true; }
  static TSM_FUNCTION bool allows_whole_pieces(int /*end_k_block*/, int /*width*/) { return true; }

 private:
  Global<Untyped> first_;
  Bytes stride_;
  u32 rows_;  // that are stored, from the tile's first on
};

// Gathers the scattered bits of e2m1 into nibbles. Those of a half word get its pairs 2, 1, 0 and 3.
struct E2m1Nibbles {
  static TSM_FUNCTION u32 staged(u32 word) {
    u32 nibbles = word;
    const auto take = [&](u32 moved, u32 bits)
                          TSM_INLINED { nibbles = select_bits(bits * 0x10001, moved, nibbles); };
    take(word >> 6, 0x0008);
    take(word << 1, 0xC070);
    take(word >> 5, 0x0080);
    take(word << 2, 0x3700);
    take(word >> 4, 0x0800);
    return nibbles;
  }
};

template <class Stage, int Width, bool IsDirect, int Threads = Stage::Block::threads>
using MxByBufferLoads =
    WithMetadata<BufferCopies<MxPieces<Stage, false>, Threads, Width, IsDirect,
                              Choose<Stage::Element::bits == 4, E2m1Nibbles, Verbatim>>,
                 BufferCopies<MxPieces<Stage, true>, Threads,
                              metadata_width(StagedScales<Stage>::bytes, Threads, Width), IsDirect>,
                 StagedScales<Stage>::start>;

}  // namespace tsm
