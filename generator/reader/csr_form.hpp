#pragma once

#include "generator/config/config.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

// A block of the short form that has the key Operation.
void read_csr_block(const Node& block, Config& config);

}  // namespace tilesmith
