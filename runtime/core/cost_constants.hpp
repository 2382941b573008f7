#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tilesmith {

// The cost model's constants. These are an H100's, from its data sheet and rough trials; a tuned library has
// them fitted to its results.
struct CostConstants {
  double wgmma_bytes_per_cycle = 4096;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 128;  // of f64
  double sparse_speedup = 2;
  double promotion_slowdown = 1.1;
  double lone_promotion_slowdown = 1.6;  // with no second consumer to take over the tensor cores
  double two_stage_slowdown = 1.25;      // two stages cannot cover the latency of a load
  double shared_bytes_per_cycle = 128;
  double l2_bytes_per_cycle = 60;   // to one multiprocessor
  double hidden_fill_share = 0.05;  // hidden traffic still costs power, and the card is short of power
  double tile_start_cycles = 600;
  double outputs_per_cycle = 16;
  double cluster_sum_cycles = 2500;
  double memory_bytes_per_microsecond = 3.0e6;
  double overlap_loss = 0.1;  // the share of the shorter of computing and memory traffic that shows
  double reduction_launch_microseconds = 1.5;
  double reduction_bytes_per_microsecond = 1.5e6;  // of partial sums, which are written and read

  bool operator==(const CostConstants&) const = default;
};

constexpr std::array<std::pair<std::string_view, double CostConstants::*>, 16> cost_constant_names{{
    {"wgmma_bytes_per_cycle", &CostConstants::wgmma_bytes_per_cycle},
    {"mma_products_per_cycle", &CostConstants::mma_products_per_cycle},
    {"sparse_speedup", &CostConstants::sparse_speedup},
    {"promotion_slowdown", &CostConstants::promotion_slowdown},
    {"lone_promotion_slowdown", &CostConstants::lone_promotion_slowdown},
    {"two_stage_slowdown", &CostConstants::two_stage_slowdown},
    {"shared_bytes_per_cycle", &CostConstants::shared_bytes_per_cycle},
    {"l2_bytes_per_cycle", &CostConstants::l2_bytes_per_cycle},
    {"hidden_fill_share", &CostConstants::hidden_fill_share},
    {"tile_start_cycles", &CostConstants::tile_start_cycles},
    {"outputs_per_cycle", &CostConstants::outputs_per_cycle},
    {"cluster_sum_cycles", &CostConstants::cluster_sum_cycles},
    {"memory_bytes_per_microsecond", &CostConstants::memory_bytes_per_microsecond},
    {"overlap_loss", &CostConstants::overlap_loss},
    {"reduction_launch_microseconds", &CostConstants::reduction_launch_microseconds},
    {"reduction_bytes_per_microsecond", &CostConstants::reduction_bytes_per_microsecond},
}};

}  // namespace tilesmith
