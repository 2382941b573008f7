/* cblas_sgemm, cblas_dgemm, cblas_cgemm and cblas_zgemm. */
#include "product.h"

/* The values that the CBLAS standard fixes. */
enum { ROW_MAJOR = 101, COLUMN_MAJOR = 102, NO_TRANS = 111, TRANS = 112, CONJ_TRANS = 113 };

/* While this is set, a cblas_xerbla written for Netlib's library exchanges the positions of M and N, and of
 * lda and ldb. Ours are already the caller's. */
int RowMajorStrg;

static tsm_transpose transpose_of(int code) {
  return code == NO_TRANS     ? TSM_OP_N
         : code == TRANS      ? TSM_OP_T
         : code == CONJ_TRANS ? TSM_OP_C
                              : UNKNOWN_TRANSPOSE;
}

/* A row-major C is the column-major C^T = op(B)^T op(A)^T. */
static struct product exchanged(struct product given) {
  struct product other = given;
  other.m = given.n;
  other.n = given.m;
  other.a = given.b;
  other.b = given.a;
  return other;
}

static int position_before_exchange(int position) {
  switch (position) {
    case 1: return 2;
    case 2: return 1;
    case 3: return 4;
    case 4: return 3;
    case 8: return 10;
    case 10: return 8;
    default: return position;
  }
}

static void refuse(const char* routine, int position) {
  RowMajorStrg = 0;
  cblas_xerbla(position, routine, "");
}

static void gemm(const char* routine, int layout, struct product product) {
  if (layout == ROW_MAJOR) product = exchanged(product);
  const int position = first_bad_argument(&product);
  if (layout != ROW_MAJOR && layout != COLUMN_MAJOR) {
    refuse(routine, 1);
  } else if (position != 0) {
    refuse(routine, 1 + (layout == ROW_MAJOR ? position_before_exchange(position) : position));
  } else {
    multiply(&product);
  }
}

/* Real scalars are passed by value, and complex ones by address. */
#define DEFINE_GEMM(name, type, Scalar, alpha_address, beta_address)                                         \
  void name(int layout, int trans_a, int trans_b, int m, int n, int k, Scalar alpha, const void* a, int lda, \
            const void* b, int ldb, Scalar beta, void* c, int ldc) {                                         \
    const struct operand left = {transpose_of(trans_a), a, lda};                                             \
    const struct operand right = {transpose_of(trans_b), b, ldb};                                            \
    gemm(#name, layout, (struct product){type, m, n, k, alpha_address, beta_address, left, right, c, ldc});  \
  }

DEFINE_GEMM(cblas_sgemm, TSM_F32, float, &alpha, &beta)
DEFINE_GEMM(cblas_dgemm, TSM_F64, double, &alpha, &beta)
DEFINE_GEMM(cblas_cgemm, TSM_C32, const void*, alpha, beta)
DEFINE_GEMM(cblas_zgemm, TSM_C64, const void*, alpha, beta)
