/* C = alpha op(A) op(B) + beta C on column-major matrices in host memory: what both interfaces come down to.
 */
#ifndef TILEBLAS_PRODUCT_H
#define TILEBLAS_PRODUCT_H

#include <tilesmith/tilesmith.h>

enum { UNKNOWN_TRANSPOSE = -1 };

struct operand {
  tsm_transpose trans;
  const void* data;
  int ld;
};

struct product {
  tsm_type type;
  int m, n, k;
  const void *alpha, *beta;
  struct operand a, b;
  void* c;
  int ldc;
};

#pragma GCC visibility push(hidden)

/* The position, in Fortran's xGEMM, of the first bad argument; 0 if there is none. */
int first_bad_argument(const struct product* product);

/* BLAS has no way to report a failure of the device, so that ends the program. */
void multiply(const struct product* product);

#pragma GCC visibility pop

/* A program may bring its own. */
void xerbla_(const char* routine, const int* position, size_t routine_length);
void cblas_xerbla(int position, const char* routine, const char* format, ...);

#endif
