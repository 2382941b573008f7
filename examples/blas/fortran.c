/* sgemm_, dgemm_, cgemm_ and zgemm_. */
#include <string.h>

#include "product.h"

static tsm_transpose transpose_of(const char* letter) {
  switch (*letter) {
    case 'N':
    case 'n': return TSM_OP_N;
    case 'T':
    case 't': return TSM_OP_T;
    case 'C':
    case 'c': return TSM_OP_C;
    default: return UNKNOWN_TRANSPOSE;
  }
}

static void gemm(const char* routine, struct product product) {
  const int position = first_bad_argument(&product);
  if (position == 0) {
    multiply(&product);
  } else {
    xerbla_(routine, &position, strlen(routine));
  }
}

#define DEFINE_GEMM(name, routine, type)                                                        \
  void name(const char* trans_a, const char* trans_b, const int* m, const int* n, const int* k, \
            const void* alpha, const void* a, const int* lda, const void* b, const int* ldb,    \
            const void* beta, void* c, const int* ldc) {                                        \
    const struct operand left = {transpose_of(trans_a), a, *lda};                               \
    const struct operand right = {transpose_of(trans_b), b, *ldb};                              \
    gemm(routine, (struct product){type, *m, *n, *k, alpha, beta, left, right, c, *ldc});       \
  }

DEFINE_GEMM(sgemm_, "SGEMM ", TSM_F32)
DEFINE_GEMM(dgemm_, "DGEMM ", TSM_F64)
DEFINE_GEMM(cgemm_, "CGEMM ", TSM_C32)
DEFINE_GEMM(zgemm_, "ZGEMM ", TSM_C64)
