// What a thread finishes at a time, where D is a tensor: a few pieces, each of neighbours in D.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/indexed_arguments.h"

namespace tsm {

constexpr int outside_d = -0x7FFFFFFF - 1;  // as an offset

// They differ along one axis of the product. If the first lies outside D, all do.
template <int Count, Axis Along>
struct ScatteredPieces {
  u32 batch;
  u32 shared;            // the row or the column that they all have
  Pack<u32, Count> own;  // and the other
  int base;              // in D
  Pack<int, Count> offsets;

  TSM_FUNCTION bool has(int piece) const { return offsets[piece] != outside_d; }
};

// The rows of a run from `m` on, `step` apart.
TSM_FUNCTION ScatteredPieces<run_length, Axis::m> pieces_of_run(const IndexedProduct& product, i64 batch,
                                                                i64 m, i64 n, int step = 1) {
  const IndexedMatrix& d = product.indexed_d;
  ScatteredPieces<run_length, Axis::m> pieces{static_cast<u32>(batch), static_cast<u32>(n)};
  pieces.base = d.batches.offset_of(pieces.batch) + d.columns.offset_of(pieces.shared);
  TSM_UNROLL
  for (int i = 0; i < run_length; ++i) {
    const bool is_inside = i * step < run_length && m + i * step < product.shape.m;
    pieces.own[i] = static_cast<u32>(m + i * step);
    pieces.offsets[i] = is_inside ? d.rows.offset_of(pieces.own[i]) : outside_d;
  }
  return pieces;
}

template <class T, int Width, class Scalar>
TSM_FUNCTION Pack<T, Width> narrowed_piece(const Scalar* values) {
  constexpr bool has_pairs = sizeof(T) == 2 && Width > 1;
  Pack<Choose<has_pairs, u32, T>, has_pairs ? Width / 2 : Width> piece;
  TSM_UNROLL
  for (int i = 0; i < Width; i += has_pairs ? 2 : 1) {
    if constexpr (has_pairs) {
      piece[i / 2] = narrow_pair<T>(values[i], values[i + 1]);
    } else {
      piece[i] = narrow<T>(values[i]);
    }
  }
  return same_bits<Pack<T, Width>>(piece);
}

template <int Width, class T, class Scalar, int Count, Axis Along>
TSM_FUNCTION void store_pieces(Global<T> origin, const ScatteredPieces<Count, Along>& pieces,
                               const Pack<Scalar, Count * Width>& values) {
  const Global<T> first = opaque(origin + Elements{pieces.base});
  TSM_UNROLL
  for (int i = 0; i < Count; ++i) {
    const Pack<T, Width> piece = narrowed_piece<T, Width>(&values[i * Width]);
    if (pieces.has(i)) store((first + Elements{pieces.offsets[i]}).template as<Pack<T, Width>>(), piece);
  }
}

}  // namespace tsm
