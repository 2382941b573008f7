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
  TSM_INTERNAL_ERROR = 7,
  TSM_TOO_LARGE = 8 /* a result does not fit its type or its room */
} tsm_status;

/* Why this thread's last failed call failed. Valid until its next failure. */
TSM_API const char* tsm_last_error(void);

typedef struct tsm_library tsm_library;

/* `dir` is a library's folder, or a file from `tilesmith bundle`. `device` is "auto" or NULL (the current
 * GPU), "cuda:N", "hip:N" or "emulator". "auto" never means the emulator. A kernel's code is checked and
 * loaded on its first use; tsm_preload does that for all of it now. */
TSM_API tsm_status tsm_open(const char* dir, const char* device, tsm_library** library);
TSM_API tsm_status tsm_preload(tsm_library* library);
/* The same, with a second library, such as one tuned for your workload, laid over the first: its tuned shapes
 * come first, and its kernels are added. tsm_open takes $TILESMITH_OVERLAY for it. */
TSM_API tsm_status tsm_open_overlaid(const char* dir, const char* overlay, const char* device,
                                     tsm_library** library);
/* Like tsm_open, for a bundle in host memory, which must stay there until tsm_close. */
TSM_API tsm_status tsm_open_embedded(const void* bundle, size_t bytes, const char* device,
                                     tsm_library** library);
TSM_API tsm_status tsm_close(tsm_library* library);

/* The device that it is open on, such as "cuda:0". The name lives as long as the library. */
TSM_API tsm_status tsm_device_name(tsm_library* library, const char** name);

/* ---- GEMM ---- */

/* docs/runtime.md lists the combinations. TSM_TF32 is stored as f32, and multiplied with 10 bits of fraction.
 * Complex values are pairs, the real part first. */
typedef int32_t tsm_type;
enum {
  TSM_F16 = 1,
  TSM_BF16 = 2,
  TSM_F32 = 3,
  TSM_TF32 = 4,
  TSM_F64 = 5,
  TSM_C32 = 6,
  TSM_C64 = 7,
  TSM_E4M3 = 8,
  TSM_E5M2 = 9,
  TSM_I8 = 10,
  TSM_I32 = 11,
  TSM_E4M3_FNUZ = 12, /* the 8-bit floats of gfx942 */
  TSM_E5M2_FNUZ = 13
};

/* Conjugation leaves a real type as it is. */
typedef int32_t tsm_transpose;
enum { TSM_OP_N = 0, TSM_OP_T = 1, TSM_OP_C = 2 /* transposed and conjugated */, TSM_OP_CONJUGATE = 3 };

typedef int32_t tsm_sparsity;
enum { TSM_DENSE = 0, TSM_SPARSE_A = 1, TSM_SPARSE_B = 2, TSM_PACKED_A = 3 /* unstructured */ };

typedef int32_t tsm_axis;
enum { TSM_ALONG_M = 0, TSM_ALONG_N = 1 };

typedef int32_t tsm_operand;
enum { TSM_OPERAND_D = 0, TSM_OPERAND_A = 1, TSM_OPERAND_B = 2 };

/* The part of a product that is computed. Of a square D and its C, only the named triangle is touched. A
 * staircase is an operand that is triangular by blocks of 128, and counts as 0 in the rest, which is not
 * read. Row i of a rising op(A) has the k up to the end of the block that holds i, and that of a falling one
 * those from its start. Likewise a column of op(B). */
enum {
  TSM_WHOLE = 0,
  TSM_LOWER_D = 1,
  TSM_UPPER_D = 2,
  TSM_RISING_A = 3,
  TSM_FALLING_A = 4,
  TSM_RISING_B = 5,
  TSM_FALLING_B = 6
};

