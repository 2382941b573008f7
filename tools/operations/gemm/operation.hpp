#pragma once

#include "tools/interface/operation.hpp"
#include "tools/operations/gemm/bench/benchmarker.hpp"
#include "tools/operations/gemm/check/checker.hpp"
#include "tools/operations/gemm/tune/result_format.hpp"
#include "tools/operations/gemm/tune/tuner.hpp"

namespace tilesmith {

inline Operation gemm_operation() {
  return {gemm_name, gemm_checker(), gemm_benchmarker(), &gemm_tuner(), &gemm_result_format()};
}

}  // namespace tilesmith
