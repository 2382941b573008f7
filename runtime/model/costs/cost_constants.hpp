#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tilesmith {

struct SurveyedGpu {
  std::string_view name;
  double memory_bytes_per_microsecond;  // at its peak
};
// They differ only in their memory.
constexpr std::array surveyed_gpus{SurveyedGpu{"NVIDIA H100 80GB HBM3", 3.352e6},
                                   SurveyedGpu{"NVIDIA H200", 4.814e6}};

// The cost model's constants, fitted to surveys of those GPUs, with the memory of the first. Overlapping
// times add up in part, so these are no physical limits. A library that is tuned on another GPU has them
// fitted to its own results.
struct CostConstants {
  // One block's arithmetic
  double wgmma_bytes_per_cycle = 5210;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 115;  // of f64
  double promotion_slowdown = 1.13;
  double lone_promotion_slowdown = 1.39;  // with no second consumer to take over the tensor cores
  double shared_bytes_per_cycle = 260;
  double k_block_cycles = 25.1;
  double least_wgmma_cycles = 15.5;  // however narrow the instruction
  double metadata_cycles = 42.1;
  double grouped_slowdown = 1.02;
  double power_slowdown = 0.0627;      // when all the tensor cores are busy
  double contention_slowdown = 0.221;  // of a k-block, when no multiprocessor is idle

  // Its loads
  double load_cycles = 909;            // from a free stage to a full one, which the other stages must cover
  double multicast_load_cycles = 147;  // more, since a stage must be free in every block
  double line_cycles = 1.21;           // for each line of a TMA box
  double multicast_line_share = 0.327;
  double skewed_line_slowdown = 0.921;
  double outside_line_cycles = 4.82;  // TMA makes zeros more slowly than it loads
  double edge_weight = 0.0855;        // of the blocks that have such lines, in a launch's time

  // Its stores
  double tile_start_cycles = 922;
  double bulk_outputs_per_cycle = 42.9;
  double bulk_piece_cycles = 149;
  double direct_outputs_per_cycle = 7.36;
  double swapped_direct_slowdown = 1.55;
  double single_outputs_per_cycle = 1.81;  // for each warpgroup, like the next one
  double fused_outputs_per_cycle = 0.484;
  double small_piece_slowdown = 1.21;     // of those two
  double cluster_sums_per_cycle = 0.715;  // for each warpgroup
  double cluster_sum_cycles = 3440;

  // Its expression
  double expression_lanes = 189;  // instructions a cycle, of several warpgroups
  double lone_expression_lanes = 129;
  double step_cycles = 768;  // of the interpreter, for each piece
  double direct_read_instructions = 12.2;
  double input_piece_cycles = 143;  // for a piece of a matrix that it reads

  // What all blocks share
  double l2_bytes_per_microsecond = 18e6;
  double skewed_l2_slowdown = 0.845;
  double multicast_l2_slowdown = 1.45;
  double memory_bytes_per_microsecond = 4.46e6;
  double memory_latency_microseconds = 1.93;
  double skewed_read_slowdown = 0.141;
  double write_slowdown = 1.65;
  double skewed_write_slowdown = 0.631;
  double reread_share = 0.186;          // blocks drift apart, and then miss each other's lines in L2
  double idle_memory_slowdown = 0.194;  // few blocks cannot keep memory busy

  // A launch
  double launch_microseconds = 2.26;               // with an ordinary kernel before it and after it
  double cooperative_launch_microseconds = 0.106;  // more, without ping-pong
  double cluster_launch_microseconds = 0.602;
  double grouped_launch_microseconds = 0.748;  // for its large parameter
  double stream_k_slowdown = 1.45;
  double reduction_launch_microseconds = 0.993;
  double blocked_reduction_microseconds = 0.76;     // more, if the product leaves it no room to start in
  double reduction_bytes_per_microsecond = 2.89e6;  // of partial sums, which are written and read

  CostConstants with_memory(double peak_bytes_per_microsecond) const {
    CostConstants scaled = *this;
    scaled.memory_bytes_per_microsecond *=
        peak_bytes_per_microsecond / surveyed_gpus.front().memory_bytes_per_microsecond;
    return scaled;
  }

  bool operator==(const CostConstants&) const = default;
};

#define TSM_NAMED(member) \
  std::pair<std::string_view, double CostConstants::*> { #member, &CostConstants::member }
constexpr std::array cost_constant_names{
    TSM_NAMED(wgmma_bytes_per_cycle),
    TSM_NAMED(mma_products_per_cycle),
    TSM_NAMED(promotion_slowdown),
    TSM_NAMED(lone_promotion_slowdown),
    TSM_NAMED(shared_bytes_per_cycle),
    TSM_NAMED(k_block_cycles),
    TSM_NAMED(least_wgmma_cycles),
    TSM_NAMED(metadata_cycles),
    TSM_NAMED(grouped_slowdown),
    TSM_NAMED(power_slowdown),
    TSM_NAMED(contention_slowdown),
    TSM_NAMED(load_cycles),
    TSM_NAMED(multicast_load_cycles),
    TSM_NAMED(line_cycles),
    TSM_NAMED(multicast_line_share),
    TSM_NAMED(skewed_line_slowdown),
    TSM_NAMED(outside_line_cycles),
    TSM_NAMED(edge_weight),
    TSM_NAMED(tile_start_cycles),
    TSM_NAMED(bulk_outputs_per_cycle),
    TSM_NAMED(bulk_piece_cycles),
    TSM_NAMED(direct_outputs_per_cycle),
    TSM_NAMED(swapped_direct_slowdown),
    TSM_NAMED(single_outputs_per_cycle),
    TSM_NAMED(fused_outputs_per_cycle),
    TSM_NAMED(small_piece_slowdown),
    TSM_NAMED(cluster_sums_per_cycle),
    TSM_NAMED(cluster_sum_cycles),
    TSM_NAMED(expression_lanes),
    TSM_NAMED(lone_expression_lanes),
    TSM_NAMED(step_cycles),
    TSM_NAMED(direct_read_instructions),
    TSM_NAMED(input_piece_cycles),
    TSM_NAMED(l2_bytes_per_microsecond),
    TSM_NAMED(skewed_l2_slowdown),
    TSM_NAMED(multicast_l2_slowdown),
    TSM_NAMED(memory_bytes_per_microsecond),
    TSM_NAMED(memory_latency_microseconds),
    TSM_NAMED(skewed_read_slowdown),
    TSM_NAMED(write_slowdown),
    TSM_NAMED(skewed_write_slowdown),
    TSM_NAMED(reread_share),
    TSM_NAMED(idle_memory_slowdown),
    TSM_NAMED(launch_microseconds),
    TSM_NAMED(cooperative_launch_microseconds),
    TSM_NAMED(cluster_launch_microseconds),
    TSM_NAMED(grouped_launch_microseconds),
    TSM_NAMED(stream_k_slowdown),
    TSM_NAMED(reduction_launch_microseconds),
    TSM_NAMED(blocked_reduction_microseconds),
    TSM_NAMED(reduction_bytes_per_microsecond),
};
#undef TSM_NAMED
static_assert(sizeof(CostConstants) == cost_constant_names.size() * sizeof(double));

}  // namespace tilesmith
