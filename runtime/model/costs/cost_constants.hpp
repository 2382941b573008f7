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
  double wgmma_bytes_per_cycle = 5740;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 115;  // of f64
  double promotion_slowdown = 1.09;
  double lone_promotion_slowdown = 1.46;  // with no second consumer to take over the tensor cores
  double shared_bytes_per_cycle = 606;
  double k_block_cycles = 43;
  double least_wgmma_cycles = 13.7;  // however narrow the instruction
  double metadata_cycles = 36.2;
  double grouped_slowdown = 1;
  double power_slowdown = 0.16;        // when all the tensor cores are busy
  double contention_slowdown = 0.321;  // of a k-block, when no multiprocessor is idle

  // Its loads
  double load_cycles = 1050;           // from a free stage to a full one, which the other stages must cover
  double multicast_load_cycles = 155;  // more, since a stage must be free in every block
  double line_cycles = 1.17;           // for each line of a TMA box
  double multicast_line_share = 0.26;
  double skewed_line_slowdown = 1.45;
  double outside_line_cycles = 4.6;  // TMA makes zeros more slowly than it loads
  double edge_weight = 0.0952;       // of the blocks that have such lines, in a launch's time

  // Its stores
  double tile_start_cycles = 1350;
  double bulk_outputs_per_cycle = 31.6;
  double bulk_piece_cycles = 171;
  double direct_outputs_per_cycle = 8.88;
  double swapped_direct_slowdown = 1.9;
  double single_outputs_per_cycle = 1.75;  // for each warpgroup, like the next one
  double fused_outputs_per_cycle = 0.415;
  double small_piece_slowdown = 1.15;     // of those two
  double cluster_sums_per_cycle = 0.585;  // for each warpgroup
  double cluster_sum_cycles = 3140;

  // Its expression
  double expression_lanes = 212;  // instructions a cycle, of several warpgroups
  double lone_expression_lanes = 113;
  double step_cycles = 634;  // of the interpreter, for each piece
  double direct_read_instructions = 20.3;
  double input_piece_cycles = 100;  // for a piece of a matrix that it reads

  // What all blocks share
  double l2_bytes_per_microsecond = 19.8e6;
  double skewed_l2_slowdown = 3.78;
  double multicast_l2_slowdown = 1.81;
  double memory_bytes_per_microsecond = 4.57e6;
  double memory_latency_microseconds = 3.5;
  double skewed_read_slowdown = 0.136;
  double write_slowdown = 1.51;
  double skewed_write_slowdown = 1.79;
  double reread_share = 0.191;         // blocks drift apart, and then miss each other's lines in L2
  double idle_memory_slowdown = 0.15;  // few blocks cannot keep memory busy

  // A launch
  double launch_microseconds = 1.44;               // with an ordinary kernel before it and after it
  double cooperative_launch_microseconds = 0.107;  // more, without ping-pong
  double cluster_launch_microseconds = 0.457;
  double grouped_launch_microseconds = 0.535;  // for its large parameter
  double stream_k_slowdown = 1.26;
  double reduction_launch_microseconds = 0.922;
  double blocked_reduction_microseconds = 0.639;    // more, if the product leaves it no room to start in
  double reduction_bytes_per_microsecond = 2.94e6;  // of partial sums, which are written and read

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
