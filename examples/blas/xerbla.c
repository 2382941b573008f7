/* The handlers of bad arguments. They report and return; the call has then written nothing. */
#include <stdarg.h>
#include <stdio.h>

#include "product.h"

void xerbla_(const char* routine, const int* position, size_t routine_length) {
  while (routine_length > 0 && routine[routine_length - 1] == ' ') --routine_length;
  fprintf(stderr, "%.*s: argument %d is not valid\n", (int)routine_length, routine, *position);
}

void cblas_xerbla(int position, const char* routine, const char* format, ...) {
  fprintf(stderr, "%s: argument %d is not valid\n", routine, position);
  va_list values;
  va_start(values, format);
  vfprintf(stderr, format, values);
  va_end(values);
}
