/* Prints a dot product. Usage: main DEVICE [LIBRARY] */
#include <stdio.h>
#include <stdlib.h>
#include <tilesmith/tilesmith.h>

#ifdef EMBEDDED
#include <inside.h>
#define OPEN(arguments, library) inside_open((arguments)[1], library)
#else
#define OPEN(arguments, library) tsm_open((arguments)[2], (arguments)[1], library)
#endif

static void require(tsm_status status) {
  if (status == TSM_SUCCESS) return;
  puts(tsm_last_error());
  exit((int)status);
}

int main(int count, char** arguments) {
  if (count < 2) return EXIT_FAILURE;
  tsm_library* library = NULL;
  require(OPEN(arguments, &library));
  float values[] = {1, 2, 3, 4, 5, 6, 0};
  float* memory = NULL;
  require(tsm_malloc(library, sizeof values, (void**)&memory));
  require(tsm_copy(library, memory, values, sizeof values, NULL));

  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.m = args.n = args.lda = args.ldd = 1;
  args.k = args.ldb = 3;
  args.a_type = args.b_type = args.d_type = TSM_F32;
  args.a = memory;
  args.b = memory + 3;
  args.d = memory + 6;
  require(tsm_gemm(library, &args, NULL));
  require(tsm_copy(library, values, memory, sizeof values, NULL));
  printf("%g\n", values[6]);
  require(tsm_free(library, memory));
  return (int)tsm_close(library);
}