/* p0 and p1 are activation_args. */
typedef int32_t tsm_activation;
enum {
  TSM_ACTIVATION_NONE = 0,
  TSM_ACTIVATION_ABS = 1,
  TSM_ACTIVATION_RELU = 2,
  TSM_ACTIVATION_LEAKY_RELU = 3,   /* x * p0 below 0 */
  TSM_ACTIVATION_CLIPPED_RELU = 4, /* min(x, p1) above the threshold p0, else 0 */
  TSM_ACTIVATION_SIGMOID = 5,
  TSM_ACTIVATION_SILU = 6,
  TSM_ACTIVATION_GELU = 7,        /* the tanh form */
  TSM_ACTIVATION_SCALED_GELU = 8, /* gelu(x) * p0 */
  TSM_ACTIVATION_TANH = 9,        /* p1 * tanh(p0 * x) */
  TSM_ACTIVATION_DGELU = 10,      /* x * gelu'(E): E is an input */
  TSM_ACTIVATION_CLAMP = 11,      /* min(max(x, p0), p1) */
  TSM_ACTIVATION_GELU_ERF = 12,   /* the exact form */
  TSM_ACTIVATION_SWISH = 13,      /* x * sigmoid(p0 * x) */
  TSM_ACTIVATION_DRELU = 14       /* x where E is above 0, else 0: E is an input */
};

enum {
  /* a, b, c and d are device arrays of `batch` pointers, and their strides are ignored. A sparse operand
   * stays one buffer. */
  TSM_POINTER_ARRAYS = 1,
  /* 8-bit floats may be summed wholly on the tensor cores, which keep only about 14 bits. */
  TSM_FAST_ACCUMULATION = 2,
  /* No earlier work in the stream that may still run writes this operand, so its loads may start under it. */
  TSM_CONSTANT_A = 4,
  TSM_CONSTANT_B = 8,
  /* scale_a has m values, or scale_b has n, shared by all batches. */
  TSM_SCALE_A_VECTOR = 16,
  TSM_SCALE_B_VECTOR = 32
};

/* What a buffer of unstructured-sparse weights holds. Only tsm_pack and tsm_inspect_packed may fill it in. */
typedef struct tsm_packed {
  int64_t bytes;
  int64_t nonzeros; /* of all batches */
  int64_t m, k, batch;
  tsm_type type;
  int32_t largest_packet; /* in bytes */
} tsm_packed;

/* The floats are OCP's. Those of 6 bits take 8 in a buffer. */
typedef int32_t tsm_codes;
enum {
  TSM_CODES_INT4 = 1,
  TSM_CODES_INT8 = 2,
  TSM_CODES_E2M1 = 3,
  TSM_CODES_E4M3 = 4,
  TSM_CODES_E5M2 = 5,
  TSM_CODES_E2M3 = 6,
  TSM_CODES_E3M2 = 7
};

typedef int32_t tsm_scale_type;
enum {
  TSM_SCALES_F32 = 0,
  TSM_SCALES_F16 = 1,
  TSM_SCALES_BF16 = 2,
  TSM_SCALES_E8M0 = 3,
  TSM_SCALES_E4M3 = 4
};

/* What a quantised buffer holds: value = (code - zero) * scale * global_scale. Integer codes are unsigned. */
typedef struct tsm_quantized {
  int64_t rows; /* m for A, n for B */
  int64_t k, batch;
  /* A block has one scale, and the last ones may be ragged. 0 stands for all; block_k is a multiple of 16. */
  int64_t block_rows, block_k;
  tsm_codes codes;
  tsm_scale_type scale_type;
  int32_t has_zeros;    /* 1 for a zero point in each block. Otherwise it is 8 for int4, and 128 for int8 */
  int32_t is_reordered; /* 1 if a g_idx says which k share a block */
  float global_scale;   /* 0 stands for 1 */
  int32_t reserved;     /* 0 */
} tsm_quantized;

typedef int32_t tsm_epilogue_kind;
enum { TSM_SCALAR = 0, TSM_PER_M = 1, TSM_PER_N = 2, TSM_MATRIX = 3 };

