// Conversions and products of sparse matrices.
#pragma once

#include "tools/interface/operation.hpp"

namespace tilesmith {

const Checker& csr_checker();

// Every geometry is timed on each matrix, and the fastest that is right wins.
const Tuner& csr_tuner();
const ResultFormat& csr_result_format();

// SpMV, SpMM with 32 columns and SpGEMM of each matrix, in f64, beside the fastest of cuSPARSE's algorithms.
const Benchmarker& csr_benchmarker();

inline Operation csr_operation() {
  return {"CSR", csr_checker(), csr_benchmarker(), &csr_tuner(), &csr_result_format()};
}

}  // namespace tilesmith
