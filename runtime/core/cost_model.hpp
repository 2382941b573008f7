#pragma once

#include <span>

#include "runtime/core/work_plan.hpp"

namespace tilesmith {

struct Estimate {
  Division division;
  double microseconds;  // roughly, on an H100: good for ranking kernels against each other
};

// The cost with the solution's sharing of K, cut down to what slices and workspace allow. Where it leaves the
// splits open, with the best number of them.
Estimate estimate(const Tiling& tiling, const Shape& shape, const Solution& solution, u64 workspace_bytes,
                  int multiprocessors);

// The cost of products that share one launch.
double group_microseconds(const Tiling& tiling, std::span<const Shape> shapes, int multiprocessors);

}  // namespace tilesmith
