#pragma once

#include <limits>
#include <span>

#include "runtime/core/work_plan.hpp"

namespace tilesmith {

struct Estimate {
  Division division;
  double microseconds = 0;  // good for ranking kernels against each other

  // Its parts. The first two overlap.
  double compute = 0;
  double memory = 0;
  double reduction = 0;
  double waves = 0;  // units of work for each cluster that runs at once
};

// What one kernel's launches cost. All that does not depend on the shape is worked out once.
class KernelCost {
 public:
  // Both must outlive this.
  KernelCost(const Tiling& tiling, const CostConstants& constants);

  // The cost with the solution's sharing of K, cut down to what slices and workspace allow. Where it leaves
  // that open, with the best split or stream-K; then a launch that cannot beat `to_beat` is not searched.
  Estimate estimate(const Shape& shape, const Solution& solution, u64 workspace_bytes, int multiprocessors,
                    double to_beat = std::numeric_limits<double>::infinity()) const;

  // The cost of products that share one launch.
  double group_microseconds(std::span<const Shape> shapes, int multiprocessors) const;

 private:
  double unit_cycles(i64 slices) const;
  double memory_microseconds(const Shape& shape) const;
  double overlapped(double compute, double memory) const;
  Estimate with(const WorkPlan& plan, const Division& division, int slots, double memory) const;

  const Tiling& tiling_;
  const CostConstants& constants_;
  double slice_cycles_;
  double finishing_cycles_;
  double hidden_cycles_;  // of those, by the next tile
  double a_bytes_;        // for each element
  double b_bytes_;
};

// With an H100's constants.
Estimate estimate(const Tiling& tiling, const Shape& shape, const Solution& solution, u64 workspace_bytes,
                  int multiprocessors);

}  // namespace tilesmith
