// The routines under their CBLAS names.
#include "route.hpp"

// While this is set, a cblas_xerbla written for Netlib's library exchanges some positions. Ours are already
// the caller's.
extern "C" {
[[gnu::visibility("default")]] int RowMajorStrg;  // NOLINT(readability-identifier-naming)
}

namespace tileblas {
namespace {

// The standard numbers each kind of choice from a value of its own.
int nth(int code, int first, int count) {
  return code >= first && code < first + count ? code - first : unknown;
}
int transpose_of(int code) { return nth(code, 111, 3); }
int triangle_of(int code) { return code == 122 ? TSM_LOWER : code == 121 ? TSM_UPPER : unknown; }
int diagonal_of(int code) { return nth(code, 131, 2); }
int side_of(int code) { return nth(code, 141, 2); }

// Real scalars are passed by value, and complex ones by address.
const void* address_of(const float& scalar) { return &scalar; }
const void* address_of(const double& scalar) { return &scalar; }
const void* address_of(const void* scalar) { return scalar; }

void check_and_run(const char* name, int layout, Call call, const void* alpha, const void* beta) {
  const bool is_row_major = layout == 101;
  const int position = first_bad_argument(call, is_row_major);
  if (position != 0 || nth(layout, 101, 2) == unknown) {
    RowMajorStrg = 0;
    return cblas_xerbla(nth(layout, 101, 2) == unknown ? 1 : position + 1, name, "");
  }
  read_scalars(call, alpha, beta);
  run(is_row_major ? as_column_major(call) : call);
}

}  // namespace
}  // namespace tileblas

using namespace tileblas;

#define MATRIX(x) const void *x, Index ld##x
#define MATRICES matrix_at(a, lda), matrix_at(b, ldb), matrix_at(c, ldc)
#define SCALARS address_of(alpha), address_of(beta)

#define GEMM(name, type, Factor)                                                                       \
  TILEBLAS_DEFINE(name, int layout, int trans_a, int trans_b, Index m, Index n, Index k, Factor alpha, \
                  MATRIX(a), MATRIX(b), Factor beta, MATRIX(c)) {                                      \
    check_and_run(                                                                                     \
        #name, layout,                                                                                 \
        {gemm, type, 0, 0, transpose_of(trans_a), transpose_of(trans_b), 0, m, n, k, 0, 0, MATRICES},  \
        SCALARS);                                                                                      \
  }
#define GEMMT(name, type, Factor)                                                                          \
  TILEBLAS_DEFINE(name, int layout, int uplo, int trans_a, int trans_b, Index n, Index k, Factor alpha,    \
                  MATRIX(a), MATRIX(b), Factor beta, MATRIX(c)) {                                          \
    check_and_run(#name, layout,                                                                           \
                  {TSM_GEMMT, type, 0, triangle_of(uplo), transpose_of(trans_a), transpose_of(trans_b), 0, \
                   0, n, k, 0, 0, MATRICES},                                                               \
                  SCALARS);                                                                                \
  }
#define RANK_K(name, routine, type, Factor)                                                         \
  TILEBLAS_DEFINE(name, int layout, int uplo, int trans, Index n, Index k, Factor alpha, MATRIX(a), \
                  Factor beta, MATRIX(c)) {                                                         \
    check_and_run(#name, layout,                                                                    \
                  {routine,                                                                         \
                   type,                                                                            \
                   0,                                                                               \
                   triangle_of(uplo),                                                               \
                   transpose_of(trans),                                                             \
                   0,                                                                               \
                   0,                                                                               \
                   0,                                                                               \
                   n,                                                                               \
                   k,                                                                               \
                   0,                                                                               \
                   0,                                                                               \
                   matrix_at(a, lda),                                                               \
                   {},                                                                              \
                   matrix_at(c, ldc)},                                                              \
                  SCALARS);                                                                         \
  }
#define RANK_2K(name, routine, type, Alpha, Beta)                                                            \
  TILEBLAS_DEFINE(name, int layout, int uplo, int trans, Index n, Index k, Alpha alpha, MATRIX(a),           \
                  MATRIX(b), Beta beta, MATRIX(c)) {                                                         \
    check_and_run(#name, layout,                                                                             \
                  {routine, type, 0, triangle_of(uplo), transpose_of(trans), 0, 0, 0, n, k, 0, 0, MATRICES}, \
                  SCALARS);                                                                                  \
  }
#define SYMMETRIC(name, routine, type, Factor)                                                         \
  TILEBLAS_DEFINE(name, int layout, int side, int uplo, Index m, Index n, Factor alpha, MATRIX(a),     \
                  MATRIX(b), Factor beta, MATRIX(c)) {                                                 \
    check_and_run(#name, layout,                                                                       \
                  {routine, type, side_of(side), triangle_of(uplo), 0, 0, 0, m, n, 0, 0, 0, MATRICES}, \
                  SCALARS);                                                                            \
  }
#define TRIANGULAR(name, routine, type, Factor)                                                    \
  TILEBLAS_DEFINE(name, int layout, int side, int uplo, int trans, int diagonal, Index m, Index n, \
                  Factor alpha, MATRIX(a), MATRIX(c)) {                                            \
    check_and_run(#name, layout,                                                                   \
                  {routine,                                                                        \
                   type,                                                                           \
                   side_of(side),                                                                  \
                   triangle_of(uplo),                                                              \
                   transpose_of(trans),                                                            \
                   0,                                                                              \
                   diagonal_of(diagonal),                                                          \
                   m,                                                                              \
                   n,                                                                              \
                   0,                                                                              \
                   0,                                                                              \
                   0,                                                                              \
                   matrix_at(a, lda),                                                              \
                   {},                                                                             \
                   matrix_at(c, ldc)},                                                             \
                  address_of(alpha), nullptr);                                                     \
  }

#define OF_ANY_TYPE(stem, type, Factor)                 \
  GEMM(stem##gemm, type, Factor)                        \
  GEMMT(stem##gemmt, type, Factor)                      \
  GEMMT(stem##gemmtr, type, Factor)                     \
  RANK_K(stem##syrk, TSM_SYRK, type, Factor)            \
  RANK_2K(stem##syr2k, TSM_SYR2K, type, Factor, Factor) \
  SYMMETRIC(stem##symm, TSM_SYMM, type, Factor)         \
  TRIANGULAR(stem##trmm, TSM_TRMM, type, Factor)        \
  TRIANGULAR(stem##trsm, TSM_TRSM, type, Factor)
#define OF_COMPLEX_TYPE(stem, type, Real)                  \
  OF_ANY_TYPE(stem, type, const void*)                     \
  RANK_K(stem##herk, TSM_HERK, type, Real)                 \
  RANK_2K(stem##her2k, TSM_HER2K, type, const void*, Real) \
  SYMMETRIC(stem##hemm, TSM_HEMM, type, const void*)

OF_ANY_TYPE(cblas_s, TSM_F32, float)
OF_ANY_TYPE(cblas_d, TSM_F64, double)
OF_COMPLEX_TYPE(cblas_c, TSM_C32, float)
OF_COMPLEX_TYPE(cblas_z, TSM_C64, double)
