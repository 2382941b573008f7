#pragma once

#include <array>
#include <string_view>
#include <utility>

namespace tilesmith {

// The cost model's constants. These were fitted to a search on an H100, so they are no physical limits; a
// tuned library has them fitted to its own results.
struct CostConstants {
  double wgmma_bytes_per_cycle = 3850;  // multiply-adds times the size of an input
  double mma_products_per_cycle = 115;  // of f64
  double sparse_speedup = 2;
  double promotion_slowdown = 1;
  double lone_promotion_slowdown = 1.7;  // with no second consumer to take over the tensor cores
  double load_cycles = 1200;             // from a free stage to a full one, which the other stages must cover
  double shared_bytes_per_cycle = 140;
  double l2_bytes_per_cycle = 66;      // to one multiprocessor
  double hidden_fill_share = 0.35;     // hidden traffic still costs power, and the card is short of power
  double inflow_bytes_per_cycle = 68;  // to one multiprocessor, multicast or not
  double stream_k_slowdown = 1.25;     // its workers are out of step, and share less in L2
  double held_output_share = 0.4;      // that shows, where output leaves under the next tile
  double tile_start_cycles = 200;
  double outputs_per_cycle = 8;
  double cluster_sum_cycles = 3000;
  double cluster_sums_per_cycle = 3;
  double launch_microseconds = 1.5;
  double memory_bytes_per_microsecond = 3.6e6;
  double overlap_loss = 0.25;  // the share that shows of one of two equal times that overlap
  double reduction_launch_microseconds = 1;
  double reduction_bytes_per_microsecond = 1.85e6;  // of partial sums, which are written and read

  bool operator==(const CostConstants&) const = default;
};

constexpr std::array<std::pair<std::string_view, double CostConstants::*>, 21> cost_constant_names{{
    {"wgmma_bytes_per_cycle", &CostConstants::wgmma_bytes_per_cycle},
    {"mma_products_per_cycle", &CostConstants::mma_products_per_cycle},
    {"sparse_speedup", &CostConstants::sparse_speedup},
    {"promotion_slowdown", &CostConstants::promotion_slowdown},
    {"lone_promotion_slowdown", &CostConstants::lone_promotion_slowdown},
    {"load_cycles", &CostConstants::load_cycles},
    {"shared_bytes_per_cycle", &CostConstants::shared_bytes_per_cycle},
    {"l2_bytes_per_cycle", &CostConstants::l2_bytes_per_cycle},
    {"hidden_fill_share", &CostConstants::hidden_fill_share},
    {"inflow_bytes_per_cycle", &CostConstants::inflow_bytes_per_cycle},
    {"stream_k_slowdown", &CostConstants::stream_k_slowdown},
    {"held_output_share", &CostConstants::held_output_share},
    {"tile_start_cycles", &CostConstants::tile_start_cycles},
    {"outputs_per_cycle", &CostConstants::outputs_per_cycle},
    {"cluster_sum_cycles", &CostConstants::cluster_sum_cycles},
    {"cluster_sums_per_cycle", &CostConstants::cluster_sums_per_cycle},
    {"launch_microseconds", &CostConstants::launch_microseconds},
    {"memory_bytes_per_microsecond", &CostConstants::memory_bytes_per_microsecond},
    {"overlap_loss", &CostConstants::overlap_loss},
    {"reduction_launch_microseconds", &CostConstants::reduction_launch_microseconds},
    {"reduction_bytes_per_microsecond", &CostConstants::reduction_bytes_per_microsecond},
}};

}  // namespace tilesmith
