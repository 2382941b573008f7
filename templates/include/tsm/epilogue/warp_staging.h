// A warp's sums in shared memory, where any lane can take a run of them.
#pragma once

#include "tsm/arch/mma_layouts.h"
#include "tsm/epilogue/runs.h"

namespace tsm {

// A piece of the warp's part at a time, as a few lines that run along M. The warps that split its K have one
// each.
template <class Block, class Accumulators>
class WarpStaging {
  using Sum = typename Accumulators::Sum;
  using Layout = typename Accumulators::Layout;

  static constexpr int side =
      Block::is_swapped ? Layout::rows : Layout::columns;  // of an instruction, along N
  static constexpr int halves = side > 16 ? 2 : 1;

 public:
  static constexpr int pieces = (Block::is_swapped ? Accumulators::down : Accumulators::across) * halves;
  static constexpr int lines = side / halves;
  static constexpr int line_runs = (Block::is_swapped ? Block::warp_columns : Block::warp_rows) / run_length;

  TSM_FUNCTION explicit WarpStaging(Shared<Untyped> memory = shared_memory())
      : first_(memory.as<Sum>()[Block::part() * lines * pitch]), split_(Block::split()) {}

  // Where a piece's line lies along N, in the warp's part.
  static TSM_FUNCTION int column(int piece, int line) {
    const int own = piece % halves * lines + line;
    return Block::is_swapped ? Accumulators::row(piece / halves, own)
                             : Accumulators::column(piece / halves, own);
  }

  TSM_FUNCTION void write(const Accumulators& acc, int piece) const {
    const int first = piece % halves * lines;
    const int lane = lane_index();
    if (halves > 1 && !Block::is_swapped && Layout::sum(lane, 0).along / lines != piece % halves) return;
    TSM_UNROLL
    for (int block = 0; block < (Block::is_swapped ? Accumulators::across : Accumulators::down); ++block) {
      TSM_UNROLL
      for (int q = 0; q < Layout::sums; ++q) {
        const Spot spot = Layout::sum(lane, q);
        if constexpr (!Block::is_swapped) {
          store(place(split_, spot.along - first, Accumulators::row(block, spot.row)),
                acc.get(block, piece / halves, q));
        } else if (q * halves / Layout::sums == piece % halves) {
          store(place(split_, spot.row - first, Accumulators::column(block, spot.along)),
                acc.get(piece / halves, block, q));
        }
      }
    }
  }

  // The same in a rolled loop. Registers can only be indexed by constants.
  TSM_FUNCTION void write_any(const Accumulators& acc, int piece) const {
    TSM_UNROLL
    for (int known = 0; known < pieces; ++known) {
      if (known == piece) write(acc, known);
    }
  }

  // Of all the splits, in the order of K.
  TSM_FUNCTION Run<Sum> total(int line, int offset) const {
    Run<Sum> sums = load(place(0, line, offset).template as<Run<Sum>>());
    TSM_UNROLL
    for (int split = 1; split < Block::splits; ++split)
      add(sums, load(place(split, line, offset).template as<Run<Sum>>()));
    return sums;
  }

  // One sum, where K is not split.
  TSM_FUNCTION Sum single(int line, int offset) const { return load(place(0, line, offset)); }

  static TSM_FUNCTION void sync() { Block::splits > 1 ? sync_block() : sync_warp(); }

 private:
  static constexpr int pitch = (line_runs + 1) * run_length;

  TSM_FUNCTION Shared<Sum> place(int split, int line, int offset) const {
    return first_[split * Block::tile_warps * lines * pitch + line * pitch + offset];
  }

  Shared<Sum> first_;
  int split_;
};

}  // namespace tsm
