// The forms of GEMM that both vendors export. The including file defines `sonames`.
#pragma once

#include "runtime/shims/blas_call.hpp"

// Serves the BlasCall that follows `arguments`, or passes those on.
#define TSM_INTERCEPT(name, arguments, ...)                                                               \
  TSM_NOTE_CALLER;                                                                                        \
  const std::optional<int> status = serve(#name, [&] {                                                    \
    return vendor::describe(handle, {trans_a, trans_b, m, n, k, __VA_ARGS__});                            \
  });                                                                                                     \
  return status ? *status                                                                                 \
                : pass_on(TSM_ORIGINAL(sonames, decltype(name), name), handle, trans_a, trans_b, m, n, k, \
                          TSM_LIST arguments)
#define TSM_LIST(...) __VA_ARGS__
#define TSM_ENTRY(name, ...)                                                               \
  extern "C" TSM_API int name(void* handle, int trans_a, int trans_b, int m, int n, int k, \
                              const void* alpha, __VA_ARGS__)

#define TSM_GEMM(name, type)                                                                            \
  TSM_ENTRY(name, const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) { \
    TSM_INTERCEPT(name, (alpha, a, lda, b, ldb, beta, c, ldc), 1, alpha, beta, {a, type, lda, 0},       \
                  {b, type, ldb, 0}, {c, type, ldc, 0}, std::nullopt);                                  \
  }

#define TSM_GEMM_STRIDED(name, type)                                                                         \
  TSM_ENTRY(name, const void* a, int lda, long long stride_a, const void* b, int ldb, long long stride_b,    \
            const void* beta, void* c, int ldc, long long stride_c, int batch) {                             \
    TSM_INTERCEPT(name, (alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch), batch,   \
                  alpha, beta, {a, type, lda, stride_a}, {b, type, ldb, stride_b}, {c, type, ldc, stride_c}, \
                  std::nullopt);                                                                             \
  }

#define TSM_GEMM_EX(name)                                                                                   \
  TSM_ENTRY(name, const void* a, int a_type, int lda, const void* b, int b_type, int ldb, const void* beta, \
            void* c, int c_type, int ldc, int compute, int algorithm) {                                     \
    TSM_INTERCEPT(name, (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute, algorithm),  \
                  1, alpha, beta, {a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0}, compute);  \
  }

#define TSM_GEMM_STRIDED_EX(name)                                                                            \
  TSM_ENTRY(name, const void* a, int a_type, int lda, long long stride_a, const void* b, int b_type,         \
            int ldb, long long stride_b, const void* beta, void* c, int c_type, int ldc, long long stride_c, \
            int batch, int compute, int algorithm) {                                                         \
    TSM_INTERCEPT(name,                                                                                      \
                  (alpha, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc,          \
                   stride_c, batch, compute, algorithm),                                                     \
                  batch, alpha, beta, {a, a_type, lda, stride_a}, {b, b_type, ldb, stride_b},                \
                  {c, c_type, ldc, stride_c}, compute);                                                      \
  }
