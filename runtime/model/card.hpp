#pragma once

#include "runtime/model/types.hpp"

namespace tilesmith {

// What selection knows of the GPU that it chooses for. A figure of 0 is not known.
struct Card {
  int multiprocessors = 0;
  std::string name = {};
  bool has_slow_f64 = false;                // its f64 units are cut down to a small share of its f32 rate
  double memory_bytes_per_microsecond = 0;  // at its peak
  u64 l2_bytes = 0;

  // A matrix of more would push all else out of L2.
  u64 large_bytes() const { return l2_bytes > 0 ? l2_bytes * 12 / 25 : u64{24} << 20; }
};

}  // namespace tilesmith
