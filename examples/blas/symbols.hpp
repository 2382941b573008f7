// The build chooses the width of integers, and what surrounds each symbol's name.
#pragma once

#include <cstddef>
#include <cstdint>

#ifndef TILEBLAS_INDEX
#define TILEBLAS_INDEX std::int32_t
#define TILEBLAS_PREFIX ""
#define TILEBLAS_SUFFIX ""
#endif

namespace tileblas {
using Index = TILEBLAS_INDEX;
}

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of a declaration
#define TILEBLAS_DECLARE(name, ...) \
  extern "C" [[gnu::visibility("default")]] void name(__VA_ARGS__) asm(TILEBLAS_PREFIX #name TILEBLAS_SUFFIX)
#define TILEBLAS_DEFINE(name, ...)     \
  TILEBLAS_DECLARE(name, __VA_ARGS__); \
  void name(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

// A program may bring its own.
TILEBLAS_DECLARE(xerbla_, const char* routine, const tileblas::Index* position, std::size_t routine_length);
TILEBLAS_DECLARE(cblas_xerbla, tileblas::Index position, const char* routine, const char* format, ...);
