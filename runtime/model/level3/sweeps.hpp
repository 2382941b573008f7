// The kernels that solve with diagonal blocks, or multiply by them.
#pragma once

#include "runtime/model/helpers.hpp"

namespace tilesmith {

struct SweepGeometry {
  Helper helper;
  bool solves;
  int rows;        // of a block
  int sides;       // right-hand ones, that a block of threads takes at once
  int lanes;       // that share one of those, where shared memory has room for so many columns
  int lane_bytes;  // that a lane holds of each of its rows; at least one value
};

// A small one leaves room for many blocks, a wide one keeps the units busy, and a narrow one has the shortest
// steps and the most rows for one launch.
inline constexpr SweepGeometry small_solver{Helper::solve_small, true, 32, 16, 8, 0};
inline constexpr SweepGeometry wide_solver{Helper::solve_wide, true, 128, 32, 8, 16};
inline constexpr SweepGeometry narrow_solver{Helper::solve_narrow, true, 256, 8, 32, 0};
inline constexpr SweepGeometry small_multiplier{Helper::multiply_small, false, 32, 16, 8, 0};
inline constexpr SweepGeometry wide_multiplier{Helper::multiply_wide, false, tsm::stair_step, 32, 8, 16};
inline constexpr std::array all_sweeps{small_solver, wide_solver, narrow_solver, small_multiplier,
                                       wide_multiplier};

}  // namespace tilesmith
