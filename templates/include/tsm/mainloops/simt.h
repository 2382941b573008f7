// Multiplies on the ordinary arithmetic units. A block is 16 x 16 threads, and a thread holds runs of 4, 64
// apart.
//
// Shared memory: a k-block of A | a k-block of B, each with one line of sums' type for each k
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

// If it `InterleavesHalves`, it takes the rows of A's two halves in turns, for an epilogue that gates them.
template <class Tile, class A, class B, class Sum, bool InterleavesHalves>
class SimtLoop {
  static constexpr int runs_m = Tile::size(Axis::m) / 64;
  static constexpr int runs_n = Tile::size(Axis::n) / 64;

 public:
  static constexpr int threads = 256;

  // Where this thread's first run starts in the tile.
  static TSM_FUNCTION int first_m() { return thread_index() % 16 * run_length; }
  static TSM_FUNCTION int first_n() { return thread_index() / 16 * run_length; }

  struct Accumulators {
    static constexpr int count = runs_n * run_length * runs_m;  // of runs

    // Where a run starts, from the first.
    static TSM_FUNCTION int offset_m(int run) { return run % runs_m * 64; }
    static TSM_FUNCTION int offset_n(int run) { return run / runs_m / 4 * 64 + run / runs_m % 4; }

    // Registers can only be indexed by constants.
    TSM_FUNCTION Run<Sum> get(int run) const {
      Run<Sum> found{};
      TSM_UNROLL
      for (int known = 0; known < count; ++known) {
        if (known == run) found = runs[known / runs_m][known % runs_m];
      }
      return found;
    }

    Run<Sum> runs[runs_n * run_length][runs_m] = {};
  };

  static TSM_FUNCTION void run(const Product& product, const Work& work, Accumulators& acc) {
    for (int k_block = work.first_k_block; k_block < work.end_k_block; ++k_block) {
      fetch<A, Axis::m>(product.left, product.shape, work, LogicalK{Tile::depth} * k_block);
      fetch<B, Axis::n>(product.right, product.shape, work, LogicalK{Tile::depth} * k_block);
      sync_block();  // the k-block is complete
      TSM_NO_UNROLL
      for (int line = 0; line < Tile::depth; ++line) {
        Run<Sum> from_a[runs_m];
        Run<Sum> from_b[runs_n];
        TSM_UNROLL
        for (int i = 0; i < runs_m; ++i)
          from_a[i] = load(place(Axis::m, line, first_m() + 64 * i).template as<Run<Sum>>());
        TSM_UNROLL
        for (int j = 0; j < runs_n; ++j)
          from_b[j] = load(place(Axis::n, line, first_n() + 64 * j).template as<Run<Sum>>());
        TSM_UNROLL
        for (int j = 0; j < runs_n * run_length; ++j) {
          TSM_UNROLL
          for (int i = 0; i < runs_m * run_length; ++i)
            accumulate(acc.runs[j][i / 4][i % 4], from_a[i / 4][i % 4] * from_b[j / 4][j % 4]);
        }
      }
      sync_block();  // the k-block may be overwritten
    }
  }

 private:
  // Lines are padded by one run, so that threads which walk along K write to different banks.
  static TSM_FUNCTION constexpr int pitch(Axis axis) { return Tile::size(axis) + run_length; }
  static TSM_FUNCTION Shared<Sum> place(Axis axis, int line, int row) {
    const Shared<Sum> first = shared_memory().as<Sum>()[axis == Axis::m ? 0 : Tile::depth * pitch(Axis::m)];
    return first[line * pitch(axis) + row];
  }

  template <class Side, Axis RowAxis>
  static TSM_FUNCTION void fetch(const Operand& operand, const ProductShape& shape, const Work& work,
                                 LogicalK first_k) {
    constexpr int rows = Tile::size(RowAxis);
    const bool along_k = Side::runs_along_k(operand);
    const i64 first_row = Tile::wide_start(RowAxis, work);
    TSM_NO_UNROLL
    for (int i = thread_index(); i < rows * Tile::depth; i += threads) {
      const int row = along_k ? i / Tile::depth : i % rows;
      const int line = along_k ? i % Tile::depth : i / rows;
      const LogicalK k = first_k + LogicalK{line};
      const bool inside = first_row + row < shape.along(RowAxis) && k < LogicalK{shape.k};
      const i64 stored_row = InterleavesHalves && RowAxis == Axis::m
                                 ? (first_row + row + row % 2 * shape.m) / 2
                                 : first_row + row;
      store(place(RowAxis, line, row), inside ? widen(Side::get(operand, work.batch, stored_row, k)) : Sum{});
    }
  }
};

}  // namespace tsm
