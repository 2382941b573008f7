// How long a launch takes: its blocks' own times, in waves, against what L2 and memory can deliver.
#pragma once

#include <limits>
#include <span>

#include "runtime/model/costs/tile_cost.hpp"

namespace tilesmith {

constexpr double microseconds_per_cycle = 1.0 / 1800;

inline double real(i64 value) { return static_cast<double>(value); }

struct Estimate {
  Division division;
  double microseconds = 0;  // good for ranking kernels against each other

  // Its parts. The first two overlap.
  double compute = 0;
  double memory = 0;
  double reduction = 0;
  double waves = 0;  // units of work for each cluster that runs at once
};

// What one kernel's launches cost. All that does not depend on the call is worked out once.
class KernelCost {
 public:
  // Both must outlive this.
  KernelCost(const Tiling& tiling, const CostConstants& constants);

  // The cost with the solution's sharing of K, cut down to what k-blocks and workspace allow. Where it leaves
  // that open, with the best split or stream-K. What cannot beat `to_beat` is not worked out, and is
  // infinite.
  Estimate estimate(const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                    int multiprocessors, double to_beat = std::numeric_limits<double>::infinity()) const;

  // The same without the passes over D that follow.
  Estimate product_estimate(const CallProfile& call, const Solution& solution, u64 workspace_bytes,
                            int multiprocessors, double to_beat) const;

  // The cost of products that share one launch.
  double group_microseconds(std::span<const CallProfile> calls, int multiprocessors) const;

 private:
  class Launch;

  double passes_microseconds(const CallProfile& call) const;
  static double input_bytes(const CallProfile& call);
  double output_bytes(const CallProfile& call) const;
  double unit_cycles(double multiplying, double storing) const;

  const Tiling& tiling_;
  const CostConstants& constants_;
  TileCost tile_;
  double d_bytes_;  // for each element
};

// How many clusters run at once, with one block on each multiprocessor.
int cluster_slots(const Tiling& tiling, int multiprocessors);

// Of the copies that some kernels need first.
double copy_microseconds(u64 copy_bytes, const CostConstants& constants);

// What EarlyPrefetch: auto comes to.
int usual_prefetch_mib(const Shape& shape);

// With an H100's constants.
Estimate estimate(const Tiling& tiling, const CallProfile& call, const Solution& solution,
                  u64 workspace_bytes, int multiprocessors);

}  // namespace tilesmith
