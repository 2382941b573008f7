#pragma once

#include "generator/config/config.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

void read_short_form(const Node& root, Config& config);

}  // namespace tilesmith
