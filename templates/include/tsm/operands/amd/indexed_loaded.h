// A tensor as a dense operand, which passes through the registers on its way to a stage.
#pragma once

#include "tsm/operands/amd/staged.h"
#include "tsm/operands/indexed/source.h"

namespace tsm {

// It has the public members of BufferCopies. A thread keeps the offsets of its rows for the whole tile.
template <class Stage>
class IndexedByLoads {
  using T = typename Stage::Element;
  using Source = IndexedSource<typename Stage::Tile, Stage::axis, T, Stage::k_major>;
  using Data = Pack<u32, 4>;
  static constexpr int threads = Stage::Block::threads;
  static constexpr int line_pieces = Source::length / Source::width;
  static constexpr int pieces = Source::lines * line_pieces;
  static constexpr bool shares_k = Stage::k_major && threads % line_pieces == 0;  // among a thread's copies

 public:
  static constexpr int copies = ceil_div(pieces, threads);
  static constexpr bool is_direct = false;
  static constexpr int least_pending = 0;

  TSM_FUNCTION IndexedByLoads(const OperandOf& of, const ProductShape& shape, const Work& work)
      : source_(of, shape, work) {
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy)
      rows_[copy] = source_.row_offset(Stage::k_major ? Stage::row_in(line_of(copy)) : along(copy));
  }

  TSM_FUNCTION bool streams(int /*end_k_block*/) const { return source_.has_pieces(); }
  static TSM_FUNCTION void seek(int /*last_k_block*/) {}
  TSM_FUNCTION void step(KBlock k_block) {
    if constexpr (shares_k) shared_k_ = find_k(0, k_block);
  }

  TSM_FUNCTION void start(int copy, Shared<Untyped> /*stage*/, KBlock k_block) {
    const Global<T> of_k = shares_k ? shared_k_ : find_k(copy, k_block);
    data_[copy] = {};
    if (of_k) data_[copy] = load((of_k + Elements{rows_[copy]}).template as<Data>());
  }

  TSM_FUNCTION void land(int copy, Shared<Untyped> stage) const {
    if (pieces % threads == 0 || thread_index() + copy * threads < pieces)
      store(place(stage, line_of(copy), along(copy)).template as<Data>(), data_[copy]);
  }

  template <int Pending>
  static TSM_FUNCTION void wait() {}

  TSM_FUNCTION void start_edge(Shared<Untyped> stage, int k_block) {
    step({k_block, source_.has_pieces()});
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy) start(copy, stage, {k_block, source_.has_pieces()});
  }

  TSM_FUNCTION void land_edge(Shared<Untyped> stage, int k_block) const {
    if (!source_.has_pieces()) {
      return source_.template copy_singly<threads>(
          k_block * Stage::Tile::depth, [](u32 line) { return Stage::row_in(line); },
          [&](int line, int at) { return place(stage, line, at); });
    }
    TSM_UNROLL
    for (int copy = 0; copy < copies; ++copy) land(copy, stage);
  }

 private:
  static TSM_FUNCTION u32 piece_of(int copy) { return static_cast<u32>(thread_index() + copy * threads); }
  static TSM_FUNCTION int line_of(int copy) { return piece_of(copy) / line_pieces % Source::lines; }
  static TSM_FUNCTION int along(int copy) { return piece_of(copy) % line_pieces * Source::width; }
  static TSM_FUNCTION Shared<T> place(Shared<Untyped> stage, u32 line, u32 along) {
    return (stage + Bytes{Stage::lines().offset(line, along * Stage::size)}).template as<T>();
  }

  // Null where zeros stand in.
  TSM_FUNCTION Global<T> find_k(int copy, KBlock k_block) const {
    const int k = k_block.number * Stage::Tile::depth + (Stage::k_major ? along(copy) : line_of(copy));
    return k_block.is_needed && source_.has_k(k) ? source_.at(k) : Global<T>{};
  }

  Source source_;
  Global<T> shared_k_{};
  int rows_[copies];
  Data data_[copies];
};

}  // namespace tsm
