#pragma once

#include "generator/families/family.hpp"

namespace tilesmith {

// What a library needs beside its GEMM kernels, to serve this type.
std::vector<Helper> helpers_for(const ProblemType& type);

KernelPlan helper_plan(Helper helper, const ProblemType& type);

}  // namespace tilesmith
