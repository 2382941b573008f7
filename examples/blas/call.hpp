// What both interfaces come down to: one routine on column-major matrices.
#pragma once

#include <tilesmith/level3.h>

#include <complex>
#include <string>
#include <tuple>
#include <utility>

#include "symbols.hpp"

namespace tileblas {

using Size = std::int64_t;
using Scalar = std::complex<double>;

constexpr tsm_routine gemm = 0;
constexpr int unknown = -1;  // a side, triangle, transpose or diagonal that is none

struct Range {
  Size first;
  Size count;
};

// The part of a matrix that a call touches.
enum class Part { whole, lower, upper };

// In host or device memory.
struct Matrix {
  char* data = nullptr;
  Size ld = 1;
  bool is_on_device = false;
};

struct Extents {
  Size rows;
  Size columns;
  Part part = Part::whole;
};

// As tsm_level3_args. In trmm and trsm, B is `c`.
struct Call {
  tsm_routine routine;
  tsm_type type;
  int side = TSM_LEFT;
  int triangle = TSM_LOWER;
  int trans_a = TSM_OP_N;
  int trans_b = TSM_OP_N;
  int unit = 0;
  Size m = 0;
  Size n = 0;
  Size k = 0;
  Scalar alpha = 0;
  Scalar beta = 0;
  Matrix a = {};
  Matrix b = {};
  Matrix c = {};

  bool writes_triangle() const { return routine != gemm && routine < TSM_SYMM; }
  bool has_side() const { return routine >= TSM_SYMM; }
  bool is_triangular() const { return routine >= TSM_TRMM; }
  bool has_rank_2k() const { return routine == TSM_SYR2K || routine == TSM_HER2K; }
  bool has_b() const { return routine != TSM_SYRK && routine != TSM_HERK && !is_triangular(); }
  bool is_hermitian() const { return routine == TSM_HERK || routine == TSM_HER2K || routine == TSM_HEMM; }
  bool is_complex() const { return type == TSM_C32 || type == TSM_C64; }
  bool is_double() const { return type == TSM_F64 || type == TSM_C64; }
  Size element_bytes() const {
    return Size{4} << (static_cast<int>(is_complex()) + static_cast<int>(is_double()));
  }

  Size depth() const { return !has_side() ? k : side == TSM_LEFT ? m : n; }
  bool has_product() const { return depth() != 0 && alpha != 0.0; }
  bool reads_c() const { return is_triangular() ? has_product() : beta != 0.0; }
  bool changes_nothing() const;
  double flops() const;

  // As they are stored.
  Extents extents_of_a() const;
  Extents extents_of_b() const;
  Extents extents_of_c() const;

  std::string name() const;  // "dsyrk"
};

// Its position among the arguments of the Fortran routine; 0 if there is none.
int first_bad_argument(const Call& call, bool is_row_major);

// The same call, of which the caller's row-major matrices are the transposes.
Call as_column_major(Call call);

// Reads alpha and beta, each of the type that the routine takes. trmm and trsm have no beta.
void read_scalars(Call& call, const void* alpha, const void* beta);

inline Matrix matrix_at(const void* data, Index ld) {
  return {static_cast<char*>(const_cast<void*>(data)), ld};
}

// BLAS has no way to report any failure but a bad argument, so this ends the program.
[[noreturn]] void fail(const std::string& cause);

}  // namespace tileblas
