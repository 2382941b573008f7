// What one block spends on one tile, in cycles, if nothing that all blocks share holds it up.
#pragma once

#include "runtime/model/costs/call_profile.hpp"
#include "runtime/model/costs/family_cost.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith {

class TileCost {
 public:
  // For one k-block's loads.
  struct Inflow {
    double usual;    // in the mean
    double at_edge;  // in the corner tile
  };

  // Both must outlive this.
  TileCost(const Tiling& tiling, const CostConstants& constants);

  Inflow inflow(const CallProfile& call, const WorkPlan& plan) const;

  // While so many blocks share the multiprocessor, and perhaps in a launch of one wave.
  double k_block(double inflow, int blocks = 1, bool is_lone_wave = false) const {
    const double latency = std::max(is_lone_wave ? lone_wave_latency_ : latency_, family_.lone_cycles);
    return tiling_.pace * nearly_longest(blocks * arithmetic_, blocks * inflow, latency);
  }
  double least_k_block() const { return least_k_block_; }          // on any call
  double tensor_k_block() const { return family_.tensor_cycles; }  // how long the tensor cores draw power

  double contention_slowdown() const { return family_.contention_slowdown; }
  double l2_slowdown() const { return family_.l2_slowdown; }

  // From a tile's sums to D, and to the workspace.
  double final_stores(const CallProfile& call) const;
  double partial_stores(const CallProfile& call) const;
  double expression_cycles(const CallProfile& call) const;  // what final_stores() has over a plain product's

 private:
  struct Operand {
    int rows;        // of a tile
    double lines;    // of a k-block; 0 if TMA does not load them
    double inside;   // cycles, if all lie inside the matrix and are aligned
    double outside;  // and if none does
    int cut_rows;    // the length of a line that runs along the rows; else 0
  };

  Operand operand(Side side) const;
  double latency(double multicast_cycles) const;
  Inflow inflow_of(const Operand& operand, i64 rows, i64 cluster_tiles, int cluster_rows, double skew) const;
  double staged_stores(const CallProfile& call) const;
  double expression_stores(const CallProfile& call) const;
  double share_inside_d(const Shape& shape) const;

  const Tiling& tiling_;
  const CostConstants& constants_;
  FamilyCost family_;
  Operand a_;
  Operand b_;
  double arithmetic_;
  double latency_;
  double lone_wave_latency_;
  double least_k_block_;
};

}  // namespace tilesmith
