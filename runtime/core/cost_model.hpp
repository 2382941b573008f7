#pragma once

#include "runtime/core/work_plan.hpp"

namespace tilesmith {

struct Estimate {
  int splits;
  double microseconds;  // roughly, on an H100: good for ranking kernels against each other
};

// The cost with `splits` of K, cut down to what slices and workspace allow; with the best number if it is 0.
Estimate estimate(const Tiling& tiling, const Shape& shape, int splits, u64 workspace_bytes,
                  int multiprocessors);

}  // namespace tilesmith
