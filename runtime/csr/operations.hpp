// The calls of csr.h, which throw.
#pragma once

#include "runtime/csr/plan.hpp"

namespace tilesmith::csr {

void validate(Plan& plan, const tsm_matrix* matrix, std::uint32_t flags, Stream stream);
void convert(Plan& plan, const tsm_matrix* given, tsm_matrix* result, std::uint32_t flags, Stream stream);

// `operation` is SpMV or SpMM.
void analyse(Plan& plan, Operation operation, const tsm_matrix* given, Stream stream);
void spmv(const Plan& plan, double alpha, const tsm_matrix* given, const void* x, double beta, void* y,
          Stream stream);
void spmm(const Plan& plan, double alpha, const tsm_matrix* a, const tsm_matrix* x, double beta,
          const tsm_matrix* y, Stream stream);

void spgemm_symbolic(Plan& plan, const tsm_matrix* left, const tsm_matrix* right, tsm_matrix* result,
                     Stream stream);
void spgemm_numeric(const Plan& plan, const tsm_matrix* left, const tsm_matrix* right,
                    const tsm_matrix* result, Stream stream);

}  // namespace tilesmith::csr
