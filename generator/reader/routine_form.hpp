#pragma once

#include "generator/config/config.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

// A block of the short form that has the key Routine.
void read_routine_block(const Node& block, Config& config);

}  // namespace tilesmith
