// How a launch uses L2: what it should not keep, and what it gets ahead of time.
#pragma once

#include "runtime/gemm/gemm_call.hpp"

namespace tilesmith {

struct TrafficPlan {
  tsm::Traffic a;
  tsm::Traffic b;
  int early_k_blocks;
};

// A large matrix that passes through once should not push out of L2 what will be used again.
tsm::CacheHint hint_for(const Card& card, const Matrix& matrix, bool passes_once);

TrafficPlan plan_traffic(const Card& card, const GemmCall& call, const Tiling& tiling,
                         const Solution& solution, const tsm::Schedule& schedule, int resident_clusters);

}  // namespace tilesmith
