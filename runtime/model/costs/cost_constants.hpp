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
  double wgmma_bytes_per_cycle = 5510;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 115;  // of f64
  double promotion_slowdown = 1.14;
  double lone_promotion_slowdown = 1.34;  // with no second consumer to take over the tensor cores
  double shared_bytes_per_cycle = 300;
  double k_block_cycles = 26.4;
  double least_wgmma_cycles = 15.6;  // however narrow the instruction
  double metadata_cycles = 26.5;
  double grouped_slowdown = 1.02;
  double power_slowdown = 0.0601;     // when all the tensor cores are busy
  double contention_slowdown = 0.26;  // of a k-block, when no multiprocessor is idle

  // Its loads
  double load_cycles = 832;            // from a free stage to a full one, which the other stages must cover
  double multicast_load_cycles = 131;  // more, since a stage must be free in every block
  double line_cycles = 1.31;           // for each line of a TMA box
  double multicast_line_share = 0.542;
  double skewed_line_slowdown = 1.45;
  double outside_line_cycles = 4.52;  // TMA makes zeros more slowly than it loads
  double edge_weight = 0.0703;        // of the blocks that have such lines, in a launch's time

  // Its stores
  double tile_start_cycles = 767;
  double bulk_outputs_per_cycle = 27.4;
  double bulk_piece_cycles = 160;
  double direct_outputs_per_cycle = 7.52;
  double swapped_direct_slowdown = 1.64;
  double single_outputs_per_cycle = 1.96;  // for each warpgroup, like the next one
  double fused_outputs_per_cycle = 0.497;
  double small_piece_slowdown = 1.29;    // of those two
  double cluster_sums_per_cycle = 0.65;  // for each warpgroup
  double cluster_sum_cycles = 3360;

  // Its expression
  double expression_lanes = 225;  // instructions a cycle, of several warpgroups
  double lone_expression_lanes = 125;
  double step_cycles = 759;         // of the interpreter, for each piece
  double staged_step_cycles = 500;  // the same, for each pass over staged sums
  double direct_read_instructions = 11.9;
  double input_piece_cycles = 148;  // for a piece of a matrix that it reads

  // What all blocks share
  double l2_bytes_per_microsecond = 19.4e6;
  double skewed_l2_slowdown = 0.863;
  double multicast_l2_slowdown = 1.66;
  double memory_bytes_per_microsecond = 4.54e6;
  double memory_latency_microseconds = 1.7;
  double skewed_read_slowdown = 0.136;
  double write_slowdown = 1.59;
  double skewed_write_slowdown = 0.63;
  double reread_share = 0.247;          // blocks drift apart, and then miss each other's lines in L2
  double idle_memory_slowdown = 0.256;  // few blocks cannot keep memory busy

  // A launch
  double launch_microseconds = 2.44;                // with an ordinary kernel before it and after it
  double cooperative_launch_microseconds = 0.0894;  // more, without ping-pong
  double cluster_launch_microseconds = 0.731;
  double grouped_launch_microseconds = 0.736;  // for its large parameter
  double stream_k_slowdown = 1.56;
  double reduction_launch_microseconds = 1.03;
  double blocked_reduction_microseconds = 0.884;    // more, if the product leaves it no room to start in
  double reduction_bytes_per_microsecond = 2.68e6;  // of partial sums, which are written and read

  // The dmma family
  double dmma_products_per_cycle = 158;
  double dmma_fragment_cycles = 0.938;  // for each value that a lane loads
  double dmma_k_block_cycles = 119;
  double dmma_lone_slowdown = 1.35;  // with one warp on each scheduler
  double dmma_tile_cycles = 305;
  double dmma_stored_bytes_per_cycle = 34.8;
  double dmma_l2_slowdown = 1.25;
  double mma_memory_slowdown = 1.4;  // beside it, where threads copy

  // Families that prepare their operands
  double transposed_patch_cycles = 170;
  double lane_loaded_slowdown = 1.05;
  double split_patch_cycles = 347;
  double split_k_block_cycles = 337;
  double prepared_l2_slowdown = 1.25;

  // The quantised family
  double decoding_cycles = 13.7;          // for one band and 16 k
  double e2m1_decoding_cycles = 6.26;     // more
  double int8_decoding_cycles = 3.8;      // likewise
  double f32_scaling_cycles = 11.1;       // likewise
  double decoding_latency_cycles = 21.1;  // likewise, with one warp on each scheduler
  double decoded_column_cycles = 0.23;    // likewise
  double decoded_k_block_cycles = 54.7;
  double block_scaled_slowdown = 1.05;
  double scaled_column_cycles = 0.6;        // for one band and k-block
  double column_scales_cycles = 130;        // more, where each column has its own scale
  double quantised_bytes_per_cycle = 62.9;  // into one multiprocessor
  double quantised_load_cycles = 1300;
  double quantised_contention_slowdown = 0.087;
  double quantised_memory_share = 0.669;  // of the rate above
  double quantised_tile_cycles = 1430;
  double quantised_outputs_per_cycle = 11.9;
  double quantised_sums_per_cycle = 6.12;  // to the workspace
  double quantised_cluster_cycles = 1240;
  double peer_sums_per_cycle = 1.36;
  double local_sums_per_cycle = 4.31;
  double quantised_reduction_microseconds = 2.22;
  double quantised_sum_bytes_per_microsecond = 3.62e6;
  double quantised_launch_microseconds = 2.7;

  // The thin family
  double thin_load_instructions = 17.9;  // for a piece, with its address
  double thin_element_instructions = 5;  // the same, for one element
  double thin_unit_instructions = 62.3;
  double thin_run_instructions = 11.2;  // to store it
  double thin_line_cycles = 0.863;      // of L1, for a load
  double thin_stored_line_cycles = 1.67;
  double thin_load_microseconds = 0.68;
  double thin_l2_bytes_per_microsecond = 9.41e6;
  double thin_memory_share = 0.72;         // of the rate above
  double thin_launch_microseconds = 2.52;  // more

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
    TSM_NAMED(staged_step_cycles),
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
    TSM_NAMED(dmma_products_per_cycle),
    TSM_NAMED(dmma_fragment_cycles),
    TSM_NAMED(dmma_k_block_cycles),
    TSM_NAMED(dmma_lone_slowdown),
    TSM_NAMED(dmma_tile_cycles),
    TSM_NAMED(dmma_stored_bytes_per_cycle),
    TSM_NAMED(dmma_l2_slowdown),
    TSM_NAMED(mma_memory_slowdown),
    TSM_NAMED(transposed_patch_cycles),
    TSM_NAMED(lane_loaded_slowdown),
    TSM_NAMED(split_patch_cycles),
    TSM_NAMED(split_k_block_cycles),
    TSM_NAMED(prepared_l2_slowdown),
    TSM_NAMED(decoding_cycles),
    TSM_NAMED(e2m1_decoding_cycles),
    TSM_NAMED(int8_decoding_cycles),
    TSM_NAMED(f32_scaling_cycles),
    TSM_NAMED(decoding_latency_cycles),
    TSM_NAMED(decoded_column_cycles),
    TSM_NAMED(decoded_k_block_cycles),
    TSM_NAMED(block_scaled_slowdown),
    TSM_NAMED(scaled_column_cycles),
    TSM_NAMED(column_scales_cycles),
    TSM_NAMED(quantised_bytes_per_cycle),
    TSM_NAMED(quantised_load_cycles),
    TSM_NAMED(quantised_contention_slowdown),
    TSM_NAMED(quantised_memory_share),
    TSM_NAMED(quantised_tile_cycles),
    TSM_NAMED(quantised_outputs_per_cycle),
    TSM_NAMED(quantised_sums_per_cycle),
    TSM_NAMED(quantised_cluster_cycles),
    TSM_NAMED(peer_sums_per_cycle),
    TSM_NAMED(local_sums_per_cycle),
    TSM_NAMED(quantised_reduction_microseconds),
    TSM_NAMED(quantised_sum_bytes_per_microsecond),
    TSM_NAMED(quantised_launch_microseconds),
    TSM_NAMED(thin_load_instructions),
    TSM_NAMED(thin_element_instructions),
    TSM_NAMED(thin_unit_instructions),
    TSM_NAMED(thin_run_instructions),
    TSM_NAMED(thin_line_cycles),
    TSM_NAMED(thin_stored_line_cycles),
    TSM_NAMED(thin_load_microseconds),
    TSM_NAMED(thin_l2_bytes_per_microsecond),
    TSM_NAMED(thin_memory_share),
    TSM_NAMED(thin_launch_microseconds),
};
#undef TSM_NAMED
static_assert(sizeof(CostConstants) == cost_constant_names.size() * sizeof(double));

}  // namespace tilesmith
