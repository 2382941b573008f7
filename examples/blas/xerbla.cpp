// The handlers of bad arguments. They report and return; the call has then written nothing.
#include <cstdarg>
#include <cstdio>

#include "symbols.hpp"

void xerbla_(const char* routine, const tileblas::Index* position, std::size_t routine_length) {
  while (routine_length > 0 && routine[routine_length - 1] == ' ') --routine_length;
  std::fprintf(stderr, "%.*s: argument %d is not valid\n", static_cast<int>(routine_length), routine,
               static_cast<int>(*position));
}

void cblas_xerbla(tileblas::Index position, const char* routine, const char* format, ...) {
  std::fprintf(stderr, "%s: argument %d is not valid\n", routine, static_cast<int>(position));
  va_list values;
  va_start(values, format);
  std::vfprintf(stderr, format, values);
  va_end(values);
}