/* An input of an epilogue, or an output other than D. A matrix is column-major, with n columns. What runs
 * along M has m rows, or half as many if it stands outside the gates of a gated epilogue. */
typedef struct tsm_epilogue_operand {
  const char* name;
  tsm_epilogue_kind kind; /* an output is a TSM_MATRIX */
  tsm_type type;
  const void* data;
  int64_t ld;     /* of a matrix */
  int64_t stride; /* from one batch to the next; 0 shares an input */
  double value;   /* of a scalar whose `data` is NULL, and which needs no type */
} tsm_epilogue_operand;

/* E = alpha * alpha_vector * scale_a * scale_b * op(A) op(B) + beta * scale_c * C + bias
 * amax = the largest |activation(E)|
 * D = scale_d * activation(E), rounded to nearest; 8-bit and integer types saturate
 *
 * op(A) is m x k, op(B) is k x n, and C, D and E are m x n. Every pointer is to device memory, and those from
 * `bias` on are optional. Start from TSM_GEMM_ARGS_INIT. */
typedef struct tsm_gemm_args {
  size_t size; /* of this struct, as the caller compiled it */
  int64_t m, n, k, batch;
  double alpha, beta; /* with alpha 0, A and B are not read; with beta 0, C is not */
  tsm_type a_type, b_type;
  tsm_type d_type; /* of C too */
  tsm_transpose trans_a, trans_b;

  /* The operand named here is a buffer from tsm_compress24, tsm_import24 or tsm_pack, with the same type,
   * rows and k. It has no transpose or leading dimension, so those may be anything. A stride of 0 shares its
   * first matrix among all batches; any other value takes one matrix each. */
  tsm_sparsity sparse;

  const void* a;
  int64_t lda, stride_a;
  const void* b;
  int64_t ldb, stride_b;
  const void* c; /* may equal d; any other overlap with an output is refused */
  int64_t ldc, stride_c;
  void* d;
  int64_t ldd, stride_d;

  /* Scratch, uninitialised, and this call's own until it has finished. With less than
   * tsm_gemm_workspace_size, or none, K is split less, and operands that need a copy may take a far slower
   * kernel. */
  void* workspace;
  size_t workspace_size;

  const void* bias; /* m or n values */
  int64_t stride_bias;
  tsm_type bias_type;
  tsm_axis bias_axis;
  const float* alpha_vector; /* m or n values, shared by all batches */
  tsm_axis alpha_vector_axis;
  tsm_activation activation;
  double activation_args[2];

  double alpha_imag, beta_imag;
  /* Each stands in for its value above. It is of d_type, or f32 if that is narrower. A, B and C must then be
   * valid matrices, but a value of 0 still keeps their contents from the result. */
  const void *alpha_on_device, *beta_on_device;

  const float *scale_a, *scale_b, *scale_c, *scale_d;
  float* amax; /* one value, for all batches */
  void* e;
  int64_t lde, stride_e;
  tsm_type e_type;

  uint32_t flags;
  int64_t max_multiprocessors; /* 0 for all of them */

  /* A name in the library, which pins the call to that kernel; NULL to let it choose. The call keeps the
   * kernel's split of K: the one that was tuned for this shape, else that of its best solution. */
  const char* kernel;

  /* The type in which A and B are multiplied; a dense one of another type is converted first. 0 means their
   * own, or the 16-bit one's if the other is an 8-bit float. e4m3 and e5m2 are multiplied with each other as
   * they are. An operand that is narrowed takes its scale before that, unless the scale is a vector. */
  tsm_type math_type;

  /* For each batch, the sum of each row of D or op(A), or of each column of op(B), as they are stored. */
  tsm_operand bias_gradient_of;
  void* bias_gradient; /* m values a batch, or n for B; of bias_type */
  int64_t stride_bias_gradient;

  tsm_packed packed; /* with TSM_PACKED_A: what `a`, or the buffer that it is a copy of, was found to hold */

  /* The name of an epilogue in the library, or an expression such as "relu(acc + bias) * gate", or several,
   * as in "D = gelu(acc + bias); before = acc + bias". docs/epilogues.md describes them. It takes the place
   * of C, the bias, E and the activation, which must be unused; acc is the product with alpha and all its
   * scales. An expression for which the library has no kernel needs a workspace. */
  const char* epilogue;
  const tsm_epilogue_operand* epilogue_operands; /* in host memory, in any order */
  int64_t epilogue_operand_count;

  /* Unless its `codes` is 0, that operand is a quantised buffer, whose transpose and stride count as a sparse
   * one's. Its a_type or b_type is the type that it is multiplied in. That is f16 or bf16, to which its
   * values are rounded before the global scale. Or it is e4m3 for both, if both have such codes and f32
   * scales for multiples of 128 k: the scales then go on the sums. */
  tsm_quantized quantized_a, quantized_b;

  /* Unless it is NULL, the product is routed: its batches are up to 1024 experts, and `ends` has an index for
   * each. Expert e has the columns from ends[e - 1], or 0, up to ends[e] of one B, C, D and E, whose strides
   * are ignored. Later columns are left alone. Whatever `ends` holds, no access is out of bounds. */
  const void* ends;
  /* Optional, with `ends`: for each of the n columns, which of B's gather_n stands there. One outside B
   * stands for zeros. */
  const void* gather;
  int64_t gather_n;
  int64_t index_bits; /* of both: 32 or 64; 0 stands for 32 */

  /* Unless it is NULL, D goes here as tsm_quantize would put it: a row for each column of D, in e4m3 with an
   * f32 scale for each 128 values, and without a checksum. d_type is f16, bf16 or f32. `d` is then scratch:
   * the call may write D there first. */
  void* quantized_d;
  size_t quantized_d_size;

  /* For dense products with no terms but alpha's and beta's, in f32, f64, c32 or c64. A triangle may also be
   * in f16 or bf16, and needs a workspace. level3.h has the routines of BLAS that are made of these. */
  int64_t pattern;
} tsm_gemm_args;

