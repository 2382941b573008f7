#include "parts.hpp"

#include <algorithm>

namespace tileblas {
namespace {

// From the element (row, column) of op(matrix) on.
Matrix from(const Call& call, Matrix matrix, Size row, Size column, int trans = TSM_OP_N) {
  if (trans != TSM_OP_N) std::swap(row, column);
  if (matrix.data != nullptr) matrix.data += (row + column * matrix.ld) * call.element_bytes();
  return matrix;
}

int mirroring(const Call& call) { return call.is_hermitian() ? TSM_OP_C : TSM_OP_T; }

std::pair<Range, Range> halves(Size count) {
  constexpr Size aligned = 16;
  const Size first = count > 2 * aligned ? count / 2 / aligned * aligned : count / 2;
  return {{0, first}, {first, count - first}};
}

// Where C has a triangle: the call for a block on its diagonal, and those for one beside it.
Call on_diagonal(const Call& call, Range range) {
  Call part = call;
  part.n = range.count;
  part.a = from(call, call.a, range.first, 0, call.trans_a);
  part.b = call.has_rank_2k() ? from(call, call.b, range.first, 0, call.trans_a)
                              : from(call, call.b, 0, range.first, call.trans_b);
  part.c = from(call, call.c, range.first, range.first);
  return part;
}

std::vector<Call> beside_diagonal(const Call& call, Range rows, Range columns) {
  Call first = call;
  std::tie(first.routine, first.m) = std::pair(gemm, call.n);
  if (call.routine != TSM_GEMMT) first.trans_b = call.trans_a == TSM_OP_N ? mirroring(call) : TSM_OP_N;
  if (!call.has_b()) first.b = call.a;
  if (!call.has_rank_2k()) return {block_of(first, rows, columns)};
  Call second = first;
  std::swap(second.a, second.b);
  second.alpha = call.is_hermitian() ? std::conj(call.alpha) : call.alpha;
  second.beta = 1;
  return {block_of(first, rows, columns), block_of(second, rows, columns)};
}

// Where A has a side: the call for some of B's lines along A, or across it.
Call along_a(const Call& call, Range range) {
  const bool is_left = call.side == TSM_LEFT;
  Call part = call;
  (is_left ? part.m : part.n) = range.count;
  part.a = from(call, call.a, range.first, range.first);
  for (Matrix* matrix : {&part.b, &part.c})
    *matrix = from(call, *matrix, is_left ? range.first : 0, is_left ? 0 : range.first);
  return part;
}

Call across_a(const Call& call, Range range) {
  const bool is_left = call.side == TSM_LEFT;
  Call part = call;
  (is_left ? part.n : part.m) = range.count;
  for (Matrix* matrix : {&part.b, &part.c})
    *matrix = from(call, *matrix, is_left ? 0 : range.first, is_left ? range.first : 0);
  return part;
}

// Adds to the lines `to` of C what the lines `of` of B give through op(A).
Call through_corner(const Call& call, int trans, Range to, Range of) {
  const Call target = along_a(call, to);
  const Matrix source = call.has_b() ? along_a(call, of).b : along_a(call, of).c;
  Call product{.routine = gemm,
               .type = call.type,
               .m = target.m,
               .n = target.n,
               .k = of.count,
               .alpha = call.alpha,
               .beta = 1,
               .c = target.c};
  if (call.side == TSM_LEFT) {
    std::tie(product.a, product.trans_a, product.b) =
        std::tuple(from(call, call.a, to.first, of.first, trans), trans, source);
  } else {
    std::tie(product.a, product.b, product.trans_b) =
        std::tuple(source, from(call, call.a, of.first, to.first, trans), trans);
  }
  return product;
}

std::vector<Call> halves_along_a(const Call& call) {
  // Through the stored corner, the second half depends on the first.
  auto [first, second] = halves(call.depth());
  if (((call.triangle == TSM_LOWER) == (call.trans_a == TSM_OP_N)) != (call.side == TSM_LEFT))
    std::swap(first, second);
  Call corner = through_corner(call, call.trans_a, second, first);
  Call later = along_a(call, second);
  if (call.routine == TSM_TRMM) return {later, corner, along_a(call, first)};
  if (call.routine != TSM_TRSM)
    return {along_a(call, first), later, corner, through_corner(call, mirroring(call), first, second)};
  std::tie(corner.alpha, corner.beta, later.alpha) = std::tuple(-1, call.alpha, 1);
  return {along_a(call, first), corner, later};
}

std::vector<Call> halves_of_k(const Call& call) {
  const auto [early, late] = halves(call.k);
  Call first = call;
  Call second = call;
  std::tie(first.k, second.k, second.beta) = std::tuple(early.count, late.count, 1);
  second.a = from(call, call.a, 0, late.first, call.trans_a);
  second.b = call.has_rank_2k() ? from(call, call.b, 0, late.first, call.trans_a)
                                : from(call, call.b, late.first, 0, call.trans_b);
  return {first, second};
}

}  // namespace

Call block_of(const Call& call, Range rows, Range columns) {
  Call part = call;
  std::tie(part.m, part.n) = std::pair(rows.count, columns.count);
  part.a = from(call, call.a, rows.first, 0, call.trans_a);
  part.b = from(call, call.b, 0, columns.first, call.trans_b);
  part.c = from(call, call.c, rows.first, columns.first);
  return part;
}

Panels::Panels(const Call& call)
    : are_rows(call.has_side() ? call.side == TSM_RIGHT : call.routine == gemm && call.m > call.n),
      share_a(call.routine != gemm || !are_rows),
      share_b(call.routine == gemm ? are_rows : call.writes_triangle()) {
  length = are_rows ? call.m : call.n;
}

std::vector<std::vector<Call>> panel_of(const Call& call, Range range) {
  if (call.has_side()) return {{across_a(call, range)}};
  if (call.routine == gemm)
    return {
        {Panels(call).are_rows ? block_of(call, range, {0, call.n}) : block_of(call, {0, call.m}, range)}};
  const Size end = range.first + range.count;
  const Range rest = call.triangle == TSM_LOWER ? Range{end, call.n - end} : Range{0, range.first};
  if (rest.count == 0) return {{on_diagonal(call, range)}};
  return {beside_diagonal(call, rest, range), {on_diagonal(call, range)}};
}

std::vector<Call> halves_of(const Call& call) {
  const Size length = Panels(call).length;
  const Size depth = call.has_product() ? call.depth() : 0;
  if (std::max(length, depth) <= 1) return {};
  if (depth >= length) return call.has_side() ? halves_along_a(call) : halves_of_k(call);
  const auto [first, second] = halves(length);
  std::vector<Call> all;
  for (const Range range : {first, second}) {
    for (const std::vector<Call>& calls : panel_of(call, range))
      all.insert(all.end(), calls.begin(), calls.end());
  }
  return all;
}

}  // namespace tileblas
