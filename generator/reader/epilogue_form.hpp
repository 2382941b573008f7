#pragma once

#include "generator/config/grid.hpp"
#include "generator/config/node.hpp"

namespace tilesmith {

// The key Epilogue. Each of its values is a mapping of Name, Inputs and Outputs, or all of that on one line.
template <class Value>
typename Grid<Value>::Axis epilogue_axis(const Node& entry);

}  // namespace tilesmith