/* One batch, alpha 1, and everything else zero. */
/* clang-format off */
#define TSM_GEMM_ARGS_INIT {                                                          \
    sizeof(tsm_gemm_args), 0, 0, 0, 1, 1.0, 0.0, 0, 0, 0, 0, 0, 0,                    \
    NULL, 0, 0, NULL, 0, 0, NULL, 0, 0, NULL, 0, 0, NULL, 0,                          \
    NULL, 0, 0, 0, NULL, 0, 0, {0.0, 0.0}, 0.0, 0.0, NULL, NULL,                      \
    NULL, NULL, NULL, NULL, NULL, NULL, 0, 0, 0, 0, 0, NULL,                          \
    0, 0, NULL, 0, {0, 0, 0, 0, 0, 0, 0}, NULL, NULL, 0,               \
    {0, 0, 0, 0, 0, 0, 0, 0, 0, 0.0F, 0}, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0.0F, 0},       \
    NULL, NULL, 0, 0, NULL, 0, 0 }
/* clang-format on */

/* Enqueues the product on `stream` (a cudaStream_t, a hipStream_t or NULL). It does not allocate or
 * synchronise, can be captured in a graph, and gives the same bits for the same arguments. Only if the
 * library last saw another matrix at a sparse operand's address does it wait, to look again before it
 * refuses. */
TSM_API tsm_status tsm_gemm(tsm_library* library, const tsm_gemm_args* args, void* stream);

/* Enqueues `count` products, which may differ in everything. They may share a workspace and an amax; one
 * that touches anything else that another writes is refused. Those of one type share launches if the library
 * was generated with GroupedGemm. If any is refused, none runs. */
TSM_API tsm_status tsm_gemm_grouped(tsm_library* library, const tsm_gemm_args* groups, int64_t count,
                                    void* stream);

