/* tilesmith's runtime: opens a generated library and runs its kernels.
 *
 * Matrices are column-major and follow the BLAS rules. Sizes and strides count elements. Every call returns
 * a status and none aborts. All functions but tsm_close may be called from several threads at once.
 */
#ifndef TILESMITH_TILESMITH_H
#define TILESMITH_TILESMITH_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <stddef.h>
#include <stdint.h>

#define TSM_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

typedef enum tsm_status {
  TSM_SUCCESS = 0,
  TSM_INVALID_ARGUMENT = 1, /* nothing was written */
  TSM_NOT_SUPPORTED = 2,    /* the library has no kernel for this call */
  TSM_BAD_LIBRARY = 3,      /* a part is missing, damaged, or made for another GPU */
  TSM_NO_DEVICE = 4,
  TSM_DEVICE_ERROR = 5,
  TSM_OUT_OF_MEMORY = 6,
  TSM_INTERNAL_ERROR = 7
} tsm_status;

/* Why this thread's last failed call failed. Valid until its next failure. */
TSM_API const char* tsm_last_error(void);

typedef struct tsm_library tsm_library;

/* `device` is "auto" or NULL (the current GPU), "cuda:N" or "emulator". "auto" never means the emulator.
 * A kernel's code loads on its first use; tsm_preload loads all of it now. */
TSM_API tsm_status tsm_open(const char* dir, const char* device, tsm_library** library);
TSM_API tsm_status tsm_preload(tsm_library* library);
TSM_API tsm_status tsm_close(tsm_library* library);

/* ---- GEMM ---- */

typedef int32_t tsm_type;
enum { TSM_F16 = 1, TSM_BF16 = 2, TSM_F32 = 3 };

typedef int32_t tsm_transpose;
enum { TSM_OP_N = 0, TSM_OP_T = 1 };

typedef int32_t tsm_sparsity;
enum { TSM_DENSE = 0, TSM_SPARSE_A = 1, TSM_SPARSE_B = 2 };

typedef int32_t tsm_axis;
enum { TSM_ALONG_M = 0, TSM_ALONG_N = 1 };

/* p0 and p1 are activation_args. */
typedef int32_t tsm_activation;
enum {
  TSM_ACTIVATION_NONE = 0,
  TSM_ACTIVATION_ABS = 1,
  TSM_ACTIVATION_RELU = 2,
  TSM_ACTIVATION_LEAKY_RELU = 3,   /* x * p0 below 0 */
  TSM_ACTIVATION_CLIPPED_RELU = 4, /* min(x, p1) above p0, else 0 */
  TSM_ACTIVATION_SIGMOID = 5,
  TSM_ACTIVATION_SILU = 6,
  TSM_ACTIVATION_GELU = 7,        /* the tanh form */
  TSM_ACTIVATION_SCALED_GELU = 8, /* gelu(x) * p0 */
  TSM_ACTIVATION_TANH = 9         /* p1 * tanh(p0 * x) */
};

/* D = activation(alpha * alpha_vector * op(A) op(B) + beta * C + bias), with f32 sums.
 * op(A) is m x k, op(B) is k x n, and C and D are m x n. Start from TSM_GEMM_ARGS_INIT. */
typedef struct tsm_gemm_args {
  size_t size; /* of this struct, as the caller compiled it */
  int64_t m, n, k, batch;
  double alpha, beta; /* with alpha 0, A and B are not read; with beta 0, C is not */
  tsm_type a_type, b_type;
  tsm_type d_type; /* of C too */
  tsm_transpose trans_a, trans_b;

  /* The operand named here is a buffer from tsm_compress24 or tsm_import24 with the same type, rows and k.
   * Its transpose and leading dimension are ignored. A stride of 0 shares its first matrix among all
   * batches; any other value takes one matrix each. */
  tsm_sparsity sparse;

  const void* a;
  int64_t lda, stride_a;
  const void* b;
  int64_t ldb, stride_b;
  const void* c; /* may equal d */
  int64_t ldc, stride_c;
  void* d;
  int64_t ldd, stride_d;

  /* Scratch, uninitialised, and this call's own until it has finished. With less than
   * tsm_gemm_workspace_size, or none, K is split less, and unaligned A or B take a far slower kernel. */
  void* workspace;
  size_t workspace_size;

  const void* bias; /* optional: m or n values */
  int64_t stride_bias;
  tsm_type bias_type;
  tsm_axis bias_axis;
  const float* alpha_vector; /* optional: m or n values, shared by all batches */
  tsm_axis alpha_vector_axis;
  tsm_activation activation;
  float activation_args[2];
} tsm_gemm_args;

