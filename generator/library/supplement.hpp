// Kernels for a type that a library was not made for, with the tiles of its nearest ones.
#pragma once

#include "generator/library/library_plan.hpp"

namespace tilesmith {

// A library that serves every call of this type by itself. An epilogue is compiled in where it can be.
LibraryPlan plan_supplement(const Table& catalogue, const ProblemType& type, const Target& target);

}  // namespace tilesmith
