#pragma once

#include "generator/config/config.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

// A block of the short form that has the key Einsum.
void read_contraction_block(const Node& block, Config& config);

}  // namespace tilesmith
