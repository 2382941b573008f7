// A tensor as a dense operand that all threads of a block copy to a stage.
#pragma once

#include "tsm/operands/copies.h"
#include "tsm/operands/dense_view.h"
#include "tsm/operands/indexed/source.h"

namespace tsm {

// It has the members of DenseByThreads. A thread keeps the offsets of its rows for the whole tile.
template <class Block, Axis RowAxis, class T, class Lines>
class IndexedByThreads {
  using Source = IndexedSource<typename Block::Tile, RowAxis, T, Lines::k_major>;
  using Pieces = Cover<Source::lines, Source::length / Source::width, Block::threads>;
  static constexpr int own_rows = Lines::k_major ? Pieces::passes : 1;

 public:
  static constexpr int bytes = Lines::bytes;
  using View = DenseView<T, Lines::k_major, Lines::pitch, Lines::is_swizzled>;
  using InFlight = Copies<Pieces::passes, true>;

  TSM_FUNCTION IndexedByThreads(const OperandOf& of, const ProductShape& shape, const Work& work)
      : source_(of, shape, work) {
    TSM_UNROLL
    for (int i = 0; i < own_rows; ++i) rows_[i] = source_.row_offset(Lines::k_major ? line_of(i) : along());
  }

  static TSM_FUNCTION View view(Shared<Untyped> stage) { return {stage}; }

  template <bool Unrolled = true>
  TSM_FUNCTION void fetch(InFlight& /*copies*/, Shared<Untyped> stage, LogicalK k) const {
    if (allows_whole()) return fetch_pieces<false>(view(stage), static_cast<int>(k.value));
    source_.template copy_singly<Block::threads>(
        static_cast<int>(k.value), [](int line) { return line; },
        [&](int line, int at) { return view(stage).in_line(line, at); });
  }

  TSM_FUNCTION bool allows_whole() const { return source_.has_pieces(); }
  TSM_FUNCTION void fetch_whole(Shared<Untyped> stage, LogicalK k) const {
    fetch_pieces<true>(view(stage), static_cast<int>(k.value));
  }

 private:
  static TSM_FUNCTION int line_of(int pass) { return Pieces::first_line() + pass * Pieces::pass_lines; }
  static TSM_FUNCTION int along() { return Pieces::piece() * Source::width; }

  template <bool IsWhole>
  TSM_FUNCTION void fetch_pieces(const View& view, int first_k) const {
    Global<T> of_k{};
    bool is_inside = true;
    TSM_UNROLL
    for (int pass = 0; pass < Pieces::passes; ++pass) {
      if (pass == 0 || !Lines::k_major) {
        const int k = first_k + (Lines::k_major ? along() : line_of(pass));
        is_inside = IsWhole || source_.has_k(k);
        of_k = source_.at(is_inside ? k : 0);
      }
      if (!Pieces::takes_part(pass)) continue;
      const auto to = view.in_line(line_of(0), along(), pass * Pieces::pass_lines, 0).template as<Untyped>();
      copy_async<16>(to, (of_k + Elements{rows_[pass % own_rows]}).template as<Untyped>(),
                     is_inside ? 16 : 0);
    }
  }

  Source source_;
  int rows_[own_rows];
};

}  // namespace tsm
