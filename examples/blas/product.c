#include "product.h"

#include <blas_kernels.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static tsm_library* library;

static _Noreturn void fail(const char* cause) {
  fprintf(stderr, "tileblas: %s\n", cause);
  exit(EXIT_FAILURE);
}

static void require(tsm_status status) {
  if (status != TSM_SUCCESS) fail(tsm_last_error());
}

static int is_short(int ld, int rows) { return ld < 1 || ld < rows; }

int first_bad_argument(const struct product* product) {
  const struct operand a = product->a;
  const struct operand b = product->b;
  if (a.trans == UNKNOWN_TRANSPOSE) return 1;
  if (b.trans == UNKNOWN_TRANSPOSE) return 2;
  if (product->m < 0) return 3;
  if (product->n < 0) return 4;
  if (product->k < 0) return 5;
  if (is_short(a.ld, a.trans == TSM_OP_N ? product->m : product->k)) return 8;
  if (is_short(b.ld, b.trans == TSM_OP_N ? product->k : product->n)) return 10;
  return is_short(product->ldc, product->m) ? 13 : 0;
}

static size_t bytes_of(tsm_type type) { return type == TSM_F32 ? 4 : type == TSM_C64 ? 16 : 8; }

/* Part 0 is the real one. */
static double part_of(const void* scalar, tsm_type type, int part) {
  if (part == 1 && (type == TSM_F32 || type == TSM_F64)) return 0;
  return type == TSM_F32 || type == TSM_C32 ? ((const float*)scalar)[part] : ((const double*)scalar)[part];
}

/* Allocating takes far longer than a small product, so each use keeps its device memory. Calls take turns. */
enum use { FOR_A, FOR_B, FOR_C, FOR_WORKSPACE, USES };
static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;

static void* device_memory(enum use use, size_t bytes) {
  static void* memory[USES];
  static size_t capacity[USES];
  if (bytes > capacity[use]) {
    require(tsm_free(library, memory[use]));
    require(tsm_malloc(library, bytes, &memory[use]));
    capacity[use] = bytes;
  }
  return memory[use];
}

/* A matrix on the device, and on its way there. Both lack the gaps between the caller's columns, which other
 * threads may be writing. */
struct packed {
  int rows, columns;
  size_t element_bytes, bytes;
  char* host;
  void* device;
};

static struct packed allocate(enum use use, tsm_type type, int rows, int columns) {
  struct packed matrix = {rows, columns, bytes_of(type), bytes_of(type) * rows * columns, NULL, NULL};
  matrix.host = malloc(matrix.bytes + 1);
  if (matrix.host == NULL) fail("out of host memory");
  matrix.device = device_memory(use, matrix.bytes);
  return matrix;
}

static void copy_columns(struct packed shape, char* to, size_t to_ld, const char* from, size_t from_ld) {
  const size_t element = shape.element_bytes;
  for (int column = 0; shape.rows > 0 && column < shape.columns; ++column)
    memcpy(to + column * to_ld * element, from + column * from_ld * element, shape.rows * element);
}

static void upload(struct packed matrix, const void* data, int ld) {
  copy_columns(matrix, matrix.host, matrix.rows, data, ld);
  require(tsm_copy(library, matrix.device, matrix.host, matrix.bytes, NULL));
}

/* op(operand) is rows x columns. */
static struct packed upload_operand(enum use use, tsm_type type, struct operand operand, int rows,
                                    int columns) {
  const int is_plain = operand.trans == TSM_OP_N;
  const struct packed matrix = allocate(use, type, is_plain ? rows : columns, is_plain ? columns : rows);
  upload(matrix, operand.data, operand.ld);
  return matrix;
}

void multiply(const struct product* product) {
  const tsm_type type = product->type;
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.alpha = part_of(product->alpha, type, 0);
  args.alpha_imag = part_of(product->alpha, type, 1);
  args.beta = part_of(product->beta, type, 0);
  args.beta_imag = part_of(product->beta, type, 1);
  const int k = args.alpha == 0 && args.alpha_imag == 0 ? 0 : product->k; /* A and B may then be unset */
  if (product->m == 0 || product->n == 0 || (k == 0 && args.beta == 1 && args.beta_imag == 0)) return;

  pthread_mutex_lock(&turn);
  if (library == NULL) require(blas_kernels_open(getenv("TILEBLAS_DEVICE"), &library));
  const struct packed a = upload_operand(FOR_A, type, product->a, product->m, k);
  const struct packed b = upload_operand(FOR_B, type, product->b, k, product->n);
  const struct packed c = allocate(FOR_C, type, product->m, product->n);
  if (args.beta != 0 || args.beta_imag != 0) upload(c, product->c, product->ldc);

  args.m = args.ldc = args.ldd = product->m;
  args.n = product->n;
  args.k = k;
  args.a_type = args.b_type = args.d_type = type;
  args.trans_a = product->a.trans;
  args.trans_b = product->b.trans;
  args.a = a.device;
  args.b = b.device;
  args.c = args.d = c.device;
  args.lda = a.rows > 0 ? a.rows : 1;
  args.ldb = b.rows > 0 ? b.rows : 1;
  require(tsm_gemm_workspace_size(library, &args, &args.workspace_size));
  args.workspace = device_memory(FOR_WORKSPACE, args.workspace_size);
  require(tsm_gemm(library, &args, NULL));

  require(tsm_copy(library, c.host, c.device, c.bytes, NULL));
  pthread_mutex_unlock(&turn);
  copy_columns(c, product->c, product->ldc, c.host, c.rows);
  free(c.host);
  free(b.host);
  free(a.host);
}
