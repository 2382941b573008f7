// The routines of level-3 BLAS. They have no results of their own: tune takes their products as GEMMs.
#pragma once

#include "tools/interface/operation.hpp"

namespace tilesmith {

const Checker& routine_checker();

// Each routine beside the same one of cuBLAS.
const Benchmarker& routine_benchmarker();

inline Operation level3_operation() { return {"level-3", routine_checker(), routine_benchmarker()}; }

}  // namespace tilesmith
