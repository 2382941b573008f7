#include "call.hpp"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>

namespace tileblas {
namespace {

Extents stored(Size rows, Size columns, int trans) {
  return trans == TSM_OP_N ? Extents{rows, columns} : Extents{columns, rows};
}

Part part_of(int triangle) { return triangle == TSM_LOWER ? Part::lower : Part::upper; }

Scalar read(const Call& call, const void* scalar, bool is_real) {
  const auto part = [&](int which) {
    return call.is_double() ? static_cast<const double*>(scalar)[which]
                            : static_cast<const float*>(scalar)[which];
  };
  return {part(0), call.is_complex() && !is_real ? part(1) : 0};
}

// A complex routine of rank k takes only one kind of transpose.
bool has_bad_transpose(const Call& call) {
  const bool is_choosy = call.is_complex() && call.writes_triangle() && call.routine != TSM_GEMMT;
  return call.trans_a == unknown ||
         (is_choosy && call.trans_a == (call.is_hermitian() ? TSM_OP_T : TSM_OP_C));
}

}  // namespace

bool Call::changes_nothing() const {
  const Extents result = extents_of_c();
  return result.rows == 0 || result.columns == 0 || (!has_product() && !is_triangular() && beta == 1.0);
}

double Call::flops() const {
  const Extents result = extents_of_c();
  const double whole = 2 * static_cast<double>(result.rows) * static_cast<double>(result.columns) *
                       static_cast<double>(depth());
  const bool is_half = is_triangular() || (writes_triangle() && !has_rank_2k());
  return has_product() ? whole * (is_complex() ? 4 : 1) / (is_half ? 2 : 1) : 0;
}

Extents Call::extents_of_a() const {
  if (has_side()) return {depth(), depth(), part_of(triangle)};
  return stored(writes_triangle() ? n : m, k, trans_a);
}

Extents Call::extents_of_b() const {
  if (!has_b()) return {0, 0};
  if (has_side()) return {m, n};
  return has_rank_2k() ? extents_of_a() : stored(k, n, trans_b);
}

Extents Call::extents_of_c() const {
  return writes_triangle() ? Extents{n, n, part_of(triangle)} : Extents{m, n};
}

std::string Call::name() const {
  constexpr std::array stems{"gemm",  "gemmt", "syrk", "herk", "syr2k",
                             "her2k", "symm",  "hemm", "trmm", "trsm"};
  return (is_complex() ? "cz" : "sd")[is_double() ? 1 : 0] + std::string(stems.at(routine));
}

int first_bad_argument(const Call& call, bool is_row_major) {
  int position = 0;
  int first = 0;
  const auto next = [&](bool is_there, bool is_bad = false) {
    position += is_there ? 1 : 0;
    if (is_there && is_bad && first == 0) first = position;
  };
  const auto matrix = [&](bool is_there, const Matrix& given, const Extents& extents) {
    next(is_there);
    next(is_there, given.ld < std::max<Size>(1, is_row_major ? extents.columns : extents.rows));
  };
  next(call.has_side(), call.side == unknown);
  next(call.routine != gemm, call.triangle == unknown);
  next(!call.has_side() || call.is_triangular(), has_bad_transpose(call));
  next(call.routine <= TSM_GEMMT, call.trans_b == unknown);
  next(call.is_triangular(), call.unit == unknown);
  next(!call.writes_triangle(), call.m < 0);
  next(true, call.n < 0);
  next(!call.has_side(), call.k < 0);
  next(true);  // alpha
  matrix(true, call.a, call.extents_of_a());
  matrix(call.has_b(), call.b, call.extents_of_b());
  next(!call.is_triangular());  // beta
  matrix(true, call.c, call.extents_of_c());
  return first;
}

Call as_column_major(Call call) {
  if (!call.writes_triangle()) std::swap(call.m, call.n);
  call.triangle = TSM_UPPER - call.triangle;
  if (call.routine <= TSM_GEMMT) {
    std::swap(call.a, call.b);
    std::swap(call.trans_a, call.trans_b);
  } else if (call.has_side()) {
    call.side = TSM_RIGHT - call.side;
  } else {
    call.trans_a = call.trans_a != TSM_OP_N ? TSM_OP_N : call.is_hermitian() ? TSM_OP_C : TSM_OP_T;
    if (call.is_hermitian()) call.alpha = std::conj(call.alpha);
  }
  return call;
}

void read_scalars(Call& call, const void* alpha, const void* beta) {
  call.alpha = read(call, alpha, call.routine == TSM_HERK);
  if (!call.is_triangular())
    call.beta = read(call, beta, call.routine == TSM_HERK || call.routine == TSM_HER2K);
}

void fail(const std::string& cause) {
  std::fprintf(stderr, "tileblas: %s\n", cause.c_str());
  std::exit(EXIT_FAILURE);
}

}  // namespace tileblas
