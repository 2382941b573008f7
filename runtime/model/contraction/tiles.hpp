// Cuts a copy of a tensor into the tiles of the permute kernel.
#pragma once

#include "runtime/model/contraction/contraction.hpp"

namespace tilesmith::contraction {

// Strides count elements.
struct Copy {
  struct Axis {
    i64 extent;
    i64 from;
    i64 to;
    Positions window_steps{};
  };

  u64 from;
  u64 to;
  int element_bytes;
  std::vector<Axis> axes = {};  // with extents above 1
  Windows windows = {};
};

// Throws TSM_INVALID_ARGUMENT if there are too many tiles.
tsm::Permutation permutation_for(Copy copy);

}  // namespace tilesmith::contraction
