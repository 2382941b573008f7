#pragma once

#include "generator/families/family.hpp"

namespace tilesmith {

// The kernels with which the level-3 routines of a type sweep diagonal blocks.
std::vector<KernelPlan> sweep_plans(DataType type, const Target& target);

}  // namespace tilesmith
