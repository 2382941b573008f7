#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tilesmith {

constexpr std::string_view surveyed_gpu = "NVIDIA H100 80GB HBM3";

// The cost model's constants, fitted to a survey of that GPU. Overlapping times add up in part, so these
// are no physical limits. A tuned library has them fitted to its own results.
struct CostConstants {
  // One block's arithmetic
  double wgmma_bytes_per_cycle = 5570;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 115;  // of f64
  double promotion_slowdown = 1.2;
  double lone_promotion_slowdown = 2;  // with no second consumer to take over the tensor cores
  double shared_bytes_per_cycle = 150;
  double slice_cycles = 32;
  double metadata_cycles = 44;
  double power_slowdown = 0.25;  // when all the tensor cores are busy

  // Its loads
  double load_cycles = 1090;           // from a free stage to a full one, which the other stages must cover
  double multicast_load_cycles = 610;  // more, since a stage must be free in every block
  double line_cycles = 1.54;           // for each line of a TMA box
  double multicast_line_share = 0.48;
  double skewed_line_slowdown = 0.77;
  double outside_line_cycles = 5.1;  // TMA makes zeros more slowly than it loads
  double edge_weight = 0.15;         // of the blocks that have such lines, in a launch's time

  // Its stores
  double tile_start_cycles = 570;
  double bulk_outputs_per_cycle = 43;
  double bulk_piece_cycles = 175;
  double direct_outputs_per_cycle = 5.2;
  double single_outputs_per_cycle = 2.2;  // for each warpgroup, like the next two
  double fused_outputs_per_cycle = 0.46;
  double cluster_sums_per_cycle = 0.6;
  double cluster_sum_cycles = 3330;

  // What all blocks share
  double l2_bytes_per_microsecond = 12.7e6;
  double skewed_l2_slowdown = 0.79;
  double memory_bytes_per_microsecond = 4.33e6;
  double memory_latency_microseconds = 1.4;
  double skewed_read_slowdown = 0.15;
  double write_slowdown = 1.23;
  double skewed_write_slowdown = 0.64;
  double reread_share = 0.55;          // blocks drift apart, and then miss each other's lines in L2
  double idle_memory_slowdown = 0.37;  // few blocks cannot keep memory busy

  // A launch
  double cluster_launch_microseconds = 0.26;
  double late_start_microseconds = 0.45;  // of blocks that find no room beside the previous kernel
  double late_prefetch_microseconds_per_mib = 0.078;
  double stream_k_slowdown = 1.2;
  double reduction_launch_microseconds = 1.53;
  double crowded_reduction_microseconds = 1.04;     // more, if the product leaves it no room to start in
  double reduction_bytes_per_microsecond = 2.96e6;  // of partial sums, which are written and read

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
    TSM_NAMED(slice_cycles),
    TSM_NAMED(metadata_cycles),
    TSM_NAMED(power_slowdown),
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
    TSM_NAMED(single_outputs_per_cycle),
    TSM_NAMED(fused_outputs_per_cycle),
    TSM_NAMED(cluster_sums_per_cycle),
    TSM_NAMED(cluster_sum_cycles),
    TSM_NAMED(l2_bytes_per_microsecond),
    TSM_NAMED(skewed_l2_slowdown),
    TSM_NAMED(memory_bytes_per_microsecond),
    TSM_NAMED(memory_latency_microseconds),
    TSM_NAMED(skewed_read_slowdown),
    TSM_NAMED(write_slowdown),
    TSM_NAMED(skewed_write_slowdown),
    TSM_NAMED(reread_share),
    TSM_NAMED(idle_memory_slowdown),
    TSM_NAMED(cluster_launch_microseconds),
    TSM_NAMED(late_start_microseconds),
    TSM_NAMED(late_prefetch_microseconds_per_mib),
    TSM_NAMED(stream_k_slowdown),
    TSM_NAMED(reduction_launch_microseconds),
    TSM_NAMED(crowded_reduction_microseconds),
    TSM_NAMED(reduction_bytes_per_microsecond),
};
#undef TSM_NAMED
static_assert(sizeof(CostConstants) == cost_constant_names.size() * sizeof(double));

}  // namespace tilesmith
