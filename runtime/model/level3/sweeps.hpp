// The kernels that solve with diagonal blocks, or multiply by them.
#pragma once

#include "runtime/model/helpers.hpp"

namespace tilesmith {

enum class SweepKind {
  small,  // it leaves room for many blocks
  wide,   // it keeps the arithmetic units busy
  narrow  // it has the shortest steps, and the most rows for one launch
};

struct SweepGeometry {
  Helper helper;
  SweepKind kind;
  bool solves;
  int rows;   // of a block
  int sides;  // right-hand ones, that a block of threads can take at once
};

inline constexpr SweepGeometry small_solver{Helper::solve_small, SweepKind::small, true, 32, 16};
inline constexpr SweepGeometry wide_solver{Helper::solve_wide, SweepKind::wide, true, 128, 64};
inline constexpr SweepGeometry narrow_solver{Helper::solve_narrow, SweepKind::narrow, true, 256, 8};
inline constexpr SweepGeometry small_multiplier{Helper::multiply_small, SweepKind::small, false, 32, 16};
inline constexpr SweepGeometry wide_multiplier{Helper::multiply_wide, SweepKind::wide, false, tsm::stair_step,
                                               64};
inline constexpr std::array all_sweeps{small_solver, wide_solver, narrow_solver, small_multiplier,
                                       wide_multiplier};

}  // namespace tilesmith
