// What the cost model knows of each family of kernels.
#pragma once

#include <cmath>

#include "runtime/model/costs/cost_constants.hpp"
#include "runtime/model/kernel.hpp"

namespace tilesmith {

// Of times that overlap. A shorter one shows the more, the nearer it comes to the longest.
template <class... Times>
double softly_longest(Times... times) {
  return std::sqrt(std::sqrt(((times * times * (times * times)) + ...)));
}

// The same, where they overlap almost perfectly.
template <class... Times>
double nearly_longest(Times... times) {
  return std::sqrt(softly_longest((times * times)...));
}

struct FamilyCost {
  // Of one k-block. Unless TMA has producers of its own, this includes the loads.
  double arithmetic_cycles;
  double tensor_cycles = 0;  // in which the tensor cores draw power

  bool counts_tma_loads = false;
  int storing_warpgroups = 2;      // of one tile
  double contention_slowdown = 0;  // 0 where k-blocks were timed only on a full GPU
  double preparing_cycles = 0;     // from a stage's landing until it can be multiplied
  double lone_cycles = 0;          // of a k-block, however many blocks share the multiprocessor
  double l2_slowdown = 1;
};

FamilyCost family_cost(const Tiling& tiling, const CostConstants& constants);

// With its metadata, if the operand is compressed.
double k_block_bytes(const Tiling& tiling, Side side);

}  // namespace tilesmith
