#pragma once

#include "generator/config/parameters.hpp"

namespace tilesmith {

// One warpgroup's sums, as its store sees them.
struct ConsumerSums {
  int bands;
  int columns;
  bool is_swapped;
  int teams;                   // that share the tile; 0 if the kernel cannot quantise D
  int spare_registers;         // beside them, once the products are done
  int finisher_registers = 0;  // 0 if the block has none for finishers
};

}  // namespace tilesmith
