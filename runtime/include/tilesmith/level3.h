/* The routines of level-3 BLAS beside GEMM. docs/level3.md describes them. */
#ifndef TILESMITH_LEVEL3_H
#define TILESMITH_LEVEL3_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <tilesmith/tilesmith.h>

#ifdef __cplusplus
extern "C" {
#endif

/* In the first five, op(A) is n x k, C is n x n, and only one triangle of C is touched. In the others, B and
 * C are m x n, and only one triangle of the square A is read. With a real type, a Hermitian routine is the
 * symmetric one.
 */
typedef int32_t tsm_routine;
enum {
  TSM_GEMMT = 1, /* C = alpha op(A) op(B) + beta C */
  TSM_SYRK = 2,  /* C = alpha op(A) op(A)^T + beta C */
  TSM_HERK = 3,  /* C = alpha op(A) op(A)^H + beta C, with a real alpha and beta */
  TSM_SYR2K = 4, /* C = alpha op(A) op(B)^T + alpha op(B) op(A)^T + beta C */
  TSM_HER2K = 5, /* C = alpha op(A) op(B)^H + conj(alpha) op(B) op(A)^H + beta C, with a real beta */
  TSM_SYMM = 6,  /* C = alpha op(A) B + beta C, or on the right alpha B op(A) + beta C */
  TSM_HEMM = 7,  /* the same with a Hermitian A */
  TSM_TRMM = 8,  /* C = alpha op(A) B, or on the right alpha B op(A) */
  TSM_TRSM = 9   /* C solves op(A) C = alpha B, or on the right C op(A) = alpha B */
};

typedef int32_t tsm_side;
enum { TSM_LEFT = 0, TSM_RIGHT = 1 };

typedef int32_t tsm_triangle;
enum { TSM_LOWER = 0, TSM_UPPER = 1 };

/* What a routine does not use is ignored. Start from TSM_LEVEL3_ARGS_INIT. */
typedef struct tsm_level3_args {
  size_t size; /* of this struct, as the caller compiled it */
  tsm_routine routine;
  tsm_type type;   /* f32, f64, c32 or c64; for gemmt, syrk and herk also f16 or bf16 */
  tsm_type c_type; /* 0 for the same. With 16-bit inputs it may be f32 */
  tsm_side side;
  tsm_triangle triangle; /* of A as it is stored, or of C */
  int32_t unit_diagonal; /* 1 if a triangular A has ones there, which are not read */
  tsm_transpose trans_a; /* in syr2k and her2k, it is B's too */
  tsm_transpose trans_b; /* of gemmt */
  int64_t m, n, k, batch;

  double alpha, alpha_imag; /* with alpha 0, A and B are not read */
  double beta, beta_imag;   /* with beta 0, C is not read */
  /* As in tsm_gemm_args; but not for herk and her2k of a complex type. */
  const void *alpha_on_device, *beta_on_device;

  const void* a;
  int64_t lda, stride_a;
  const void* b;
  int64_t ldb, stride_b;
  void* c; /* in trmm and trsm it may equal b; any other overlap is refused */
  int64_t ldc, stride_c;

  /* Scratch, uninitialised, and this call's own until it has finished. With less than
   * tsm_level3_workspace_size, the call takes more and smaller steps. trmm and trsm do with none, and the
   * others with 1 MiB. */
  void* workspace;
  size_t workspace_size;

  int64_t max_multiprocessors; /* 0 for all of them */
  uint32_t flags;              /* 0 or TSM_POINTER_ARRAYS */
  uint32_t reserved;           /* 0 */
} tsm_level3_args;

/* One batch, alpha 1, and everything else zero. */
/* clang-format off */
#define TSM_LEVEL3_ARGS_INIT {                                                        \
    sizeof(tsm_level3_args), 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1.0, 0.0, 0.0, 0.0,  \
    NULL, NULL, NULL, 0, 0, NULL, 0, 0, NULL, 0, 0, NULL, 0, 0, 0, 0 }
/* clang-format on */

/* Enqueues the routine. Like tsm_gemm it does not allocate or synchronise, can be captured in a graph, and
 * gives the same bits for the same arguments. Any library with a dense product of the types serves it. */
TSM_API tsm_status tsm_level3(tsm_library* library, const tsm_level3_args* args, void* stream);

/* It accepts null matrices, which count as aligned, and never asks for more than 128 MiB. */
TSM_API tsm_status tsm_level3_workspace_size(tsm_library* library, const tsm_level3_args* args,
                                             size_t* bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
