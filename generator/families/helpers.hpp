#pragma once

#include "generator/families/family.hpp"

namespace tilesmith {

// What a library needs beside its GEMM kernels, to serve this type.
std::vector<KernelPlan> helper_plans(const ProblemType& type, const Tiling& tiling, const Target& target);

}  // namespace tilesmith
