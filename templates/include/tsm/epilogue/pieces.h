// A warpgroup's tile leaves in pieces of one band by `Chunk` columns. Under a gate, two rows of the product
// that follow each other give one of D, so a piece is half as long along M.
#pragma once

#include "tsm/arch/accumulator_layout.h"
#include "tsm/epilogue/runs.h"

namespace tsm {

template <class AccumulatorsType, int Chunk, bool IsGated = false>
struct Pieces {
  using Accumulators = AccumulatorsType;
  static constexpr bool is_swapped = Accumulators::is_swapped;
  static constexpr bool is_gated = IsGated;
  static constexpr bool is_in_runs = false;
  static constexpr int sides = IsGated ? 2 : 1;
  static constexpr int chunk = Chunk;
  static constexpr int chunks = Accumulators::columns / Chunk;
  static constexpr int total = Accumulators::band_count * chunks;

  // In D.
  static constexpr int size_m = (is_swapped ? Chunk : band_rows) / sides;
  static constexpr int size_n = is_swapped ? band_rows : Chunk;
  static TSM_FUNCTION constexpr int start_m(u32 piece) {
    return static_cast<int>(is_swapped ? piece % chunks : piece / chunks) * size_m;
  }
  static TSM_FUNCTION constexpr int start_n(u32 piece) {
    return static_cast<int>(is_swapped ? piece / chunks : piece % chunks) * size_n;
  }

  // A thread's elements of a piece: where its first lies, and the others from there.
  static constexpr int count = Chunk / 2 / sides;
  static TSM_FUNCTION int first_m() {
    return (is_swapped ? Accumulators::first_column() : Accumulators::first_row()) / sides;
  }
  static TSM_FUNCTION int first_n() {
    return is_swapped ? Accumulators::first_row()
                      : Accumulators::first_column() + (IsGated && has_odd_rows() ? 1 : 0);
  }
  static TSM_FUNCTION constexpr int offset_m(int i) {
    return (is_swapped ? column_offset(i) : row_offset(i)) / sides;
  }
  static TSM_FUNCTION constexpr int offset_n(int i) { return is_swapped ? row_offset(i) : column_offset(i); }

  // The first of them that has the same m as this one, or the same n.
  static TSM_FUNCTION constexpr int first_in_row(int i) { return is_swapped ? i & ~row_bit : i & row_bit; }
  static TSM_FUNCTION constexpr int first_in_column(int i) { return is_swapped ? i & row_bit : i & ~row_bit; }

  // A thread's sums of a piece, by side.
  using Sums = Pack<Pack<typename Accumulators::Sum, count>, 2>;
  static TSM_FUNCTION Sums sums_of(const Accumulators& acc, int piece) {
    Sums sums{};
    TSM_UNROLL
    for (int i = 0; i < count; ++i) {
      const int r = piece / chunks * 2 + QuadLayout::row_of(i * sides);
      const int c = piece % chunks * Chunk / 4 + QuadLayout::column_of(i * sides);
      sums[0][i] = acc.get(r, c);
      if constexpr (IsGated) sums[1][i] = acc.get(r, c + 1);
    }
    return sums;
  }

  // alpha times those, each in the lane of its element. The whole warp takes part.
  template <class Real>
  static TSM_FUNCTION Pack<Pack<Real, count>, 2> scaled(Sums sums, Real alpha) {
    Pack<Pack<Real, count>, 2> values{};
    TSM_UNROLL
    for (int i = 0; i < count; ++i) {
      if constexpr (IsGated && !is_swapped) {
        // Two lanes have two rows of two columns, and trade so that each has one column.
        const bool is_odd = has_odd_rows();
        const auto other = shuffle(is_odd ? sums[0][i] : sums[1][i], lane_index() ^ 4);
        sums[0][i] = is_odd ? other : sums[0][i];
        sums[1][i] = is_odd ? sums[1][i] : other;
      }
      TSM_UNROLL
      for (int side = 0; side < sides; ++side) values[side][i] = alpha * convert<Real>(sums[side][i]);
    }
    return values;
  }

 private:
  static constexpr int row_bit = 2 / sides;  // of an element's number

  static TSM_FUNCTION bool has_odd_rows() { return Accumulators::first_row() % 2 != 0; }
  static TSM_FUNCTION constexpr int row_offset(int i) {
    return QuadLayout::row_offset(QuadLayout::row_of(i * sides));
  }
  static TSM_FUNCTION constexpr int column_offset(int i) {
    return QuadLayout::column_offset(QuadLayout::column_of(i * sides));
  }
};

}  // namespace tsm
