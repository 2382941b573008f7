// A tensor as a dense operand. TMA brings it if it is a plain matrix. Otherwise the producer warpgroup
// gathers it into the same slabs, in the widest pieces that its strides allow.
#pragma once

#include "tsm/indexed_arguments.h"
#include "tsm/operands/dense_tma.h"

namespace tsm {

// `Count` offsets that a warp needs, spread over its lanes. A lane works out one in the time of all 32.
template <int Count>
class OffsetTable {
 public:
  template <class Offset>
  TSM_FUNCTION explicit OffsetTable(Offset offset_of) {
    TSM_UNROLL
    for (int i = 0; i < parts; ++i) own_[i] = offset_of(i * wave_size + lane_index());
  }

  // By the whole warp, whose lanes share `base`, and whose entries lie in the same 32.
  TSM_FUNCTION int at(int base, int further) const {
    int part = own_[0];
    TSM_UNROLL
    for (int i = 1; i < parts; ++i) part = base >= i * wave_size ? own_[i] : part;
    return shuffle(part, (base + further) & (wave_size - 1));
  }

 private:
  static constexpr int parts = ceil_div(Count, wave_size);

  int own_[parts];
};

template <class Tile, Axis RowAxis, class T, bool KMajor>
class IndexedOperand : public DenseByTma<Tile, RowAxis, T, KMajor> {
  using Dense = DenseByTma<Tile, RowAxis, T, KMajor>;
  static constexpr int size = sizeof(T);

 public:
  // A gathered operand has no descriptor.
  static TSM_FUNCTION void prefetch_descriptor(const Operand& /*operand*/) {}

  // By the producer warpgroup: starts the copies of a k-block.
  static TSM_FUNCTION void gather(const IndexedMatrix& matrix, const ProductShape& shape, const Work& work,
                                  int k_block, Shared<Untyped> stage) {
    const Side rows{matrix.rows, Tile::start(RowAxis, work), static_cast<int>(shape.along(RowAxis))};
    const Side k{matrix.columns, k_block * Tile::depth, static_cast<int>(shape.k)};
    const Panel panel{matrix.origin.as<T>() + Elements{matrix.batches.offset_of(work.batch)},
                      KMajor ? k : rows, KMajor ? rows : k};
    gather_from<16>(matrix.piece_bytes, panel, stage);
  }

 private:
  // Past its end, the last piece is repeated, so that every offset lies in the tensor.
  struct Side {
    const Digits& digits;
    int first;
    int end;

    TSM_FUNCTION int offset_of(int further, int piece_length) const {
      return digits.offset_of(lesser(first + further, end - piece_length));
    }
  };

  struct Panel {
    Global<T> origin;
    Side along;  // a line of the stage
    Side across;
  };

  template <int Widest>
  static TSM_FUNCTION void gather_from(int piece_bytes, const Panel& panel, Shared<Untyped> stage) {
    if constexpr (Widest > size) {
      if (piece_bytes < Widest) return gather_from<Widest / 2>(piece_bytes, panel, stage);
    }
    gather_in<Widest>(panel, stage);
  }

  // In a pass, the warpgroup covers whole lines of one slab.
  template <int Piece>
  static TSM_FUNCTION void gather_in(const Panel& panel, Shared<Untyped> stage) {
    constexpr int piece_length = Piece / size;
    constexpr int line_pieces = Dense::line_bytes / Piece;
    constexpr int lane_pieces = lesser(line_pieces, wave_size);
    constexpr int warp_lines = wave_size / lane_pieces;
    constexpr int pass_lines = warpgroup_size / line_pieces;
    constexpr int lines = KMajor ? Dense::rows : Tile::depth;
    constexpr int passes = ceil_div(lines, pass_lines);
    constexpr int slabs = Dense::value_bytes / (lines * Dense::line_bytes);
    const auto thread = static_cast<u32>(thread_index());
    const auto warp_line = static_cast<int>(thread / wave_size * wave_size / line_pieces);
    const auto warp_piece = static_cast<int>(thread / wave_size * wave_size % line_pieces);
    const auto own_line = static_cast<int>(thread % wave_size / lane_pieces);
    const auto own_piece = static_cast<int>(thread % lane_pieces);
    const auto line_of = [&](u32 pass, u32 line) {
      return static_cast<int>(pass * pass_lines + warp_line + line);
    };
    const auto start_of = [&](u32 slab, u32 piece) {
      return static_cast<int>((slab * line_pieces + warp_piece + piece) * piece_length);
    };
    const OffsetTable<slabs * lane_pieces> pieces([&](u32 entry) {
      return panel.along.offset_of(start_of(entry / lane_pieces, entry % lane_pieces), piece_length);
    });
    const OffsetTable<passes * warp_lines> starts([&](u32 entry) {
      return panel.across.offset_of(line_of(entry / warp_lines, entry % warp_lines), 1);
    });

    const Global<T> origin = opaque(panel.origin);
    const Side& k = KMajor ? panel.along : panel.across;
    const auto copy = [&](int slab, u32 pass, int piece_offset) {
      const int offset = piece_offset + starts.at(static_cast<int>(pass) * warp_lines, own_line);
      if (lines % pass_lines != 0 && line_of(pass, own_line) >= lines) return;
      // The swizzle repeats every 8 lines.
      const u32 first = pass * pass_lines;
      const Bytes place{swizzled(thread * Piece + first % 8 * Dense::line_bytes, Dense::line_bytes) +
                        (slab * lines + first / 8 * 8) * Dense::line_bytes};
      move<Piece>(stage + place, origin + Elements{offset},
                  (KMajor ? start_of(slab, own_piece) : line_of(pass, own_line)) < k.end - k.first);
    };
    if constexpr (Piece >= 8) {
      TSM_UNROLL
      for (int slab = 0; slab < slabs; ++slab) {
        const int piece_offset = pieces.at(slab * lane_pieces, own_piece);
        TSM_UNROLL
        for (int pass = 0; pass < passes; ++pass) copy(slab, pass, piece_offset);
      }
    } else {
      TSM_NO_UNROLL
      for (int slab = 0; slab < slabs; ++slab) {
        const int piece_offset = pieces.at(slab * lane_pieces, own_piece);
        TSM_NO_UNROLL
        for (int pass = 0; pass < passes; pass += 2) {
          copy(slab, pass, piece_offset);
          if (passes % 2 == 0 || pass + 1 < passes) copy(slab, pass + 1, piece_offset);
        }
      }
    }
  }

  // Zeros stand in for what lies past K. No asynchronous copy is under 4 bytes.
  template <int Piece>
  static TSM_FUNCTION void move(Shared<Untyped> to, Global<T> from, bool is_inside) {
    if constexpr (Piece < 4) {
      using Bits = Choose<Piece == 2, u16, u8>;
      store(to.as<Bits>(), is_inside ? load(from.template as<Bits>()) : Bits{0});
    } else {
      copy_async<Piece>(to, from.template as<Untyped>(), is_inside ? Piece : 0);
    }
  }
};

}  // namespace tsm
