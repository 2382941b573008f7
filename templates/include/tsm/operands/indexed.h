// A tensor as a dense operand. TMA brings it if it is a plain matrix. Otherwise the producer warpgroup gathers
// it into the same slabs, in the widest pieces that its strides allow.
#pragma once

#include "tsm/operands/dense_tma.h"
#include "tsm/operands/offset_table.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor>
class IndexedOperand : public DenseByTma<Tile, RowAxis, T, KMajor> {
  using Dense = DenseByTma<Tile, RowAxis, T, KMajor>;
  static constexpr int size = sizeof(T);

 public:
  // A gathered operand has no descriptor.
  static TSM_FUNCTION void prefetch_descriptor(const Operand& /*operand*/) {}

  // One thread's part in gathering a tile. Rows past the product's edge repeat its last ones.
  class Gather {
   public:
    TSM_FUNCTION Gather(const IndexedMatrix& matrix, const ProductShape& shape, const Work& work)
        : matrix_(matrix),
          k_(static_cast<int>(shape.k)),
          batch_(matrix.batches.offset_of(work.batch)),
          rows_(matrix.rows, Tile::start(RowAxis, work),
                static_cast<int>(shape.along(RowAxis)) - (KMajor ? 1 : greater(matrix.piece_bytes / size, 1))) {}

    // Starts the copies.
    TSM_FUNCTION void start(int k_block, Shared<Untyped> stage) const {
      if (matrix_.piece_bytes == 16) return start_in<16>(k_block, stage);
      if constexpr (size <= 8) {
        if (matrix_.piece_bytes == 8) return start_in<8>(k_block, stage);
      }
      if constexpr (size <= 4) {
        if (matrix_.piece_bytes == 4) return start_in<4>(k_block, stage);
      }
      if constexpr (size == 2) start_in<2>(k_block, stage);
    }

   private:
    // In a pass, the warpgroup covers whole lines of one slab.
    template <int Piece>
    TSM_FUNCTION void start_in(int k_block, Shared<Untyped> stage) const {
      constexpr int line_length = Dense::line_bytes / size;
      constexpr int line_pieces = Dense::line_bytes / Piece;
      constexpr int pass_lines = warpgroup_size / line_pieces;
      constexpr int lines = KMajor ? Dense::rows : Tile::depth;
      constexpr int slabs = Dense::value_bytes / (lines * Dense::line_bytes);
      const u32 line = static_cast<u32>(thread_index()) / line_pieces;
      const u32 along = static_cast<u32>(thread_index()) % line_pieces * (Piece / size);
      const int first_k = k_block * Tile::depth;
      const OffsetTable<Tile::depth> ks(matrix_.columns, first_k, k_ - (KMajor ? Piece / size : 1));

      const auto copy = [&](int slab, int pass, int piece_offset) {
        const u32 first = pass * pass_lines;
        const int line_offset = KMajor ? rows_.template at<pass_lines>(first, line)
                                       : ks.template at<pass_lines>(first, line);
        if (lines % pass_lines != 0 && first + line >= lines) return;
        // The swizzle repeats every 8 lines.
        const u32 own = thread_index() * Piece + first % 8 * Dense::line_bytes;
        const Bytes place{swizzled(own, Dense::line_bytes) + (slab * lines + first / 8 * 8) * Dense::line_bytes};
        const bool is_inside = static_cast<int>(KMajor ? slab * line_length + along : first + line) < k_ - first_k;
        move<Piece>(stage + place, matrix_.origin.as<T>() + Elements{piece_offset + line_offset}, is_inside);
      };
      TSM_UNROLL
      for (int slab = 0; slab < slabs; ++slab) {
        const int piece_offset = batch_ + (KMajor ? ks.template at<line_length>(slab * line_length, along)
                                                  : rows_.template at<line_length>(slab * line_length, along));
        constexpr int passes = ceil_div(lines, pass_lines);
        if constexpr (Piece >= 8) {
          TSM_UNROLL
          for (int pass = 0; pass < passes; ++pass) copy(slab, pass, piece_offset);
        } else {
          TSM_NO_UNROLL
          for (int pass = 0; pass < passes; pass += 2) {
            copy(slab, pass, piece_offset);
            copy(slab, pass + 1, piece_offset);
          }
        }
      }
    }

    // Zeros stand in for what lies past K. No asynchronous copy is as small as 2 bytes.
    template <int Piece>
    static TSM_FUNCTION void move(Shared<Untyped> to, Global<T> from, bool is_inside) {
      if constexpr (Piece == 2) {
        store(to.as<u16>(), is_inside ? load(from.template as<u16>()) : u16{0});
      } else {
        copy_async<Piece>(to, from.template as<Untyped>(), is_inside ? Piece : 0);
      }
    }

    const IndexedMatrix& matrix_;
    int k_;
    int batch_;
    OffsetTable<Dense::rows> rows_;
  };
};

}  // namespace tsm
