// The routes whose one product is indexed: its kernel gathers the operands that stay in place, and scatters
// D.
#pragma once

#include "runtime/model/contraction/route.hpp"

namespace tilesmith::contraction {

// Nothing if no kernel could take it.
std::optional<Route> indexed_route(const Contraction& whole, Copies copies, bool is_swapped);

}  // namespace tilesmith::contraction
