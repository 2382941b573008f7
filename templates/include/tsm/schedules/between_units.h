#pragma once

#include "tsm/arch/hardware.h"

namespace tsm {

// By all threads. Blocks that share K trade sums through their stages, which the next unit's loads overwrite.
template <class Tile>
TSM_FUNCTION void meet_between_units() {
  if constexpr (Tile::cluster_k > 1) sync_cluster<true>();
}

}  // namespace tsm