/* These two accept null matrices, which count as aligned. The first ignores args' workspace, and never asks
 * for more than 128 MiB. The name lives as long as the library. */
TSM_API tsm_status tsm_gemm_workspace_size(tsm_library* library, const tsm_gemm_args* args, size_t* bytes);
TSM_API tsm_status tsm_gemm_kernel_name(tsm_library* library, const tsm_gemm_args* args, const char** name);

/* How many rows the call's D, input or output of this name must have: m, or under a gate perhaps half of it.
 * Of the epilogue's operands it looks only at the names, kinds and types. */
TSM_API tsm_status tsm_gemm_epilogue_rows(tsm_library* library, const tsm_gemm_args* args, const char* name,
                                          int64_t* rows);

/* The inputs and outputs of one of the library's epilogues, as text that `epilogue` takes too. It lives as
 * long as the library. */
TSM_API tsm_status tsm_epilogue_definition(tsm_library* library, const char* name, const char** definition);

/* ---- 2:4 sparsity along K, which for tf32 is 1:2 ---- */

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

/* Enqueues a copy that keeps the larger half of each group, by magnitude; of equal values, the earlier.
 * `pruned` is laid out like `dense`, and may equal it. */
TSM_API tsm_status tsm_prune24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                               void* pruned, void* stream);

/* The calls below wait for `stream`. A matrix that is not 2:4 gets TSM_INVALID_ARGUMENT, and the message
 * names its first offending row and column. */
TSM_API tsm_status tsm_validate24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                                  void* stream);

/* `compressed` is device memory of `bytes` bytes, aligned to 16. */
TSM_API tsm_status tsm_compress24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                                  void* compressed, size_t bytes, void* stream);
TSM_API tsm_status tsm_decompress24(tsm_library* library, const tsm_sparse24_matrix* matrix,
                                    const void* compressed, size_t bytes, void* dense, void* stream);

/* Checks a buffer that was stored, and fills in the rows, k, batch and type of `matrix`. One that is
 * truncated or of another kind, or whose header or metadata is damaged, gets TSM_INVALID_ARGUMENT. */
TSM_API tsm_status tsm_inspect24(tsm_library* library, const void* compressed, size_t bytes,
                                 tsm_sparse24_matrix* matrix, void* stream);

/* Takes Tensile's form: `values` has k halved (ld and stride describe it), and `metadata` is packed in
 * MetadataLayout 0 or 1. k is a multiple of 8, and the type is not tf32. */
TSM_API tsm_status tsm_import24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* values,
                                const void* metadata, int32_t metadata_layout, void* compressed, size_t bytes,
                                void* stream);

/* ---- Unstructured-sparse weights, in f16 or bf16 ---- */

/* The dense op(A), described as tsm_gemm_args would describe it. */
typedef struct tsm_weights {
  size_t size;
  int64_t m, k, batch;
  int64_t ld, stride;
  tsm_type type;
  tsm_transpose trans;
} tsm_weights;

#define TSM_WEIGHTS_INIT \
  { sizeof(tsm_weights), 0, 0, 1, 0, 0, 0, TSM_OP_N }

/* These calls wait for `stream`. `buffer` is device memory of `bytes` bytes, aligned to 16. The size depends
 * on where the zeros are; -0 is one, and is unpacked as +0. */
TSM_API tsm_status tsm_packed_size(tsm_library* library, const tsm_weights* weights, const void* dense,
                                   size_t* bytes, void* stream);
TSM_API tsm_status tsm_pack(tsm_library* library, const tsm_weights* weights, const void* dense, void* buffer,
                            size_t bytes, tsm_packed* packed, void* stream);

/* Checks every byte of a buffer that was stored. One that is truncated, damaged or of another kind gets
 * TSM_INVALID_ARGUMENT; with one that passes, no kernel reads outside it. tsm_unpack checks likewise. */
TSM_API tsm_status tsm_inspect_packed(tsm_library* library, const void* buffer, size_t bytes,
                                      tsm_packed* packed, void* stream);
