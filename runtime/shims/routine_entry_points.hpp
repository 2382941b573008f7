// The level-3 routines that both vendors export. The including file defines `sonames`.
#pragma once

#include "runtime/shims/entry_points.hpp"
#include "runtime/shims/routine_call.hpp"

// A function has one of three forms. Each has its parameters for a matrix, their names, and its stride; then
// its last parameter, that one's name, and the batch and flags of the call.
#define TSM_PARAMETERS_single(x, Size) const void *x, Size ld##x
#define TSM_PARAMETERS_batched(x, Size) TSM_PARAMETERS_single(x, Size)
#define TSM_PARAMETERS_strided(x, Size) TSM_PARAMETERS_single(x, Size), std::int64_t stride_##x
#define TSM_NAMES_single(x) x, ld##x
#define TSM_NAMES_batched(x) x, ld##x
#define TSM_NAMES_strided(x) x, ld##x, stride_##x
#define TSM_STRIDE_single(x) 0
#define TSM_STRIDE_batched(x) 0
#define TSM_STRIDE_strided(x) stride_##x
#define TSM_LAST_single(Size)
#define TSM_LAST_batched(Size) , Size batch
#define TSM_LAST_strided(Size) , Size batch
#define TSM_BATCH_single 1
#define TSM_BATCH_batched batch
#define TSM_BATCH_strided batch
#define TSM_FLAGS_single 0
#define TSM_FLAGS_batched TSM_POINTER_ARRAYS
#define TSM_FLAGS_strided 0
#define TSM_MATRIX_OF(form, x) \
  Operand { x, 0, ld##x, TSM_STRIDE_##form(x) }

// Serves the call, or passes `names` on. The rest are the modes, m, n and k.
#define TSM_SERVE_ROUTINE(name, form, routine, type, names, beta, b, c, ...)                            \
  TSM_NOTE_CALLER;                                                                                      \
  const std::optional<int> status =                                                                     \
      serve_routine(#name, handle,                                                                      \
                    {routine, type, __VA_ARGS__, TSM_BATCH_##form, alpha, beta, TSM_MATRIX_OF(form, a), \
                     TSM_MATRIX_OF(form, b), TSM_MATRIX_OF(form, c), TSM_FLAGS_##form});                \
  return status ? *status                                                                               \
                : pass_on(TSM_ORIGINAL(sonames, decltype(name), name), handle,                          \
                          TSM_LIST names TSM_LAST_##form())

#define TSM_RANK_K(name, Size, form, routine, type)                                                        \
  extern "C" TSM_API int name(void* handle, int fill, int trans, Size n, Size k, const void* alpha,        \
                              TSM_PARAMETERS_##form(a, Size), const void* beta,                            \
                              TSM_PARAMETERS_##form(c, Size) TSM_LAST_##form(Size)) {                      \
    TSM_SERVE_ROUTINE(name, form, routine, type,                                                           \
                      (fill, trans, n, k, alpha, TSM_NAMES_##form(a), beta, TSM_NAMES_##form(c)), beta, a, \
                      c, {{}, fill, trans, {}}, n, n, k);                                                  \
  }

#define TSM_RANK_2K(name, Size, form, routine, type)                                                     \
  extern "C" TSM_API int name(void* handle, int fill, int trans, Size n, Size k, const void* alpha,      \
                              TSM_PARAMETERS_##form(a, Size), TSM_PARAMETERS_##form(b, Size),            \
                              const void* beta, TSM_PARAMETERS_##form(c, Size) TSM_LAST_##form(Size)) {  \
    TSM_SERVE_ROUTINE(                                                                                   \
        name, form, routine, type,                                                                       \
        (fill, trans, n, k, alpha, TSM_NAMES_##form(a), TSM_NAMES_##form(b), beta, TSM_NAMES_##form(c)), \
        beta, b, c, {{}, fill, trans, {}}, n, n, k);                                                     \
  }

#define TSM_SYMMETRIC(name, Size, form, routine, type)                                                  \
  extern "C" TSM_API int name(void* handle, int side, int fill, Size m, Size n, const void* alpha,      \
                              TSM_PARAMETERS_##form(a, Size), TSM_PARAMETERS_##form(b, Size),           \
                              const void* beta, TSM_PARAMETERS_##form(c, Size) TSM_LAST_##form(Size)) { \
    TSM_SERVE_ROUTINE(                                                                                  \
        name, form, routine, type,                                                                      \
        (side, fill, m, n, alpha, TSM_NAMES_##form(a), TSM_NAMES_##form(b), beta, TSM_NAMES_##form(c)), \
        beta, b, c, {side, fill, {}, {}}, m, n, 1);                                                     \
  }

#define TSM_TRIANGULAR_PRODUCT(name, Size, form, type)                                                     \
  extern "C" TSM_API int name(void* handle, int side, int fill, int trans, int diagonal, Size m, Size n,   \
                              const void* alpha, TSM_PARAMETERS_##form(a, Size),                           \
                              TSM_PARAMETERS_##form(b, Size),                                              \
                              TSM_PARAMETERS_##form(c, Size) TSM_LAST_##form(Size)) {                      \
    TSM_SERVE_ROUTINE(name, form, TSM_TRMM, type,                                                          \
                      (side, fill, trans, diagonal, m, n, alpha, TSM_NAMES_##form(a), TSM_NAMES_##form(b), \
                       TSM_NAMES_##form(c)),                                                               \
                      nullptr, b, c, {side, fill, trans, diagonal}, m, n, 1);                              \
  }

#define TSM_TRIANGULAR_SOLUTION(name, Size, form, type)                                                     \
  extern "C" TSM_API int name(void* handle, int side, int fill, int trans, int diagonal, Size m, Size n,    \
                              const void* alpha, TSM_PARAMETERS_##form(a, Size),                            \
                              TSM_PARAMETERS_##form(b, Size) TSM_LAST_##form(Size)) {                       \
    TSM_SERVE_ROUTINE(name, form, TSM_TRSM, type,                                                           \
                      (side, fill, trans, diagonal, m, n, alpha, TSM_NAMES_##form(a), TSM_NAMES_##form(b)), \
                      nullptr, b, b, {side, fill, trans, diagonal}, m, n, 1);                               \
  }

// One form of the routines of any type, or of those that only complex types have. `stem` ends in the type's
// letter.
#define TSM_EXPORT_ROUTINES(stem, suffix, form, type)                 \
  TSM_EXPORT(TSM_RANK_K, stem##syrk##suffix, form, TSM_SYRK, type)    \
  TSM_EXPORT(TSM_RANK_2K, stem##syr2k##suffix, form, TSM_SYR2K, type) \
  TSM_EXPORT(TSM_SYMMETRIC, stem##symm##suffix, form, TSM_SYMM, type) \
  TSM_EXPORT(TSM_TRIANGULAR_PRODUCT, stem##trmm##suffix, form, type)  \
  TSM_EXPORT(TSM_TRIANGULAR_SOLUTION, stem##trsm##suffix, form, type)
#define TSM_EXPORT_HERMITIAN(stem, suffix, form, type)                \
  TSM_EXPORT(TSM_RANK_K, stem##herk##suffix, form, TSM_HERK, type)    \
  TSM_EXPORT(TSM_RANK_2K, stem##her2k##suffix, form, TSM_HER2K, type) \
  TSM_EXPORT(TSM_SYMMETRIC, stem##hemm##suffix, form, TSM_HEMM, type)
