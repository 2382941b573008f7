// Pieces for a gate whose sides are whole bands of A, as operands/paired_bands.h brings them. A warpgroup has
// two such bands, so each thread has both sides of its elements.
#pragma once

#include "tsm/epilogue/pieces.h"

namespace tsm {

template <class Accumulators, int Chunk>
struct PairedPieces : Pieces<Accumulators, Chunk> {
  using Plain = Pieces<Accumulators, Chunk>;
  static_assert((Plain::is_swapped ? Accumulators::columns : Accumulators::rows) == 2 * band_rows);
  static constexpr int sides = 2;
  static constexpr int total = Plain::total / 2;

  static TSM_FUNCTION constexpr int start_m(u32 piece) { return Plain::start_m(first_side(piece)); }
  static TSM_FUNCTION constexpr int start_n(u32 piece) { return Plain::start_n(first_side(piece)); }

  static TSM_FUNCTION typename Plain::Sums sums_of(const Accumulators& acc, int piece) {
    return {{Plain::sums_of(acc, first_side(piece))[0], Plain::sums_of(acc, first_side(piece) + apart)[0]}};
  }

  template <class Real>
  static TSM_FUNCTION Pack<Pack<Real, Plain::count>, 2> scaled(typename Plain::Sums sums, Real alpha) {
    return {{Plain::scaled(sums, alpha)[0], Plain::scaled({{sums[1]}}, alpha)[0]}};
  }

 private:
  static constexpr u32 apart = Plain::is_swapped ? Plain::chunks / 2 : Plain::chunks;  // of the plain pieces

  static TSM_FUNCTION constexpr u32 first_side(u32 piece) {
    return piece / apart * 2 * apart + piece % apart;
  }
};

}  // namespace tsm