TSM_API tsm_status tsm_unpack(tsm_library* library, const tsm_weights* weights, const void* buffer,
                              size_t bytes, void* dense, void* stream);

/* ---- Quantised operands ---- */

/* Element (batch, row, k) lies so many elements into device memory. For scales, rows and k count blocks. */
typedef struct tsm_strided {
  const void* data;
  int64_t row_stride, k_stride, batch_stride;
} tsm_strided;

TSM_API tsm_status tsm_quantized_size(const tsm_quantized* quantized, size_t* bytes);

/* `values` are f16, bf16 or f32, and `buffer` is device memory of `bytes` bytes, aligned to 16. It sets
 * global_scale, which is 1 but for e4m3 scales. It waits for `stream`, except for the format of tokens: e4m3
 * in blocks of 1 x 128, with f32 scales. That is one launch, which can be captured, and leaves no checksum.
 */
TSM_API tsm_status tsm_quantize(tsm_library* library, tsm_quantized* quantized, tsm_type type,
                                const tsm_strided* values, void* buffer, size_t bytes, void* stream);

/* Enqueues the way back. */
TSM_API tsm_status tsm_dequantize(tsm_library* library, const tsm_quantized* quantized, const void* buffer,
                                  size_t bytes, tsm_type type, const tsm_strided* values, void* stream);

/* The calls below wait for `stream`. This one takes a byte for each code and each zero point, and names the
 * first that is out of range. `g_idx` is device memory with the block of each k, for all batches; every block
 * gets as many k as it would without. It and `zeros` are NULL unless `quantized` asks for them. */
TSM_API tsm_status tsm_import_codes(tsm_library* library, const tsm_quantized* quantized,
                                    const tsm_strided* codes, const tsm_strided* scales,
                                    const tsm_strided* zeros, const int32_t* g_idx, void* buffer,
                                    size_t bytes, void* stream);

/* Gives a buffer of tokens a checksum, before it is stored. Any other has one. */
TSM_API tsm_status tsm_seal_quantized(tsm_library* library, void* buffer, size_t bytes, void* stream);

/* Checks a buffer that was stored, and says what it holds. One that is truncated, damaged or of another kind
 * gets TSM_INVALID_ARGUMENT; with one that passes, no kernel reads outside it. */
TSM_API tsm_status tsm_inspect_quantized(tsm_library* library, const void* buffer, size_t bytes,
                                         tsm_quantized* quantized, void* stream);

/* ---- Device memory, for programs that do not link CUDA themselves ---- */

TSM_API tsm_status tsm_malloc(tsm_library* library, size_t bytes, void** memory);
TSM_API tsm_status tsm_free(tsm_library* library, void* memory);
/* Copies between any two of host and device, after the work in `stream`, and waits for the copy. */
TSM_API tsm_status tsm_copy(tsm_library* library, void* to, const void* from, size_t bytes, void* stream);
TSM_API tsm_status tsm_memory_size(tsm_library* library, size_t* bytes); /* all that the device has */

/* Host memory that is locked in place, from and to which copies are fastest. */
TSM_API tsm_status tsm_malloc_host(tsm_library* library, size_t bytes, void** memory);
TSM_API tsm_status tsm_free_host(tsm_library* library, void* memory);

/* A stream that waits for no other, not even the default one. On the emulator it is NULL. */
TSM_API tsm_status tsm_stream_create(tsm_library* library, void** stream);
TSM_API tsm_status tsm_stream_destroy(tsm_library* library, void* stream);
TSM_API tsm_status tsm_stream_wait(tsm_library* library, void* stream);

/* The GPU whose memory this is, as tsm_open takes it, or NULL for host memory. It asks only a driver that the
 * process has loaded already, and takes some tens of nanoseconds. The name is valid until the thread's next
 * such call. */
TSM_API tsm_status tsm_device_of(const void* memory, const char** name);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
