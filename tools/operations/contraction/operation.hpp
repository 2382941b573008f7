// Tensor contractions. They have no results of their own: tune takes their products as GEMMs.
#pragma once

#include "tools/interface/operation.hpp"

namespace tilesmith {

const Checker& contraction_checker();

// Each beside cuBLASLt's GEMM of the same size.
const Benchmarker& contraction_benchmarker();

inline Operation contraction_operation() {
  return {"contraction", contraction_checker(), contraction_benchmarker()};
}

}  // namespace tilesmith
