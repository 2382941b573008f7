// An operand's part of a stage, and a wave's share of it.
#pragma once

#include "tsm/arch/amd.h"
#include "tsm/formats/stage_lines.h"
#include "tsm/schedules/block_tile.h"

namespace tsm {

// `Description` has the constants: axis, k_major, lines, vector_width and bytes, and the type Element. The
// stage keeps the orientation that the operand has in global memory.
//
// A wave's rows go to its instructions in groups. Those of a group take turns at its rows, so that a lane has
// `vector_width` neighbours. If that does not divide the instructions, the last groups are narrower.
template <class WaveGrid, class Description>
struct Staged : Description {
  using Block = WaveGrid;
  using Tile = typename Block::Tile;
  using Layout = typename Block::Instruction::Layout;
  using Description::axis;

  static constexpr int size = sizeof(typename Description::Element);
  static constexpr int rows = Tile::size(axis);
  static constexpr int wave_rows =
      Block::is_swapped == (axis == Axis::n) ? Block::warp_rows : Block::warp_columns;
  static constexpr int side = Layout::rows;
  static constexpr int instructions = wave_rows / side;
  static constexpr int run = Layout::right_run;  // the k that a lane has of one step

  static TSM_FUNCTION constexpr int group_width(int instruction) {
    if constexpr (Description::vector_width == 1) return 1;
    return lesser(Description::vector_width, 1 << (31 - __builtin_clz(instruction ^ instructions)));
  }
  static TSM_FUNCTION constexpr int group_start(int instruction) {
    return instruction & -group_width(instruction);
  }

  // Among the wave's.
  static TSM_FUNCTION constexpr int row(int instruction, int own_row) {
    const int first = group_start(instruction);
    return first * side + own_row * group_width(instruction) + instruction - first;
  }

  // A K-major stage has its rows in the order of the instructions.
  static TSM_FUNCTION u32 row_in(u32 line) {
    if constexpr (Description::vector_width == 1) return line;
    const u32 own = line % wave_rows;
    return line - own + row(own / side, own % side);
  }

  // Where this lane's run of the wave's first step starts. The waves that split K take turns at the steps.
  static TSM_FUNCTION int first_k() { return Block::split() * Layout::k + Layout::part(lane_index()) * run; }
  static TSM_FUNCTION constexpr int step_k(int step) { return step * Block::splits * Layout::k; }
};

// A k-block to fetch. One that is not needed, past the end of the work, arrives as zeros.
struct KBlock {
  int number;
  bool is_needed;
};

}  // namespace tsm
