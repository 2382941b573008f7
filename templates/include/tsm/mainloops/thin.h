// Multiplies on the ordinary units, from global memory, for products that memory limits. A tile is one run of
// rows by a few columns. One thread has it, or `Lanes` take turns at the pieces of its K.
//
// Neighbouring tiles share their loads through L1, so there is no shared memory and no barrier.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

template <class Tile, class A, class B, class Sum, int Lanes>
class ThinLoop {
  static constexpr int columns = B::rows;
  static constexpr int round_k = Lanes * A::piece_k;  // in which each lane takes one piece
  static constexpr int rounds = Tile::depth / round_k;

  static_assert(A::rows == run_length && A::piece_k == B::piece_k && rounds * round_k == Tile::depth);

 public:
  struct Accumulators {
    // Registers can only be indexed by constants.
    TSM_FUNCTION Run<Sum> get(int column) const {
      Run<Sum> found = runs[0];
      TSM_UNROLL
      for (int known = 1; known < columns; ++known) {
        if (known == column) found = runs[known];
      }
      return found;
    }

    Run<Sum> runs[columns] = {};
  };

  // Every lane of the tile gets the sums.
  static TSM_FUNCTION void run(const Product& product, const Work& work, Accumulators& acc) {
    const A a(product.left.dense, work.batch, Tile::wide_start(Axis::m, work), product.shape.m);
    const B b(product.right.dense, work.batch, Tile::wide_start(Axis::n, work), product.shape.n);
    const i64 end = lesser(i64{work.end_k_block} * Tile::depth, product.shape.k);
    i64 k = i64{work.first_k_block} * Tile::depth;
    if (a.has_pieces() && b.has_pieces()) {
      by_pieces<rounds>(a, b, k, end, acc);
      if constexpr (rounds > 1) by_pieces<1>(a, b, k, end, acc);
    }
    by_elements(a, b, k, end, acc);
    add_lanes(acc);
  }

  static TSM_FUNCTION int lane() { return thread_index() % Lanes; }

 private:
  template <class FromA, class FromB>
  static TSM_FUNCTION void add_products(const FromA& from_a, const FromB& from_b, Accumulators& acc) {
    Run<Sum> rows;
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) rows[i] = from_a(i);
    TSM_UNROLL
    for (int j = 0; j < columns; ++j) {
      const Sum factor = from_b(j);
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) accumulate(acc.runs[j][i], rows[i] * factor);
    }
  }

  // As far as whole steps of so many rounds reach. A step's loads all go out before its first product.
  template <int Rounds>
  static TSM_FUNCTION void by_pieces(const A& a, const B& b, i64& k, i64 end, Accumulators& acc) {
    TSM_NO_UNROLL
    for (; k + Rounds * round_k <= end; k += Rounds * round_k) {
      typename A::Piece of_a[Rounds];
      typename B::Piece of_b[Rounds];
      TSM_UNROLL
      for (int round = 0; round < Rounds; ++round) {
        of_a[round] = a.piece(k + round * round_k + lane() * A::piece_k);
        of_b[round] = b.piece(k + round * round_k + lane() * A::piece_k);
      }
      TSM_UNROLL
      for (int step = 0; step < Rounds * A::piece_k; ++step) {
        const int round = step / A::piece_k;
        add_products([&](int i) { return a.value(of_a[round], i, step % A::piece_k); },
                     [&](int j) { return b.value(of_b[round], j, step % A::piece_k); }, acc);
      }
    }
  }

  static TSM_FUNCTION void by_elements(const A& a, const B& b, i64 first, i64 end, Accumulators& acc) {
    constexpr int in_flight = columns > 4 || sizeof(Sum) > 8 ? 1 : sizeof(Sum) > 4 ? 2 : 4;
    const auto add_at = [&](i64 k) {
      add_products([&](int i) { return a.element(i, k); }, [&](int j) { return b.element(j, k); }, acc);
    };
    i64 k = first + lane();
    TSM_NO_UNROLL
    for (; k + (in_flight - 1) * Lanes < end; k += in_flight * Lanes) {
      TSM_UNROLL
      for (int step = 0; step < in_flight; ++step) add_at(k + step * Lanes);
    }
    if constexpr (in_flight > 1) {
      TSM_NO_UNROLL
      for (; k < end; k += Lanes) add_at(k);
    }
  }

  static TSM_FUNCTION Sum from_lane(Sum own, int other) {
    if constexpr (is_complex<Sum>) {
      return {shuffle(own.re, other), shuffle(own.im, other)};
    } else {
      return shuffle(own, other);
    }
  }

  // In a fixed tree.
  static TSM_FUNCTION void add_lanes(Accumulators& acc) {
    TSM_NO_UNROLL
    for (int distance = Lanes / 2; distance > 0; distance /= 2) {
      TSM_UNROLL
      for (int i = 0; i < columns * run_length; ++i) {
        Sum& sum = acc.runs[i / run_length][i % run_length];
        accumulate(sum, from_lane(sum, lane_index() ^ distance));
      }
    }
  }
};

}  // namespace tsm
