/* D = A^T B in bf16, dense and then with A compressed to 2:4, on the library that tools/quickstart writes.
 *
 * Usage: example_gemm LIBRARY [DEVICE]. Without DEVICE: the GPU if there is one, else the emulator. */
#include <stdio.h>
#include <stdlib.h>
#include <tilesmith/tilesmith.h>

enum { M = 200, N = 72, K = 320 };

static void require(tsm_status status) {
  if (status == TSM_SUCCESS) return;
  fprintf(stderr, "error: %s\n", tsm_last_error());
  exit(1);
}

/* Exact for small integers. */
static uint16_t to_bf16(int value) {
  const union {
    float real;
    uint32_t bits;
  } wide = {(float)value};
  return (uint16_t)(wide.bits >> 16);
}

/* A keeps two of every four values along K. */
static int a_value(int m, int k) { return (k + m) % 4 < 2 ? (m + k / 3) % 3 - 1 : 0; }
static int b_value(int k, int n) { return (k * n + k / 5) % 3 - 1; }

static void* on_device(tsm_library* library, const void* contents, size_t bytes) {
  void* memory = NULL;
  require(tsm_malloc(library, bytes, &memory));
  if (contents != NULL) require(tsm_copy(library, memory, contents, bytes, NULL));
  return memory;
}

/* Runs the product, and counts its wrong elements. */
static int multiply(tsm_library* library, tsm_gemm_args args) {
  static uint16_t d[N][M];
  const char* kernel = NULL;
  args.d = on_device(library, NULL, sizeof d);
  require(tsm_gemm_workspace_size(library, &args, &args.workspace_size));
  args.workspace = on_device(library, NULL, args.workspace_size);
  require(tsm_gemm_kernel_name(library, &args, &kernel));
  require(tsm_gemm(library, &args, NULL));
  require(tsm_copy(library, d, args.d, sizeof d, NULL));
  require(tsm_free(library, args.workspace));
  require(tsm_free(library, args.d));

  int wrong = 0;
  for (int n = 0; n < N; ++n) {
    for (int m = 0; m < M; ++m) {
      int sum = 0;
      for (int k = 0; k < K; ++k) sum += a_value(m, k) * b_value(k, n);
      wrong += d[n][m] != to_bf16(sum);
    }
  }
  printf("%s: %d of %d elements are right\n", kernel, M * N - wrong, M * N);
  return wrong;
}

int main(int argc, char** argv) {
  if (argc < 2) {
    fprintf(stderr, "usage: %s LIBRARY [DEVICE]\n", argv[0]);
    return 2;
  }
  tsm_library* library = NULL;
  tsm_status status = tsm_open(argv[1], argc > 2 ? argv[2] : "auto", &library);
  if (status == TSM_NO_DEVICE && argc == 2) {
    printf("there is no GPU, so this runs on the emulator\n");
    status = tsm_open(argv[1], "emulator", &library);
  }
  require(status);

  static uint16_t a[M][K];
  static uint16_t b[N][K];
  for (int k = 0; k < K; ++k) {
    for (int m = 0; m < M; ++m) a[m][k] = to_bf16(a_value(m, k));
    for (int n = 0; n < N; ++n) b[n][k] = to_bf16(b_value(k, n));
  }
  void* const device_a = on_device(library, a, sizeof a);
  void* const device_b = on_device(library, b, sizeof b);

  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.m = args.ldd = M;
  args.n = N;
  args.k = args.lda = args.ldb = K;
  args.a_type = args.b_type = args.d_type = TSM_BF16;
  args.trans_a = TSM_OP_T;
  args.a = device_a;
  args.b = device_b;
  int wrong = multiply(library, args);

  tsm_sparse24_matrix weights = TSM_SPARSE24_MATRIX_INIT;
  weights.rows = M;
  weights.k = weights.ld = K;
  weights.type = TSM_BF16;
  weights.trans = TSM_OP_T;
  size_t bytes = 0;
  require(tsm_sparse24_size(&weights, &bytes));
  void* const compressed = on_device(library, NULL, bytes);
  require(tsm_compress24(library, &weights, device_a, compressed, bytes, NULL));
  args.sparse = TSM_SPARSE_A;
  args.a = compressed;
  wrong += multiply(library, args);

  require(tsm_free(library, compressed));
  require(tsm_free(library, device_b));
  require(tsm_free(library, device_a));
  require(tsm_close(library));
  return wrong == 0 ? 0 : 1;
}