/* One batch, alpha 1, and everything else zero. */
#define TSM_GEMM_ARGS_INIT                                                                                   \
  {                                                                                                          \
    sizeof(tsm_gemm_args), 0, 0, 0, 1, 1.0, 0.0, 0, 0, 0, 0, 0, 0, NULL, 0, 0, NULL, 0, 0, NULL, 0, 0, NULL, \
        0, 0, NULL, 0, NULL, 0, 0, 0, NULL, 0, 0, {                                                          \
      0.0F, 0.0F                                                                                             \
    }                                                                                                        \
  }

/* Enqueues the product on `stream` (a cudaStream_t, or NULL). It does not allocate or synchronise, can be
 * captured in a graph, and gives the same bits for the same arguments. */
TSM_API tsm_status tsm_gemm(tsm_library* library, const tsm_gemm_args* args, void* stream);

/* These two accept null matrices, which count as aligned. The first ignores args' workspace, and never asks
 * for more than 128 MiB. The name lives as long as the library. */
TSM_API tsm_status tsm_gemm_workspace_size(tsm_library* library, const tsm_gemm_args* args, size_t* bytes);
TSM_API tsm_status tsm_gemm_kernel_name(tsm_library* library, const tsm_gemm_args* args, const char** name);

/* ---- 2:4 sparsity along K ---- */

/* An uncompressed operand, described as tsm_gemm_args would describe it. */
typedef struct tsm_sparse24_matrix {
  size_t size;
  int64_t rows; /* m for A, n for B */
  int64_t k, batch;
  int64_t ld, stride;
  tsm_type type;
  tsm_sparsity operand; /* TSM_SPARSE_A or TSM_SPARSE_B */
  tsm_transpose trans;
  int32_t reserved; /* 0 */
} tsm_sparse24_matrix;

#define TSM_SPARSE24_MATRIX_INIT \
  { sizeof(tsm_sparse24_matrix), 0, 0, 1, 0, 0, 0, TSM_SPARSE_A, TSM_OP_N, 0 }

TSM_API tsm_status tsm_sparse24_size(const tsm_sparse24_matrix* matrix, size_t* bytes);

/* These three wait for `stream`. `compressed` is device memory of `bytes` bytes, aligned to 16.
 * A matrix that is not 2:4 is refused with its first offending row and column. */
TSM_API tsm_status tsm_compress24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                                  void* compressed, size_t bytes, void* stream);
TSM_API tsm_status tsm_decompress24(tsm_library* library, const tsm_sparse24_matrix* matrix,
                                    const void* compressed, size_t bytes, void* dense, void* stream);

/* Takes Tensile's form: `values` has k halved (ld and stride describe it), and `metadata` is packed in
 * MetadataLayout 0 or 1. k is a multiple of 8. */
TSM_API tsm_status tsm_import24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* values,
                                const void* metadata, int32_t metadata_layout, void* compressed, size_t bytes,
                                void* stream);

/* ---- Device memory, for programs that do not link CUDA themselves ---- */

TSM_API tsm_status tsm_malloc(tsm_library* library, size_t bytes, void** memory);
TSM_API tsm_status tsm_free(tsm_library* library, void* memory);
/* Copies between any two of host and device, after the work in `stream`, and waits for the copy. */
TSM_API tsm_status tsm_copy(tsm_library* library, void* to, const void* from, size_t bytes, void* stream);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
