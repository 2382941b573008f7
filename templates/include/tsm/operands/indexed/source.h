// Where a tile's k-blocks of a tensor come from, for a kernel all of whose threads copy.
#pragma once

#include "tsm/indexed_arguments.h"
#include "tsm/operands/operand_of.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile, Axis RowAxis, class T, bool KMajor>
class IndexedSource {
 public:
  static constexpr int width = 16 / sizeof(T);  // of a piece, along a line of the stage
  static constexpr int lines = KMajor ? Tile::size(RowAxis) : Tile::depth;
  static constexpr int length = KMajor ? Tile::depth : Tile::size(RowAxis);

  TSM_FUNCTION IndexedSource(const OperandOf& of, const ProductShape& shape, const Work& work)
      : matrix_(RowAxis == Axis::m ? static_cast<const IndexedProduct&>(of.product).indexed_left
                                   : static_cast<const IndexedProduct&>(of.product).indexed_right),
        origin_(matrix_.origin.as<T>() + Elements{matrix_.batches.offset_of(work.batch)}),
        first_row_(Tile::start(RowAxis, work)),
        rows_(static_cast<int>(shape.along(RowAxis))),
        k_(static_cast<int>(shape.k)) {}

  TSM_FUNCTION bool has_pieces() const { return matrix_.piece_bytes == 16; }
  TSM_FUNCTION bool has_k(int k) const { return k < k_; }

  // Of a piece, by its row in the tile. Past the end the last is repeated, for sums that are never stored.
  TSM_FUNCTION int row_offset(int row, int piece_width = width) const {
    return matrix_.rows.offset_of(lesser(first_row_ + row, rows_ - (KMajor ? 1 : piece_width)));
  }
  TSM_FUNCTION Global<T> at(int k) const { return origin_ + Elements{matrix_.columns.offset_of(k)}; }

  // The slow way, for a tensor that has no whole pieces. `place(line, along)` is in the stage.
  template <int Threads, class RowIn, class Place>
  TSM_FUNCTION void copy_singly(int first_k, RowIn row_in_line, Place place) const {
    TSM_NO_UNROLL
    for (int i = thread_index(); i < lines * length; i += Threads) {
      const int row = KMajor ? static_cast<int>(row_in_line(i / length)) : i % length;
      const int k = KMajor ? i % length : i / length;
      T value{};
      if (has_k(first_k + k)) value = load(at(first_k + k) + Elements{row_offset(row, 1)});
      store(place(i / length, i % length), value);
    }
  }

 private:
  const IndexedMatrix& matrix_;
  Global<T> origin_;
  int first_row_;
  int rows_;
  int k_;
};

}  // namespace tsm
