// A level-3 routine as cuBLAS and hipBLAS both describe it.
#pragma once

#include "runtime/shims/blas_call.hpp"

namespace tilesmith::shim {

// The vendor's numbers, or for what the routine lacks nothing.
struct RoutineModes {
  std::optional<int> side;
  int fill;
  std::optional<int> trans;
  std::optional<int> diagonal;
};

// syrkx is a gemmt whose B has the other transpose.
struct BlasRoutine {
  tsm_routine routine;
  int type;
  RoutineModes modes;
  std::int64_t m, n, k, batch;
  const void *alpha, *beta;
  Operand a, b, c;
  std::uint32_t flags;
};

// The vendor's numbers for the first of each pair or triple.
struct Numbering {
  int left;
  int lower;
  int upper;
  int non_unit;
  int op_n;
};

// It declines what the vendor would refuse.
tsm_level3_args arguments_of(const BlasRoutine& call, const Numbering& numbering, bool are_scalars_on_device);

// As serve().
std::optional<int> serve_routine(const char* function, void* handle, const BlasRoutine& call);

namespace vendor {
Level3Request describe(void* handle, const BlasRoutine& call);
}

}  // namespace tilesmith::shim
