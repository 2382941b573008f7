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
#define TSM_ENTRY(name, Size, ...)                                                            \
  extern "C" TSM_API int name(void* handle, int trans_a, int trans_b, Size m, Size n, Size k, \
                              const void* alpha, __VA_ARGS__)

// Each function has a twin whose sizes have 64 bits.
#define TSM_EXPORT(form, name, ...) \
  form(name, int __VA_OPT__(, ) __VA_ARGS__) form(name##_64, std::int64_t __VA_OPT__(, ) __VA_ARGS__)

#define TSM_GEMM(name, Size, type)                                                                   \
  TSM_ENTRY(name, Size, const void* a, Size lda, const void* b, Size ldb, const void* beta, void* c, \
            Size ldc) {                                                                              \
    TSM_INTERCEPT(name, (alpha, a, lda, b, ldb, beta, c, ldc), 1, alpha, beta, {a, type, lda, 0},    \
                  {b, type, ldb, 0}, {c, type, ldc, 0}, std::nullopt);                               \
  }

#define TSM_GEMM_BATCHED(name, Size, type)                                                                   \
  TSM_ENTRY(name, Size, const void* a, Size lda, const void* b, Size ldb, const void* beta, void* c,         \
            Size ldc, Size batch) {                                                                          \
    TSM_INTERCEPT(name, (alpha, a, lda, b, ldb, beta, c, ldc, batch), batch, alpha, beta, {a, type, lda, 0}, \
                  {b, type, ldb, 0}, {c, type, ldc, 0}, std::nullopt, TSM_POINTER_ARRAYS);                   \
  }

#define TSM_GEMM_STRIDED(name, Size, type)                                                                   \
  TSM_ENTRY(name, Size, const void* a, Size lda, long long stride_a, const void* b, Size ldb,                \
            long long stride_b, const void* beta, void* c, Size ldc, long long stride_c, Size batch) {       \
    TSM_INTERCEPT(name, (alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch), batch,   \
                  alpha, beta, {a, type, lda, stride_a}, {b, type, ldb, stride_b}, {c, type, ldc, stride_c}, \
                  std::nullopt);                                                                             \
  }

#define TSM_GEMM_EX(name, Size)                                                                            \
  TSM_ENTRY(name, Size, const void* a, int a_type, Size lda, const void* b, int b_type, Size ldb,          \
            const void* beta, void* c, int c_type, Size ldc, int compute, int algorithm) {                 \
    TSM_INTERCEPT(name, (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, compute, algorithm), \
                  1, alpha, beta, {a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0}, compute); \
  }

#define TSM_GEMM_BATCHED_EX(name, Size)                                                                     \
  TSM_ENTRY(name, Size, const void* a, int a_type, Size lda, const void* b, int b_type, Size ldb,           \
            const void* beta, void* c, int c_type, Size ldc, Size batch, int compute, int algorithm) {      \
    TSM_INTERCEPT(name,                                                                                     \
                  (alpha, a, a_type, lda, b, b_type, ldb, beta, c, c_type, ldc, batch, compute, algorithm), \
                  batch, alpha, beta, {a, a_type, lda, 0}, {b, b_type, ldb, 0}, {c, c_type, ldc, 0},        \
                  compute, TSM_POINTER_ARRAYS);                                                             \
  }

#define TSM_GEMM_STRIDED_EX(name, Size)                                                                     \
  TSM_ENTRY(name, Size, const void* a, int a_type, Size lda, long long stride_a, const void* b, int b_type, \
            Size ldb, long long stride_b, const void* beta, void* c, int c_type, Size ldc,                  \
            long long stride_c, Size batch, int compute, int algorithm) {                                   \
    TSM_INTERCEPT(name,                                                                                     \
                  (alpha, a, a_type, lda, stride_a, b, b_type, ldb, stride_b, beta, c, c_type, ldc,         \
                   stride_c, batch, compute, algorithm),                                                    \
                  batch, alpha, beta, {a, a_type, lda, stride_a}, {b, b_type, ldb, stride_b},               \
                  {c, c_type, ldc, stride_c}, compute);                                                     \
  }

// The three forms for one type, or for any. A suffix follows the name of the single product, or of a batch.
#define TSM_EXPORT_TYPED(stem, suffix, batch_suffix, type)        \
  TSM_EXPORT(TSM_GEMM, stem##suffix, type)                        \
  TSM_EXPORT(TSM_GEMM_BATCHED, stem##Batched##batch_suffix, type) \
  TSM_EXPORT(TSM_GEMM_STRIDED, stem##StridedBatched##batch_suffix, type)
#define TSM_EXPORT_EX(stem, suffix)                        \
  TSM_EXPORT(TSM_GEMM_EX, stem##Ex##suffix)                \
  TSM_EXPORT(TSM_GEMM_BATCHED_EX, stem##BatchedEx##suffix) \
  TSM_EXPORT(TSM_GEMM_STRIDED_EX, stem##StridedBatchedEx##suffix)
