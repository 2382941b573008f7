/* A stand-in for libcublas, libcublasLt and libhipblas. Its GEMMs compute nothing, and return a status that
 * is made of their arguments, so that a test sees what was passed on. */
#include <stddef.h>

struct handle {
  void* stream;
  int pointer_mode, math_mode, multiprocessors;
};

#define GETTER(name, member)                                           \
  int name(struct handle* handle, __typeof__(handle->member)* value) { \
    if (handle == NULL) return 1;                                      \
    *value = handle->member;                                           \
    return 0;                                                          \
  }

#define SHAPE const void *handle, int trans_a, int trans_b, int m, int n, int k, const void *alpha

#define GEMM(name)                                                                                      \
  int name(SHAPE, const void* a, int lda, const void* b, int ldb, const void* beta, void* c, int ldc) { \
    return 1000 * k + ldc;                                                                              \
  }

#define GEMM_STRIDED_EX(name)                                                                               \
  int name(SHAPE, const void* a, int a_type, int lda, long long stride_a, const void* b, int b_type,        \
           int ldb, long long stride_b, const void* beta, void* c, int c_type, int ldc, long long stride_c, \
           int batch, int compute, int algorithm) {                                                         \
    return 1000 * compute + batch;                                                                          \
  }

/* NOLINTBEGIN(misc-unused-parameters) */
GETTER(cublasGetStream_v2, stream)
GETTER(cublasGetPointerMode_v2, pointer_mode)
GETTER(cublasGetMathMode, math_mode)
GETTER(cublasGetSmCountTarget, multiprocessors)
GEMM(cublasSgemm_v2)
GEMM(cublasHgemm)
GEMM_STRIDED_EX(cublasGemmStridedBatchedEx)

int cublasSsyrk_v2(const void* handle, int fill, int trans, int n, int k, const void* alpha, const void* a,
                   int lda, const void* beta, void* c, int ldc) {
  return 1000 * fill + ldc;
}

int cublasSetWorkspace_v2(struct handle* handle, void* workspace, size_t bytes) { return 0; }

int cublasSetStream_v2(struct handle* handle, void* stream) {
  handle->stream = stream;
  return 0;
}

/* The descriptors are those of the real cuBLASLt, whose getters a test puts here. */
int (*matmul_getter)(void*, int, void*, size_t, size_t*);
int (*layout_getter)(void*, int, void*, size_t, size_t*);

int cublasLtMatmulDescGetAttribute(void* matmul, int attribute, void* value, size_t bytes, size_t* written) {
  return matmul_getter(matmul, attribute, value, bytes, written);
}

int cublasLtMatrixLayoutGetAttribute(void* layout, int attribute, void* value, size_t bytes,
                                     size_t* written) {
  return layout_getter(layout, attribute, value, bytes, written);
}

#define MATMUL                                                                                           \
  void *handle, void *matmul, void *alpha, void *a, void *a_layout, void *b, void *b_layout, void *beta, \
      void *c, void *c_layout, void *d, void *d_layout, void *algorithm, void *workspace, size_t bytes,  \
      size_t stream

int cublasLtMatmul(MATMUL) { return (int)stream; }

/* Not a tail call, so that the caller is this library. */
int built_on_matmul(MATMUL) {
  return -cublasLtMatmul(handle, matmul, alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout,
                         algorithm, workspace, bytes, stream);
}

GETTER(hipblasGetStream, stream)
GETTER(hipblasGetPointerMode, pointer_mode)
GETTER(hipblasGetMathMode, math_mode)
int hipblasSetWorkspace(struct handle* handle, void* workspace, size_t bytes) { return 0; }
GEMM(hipblasSgemm)
GEMM_STRIDED_EX(hipblasGemmStridedBatchedEx)
/* NOLINTEND(misc-unused-parameters) */
