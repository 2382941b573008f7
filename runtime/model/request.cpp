#include "runtime/model/request.hpp"

namespace tilesmith {

bool GemmRequest::suits_tma() const {
  return has_tma_extents() && std::ranges::all_of(both_sides, [&](Side side) {
           return !operand(side).is_converted && operand(side).suits_tma();
         });
}

// A tile may hang over the edge, and TMA counts the parts of c64.
bool GemmRequest::has_tma_extents() const {
  const i64 largest = (i64{1} << (type.a == DataType::c64 ? 30 : 31)) - 4096;
  return std::max({shape.m, shape.n, shape.k, shape.batch}) <= largest;
}

void GemmRequest::cut_to(const Shape& start, const Shape& size) {
  shape = {std::min(size.m, shape.m - start.m), std::min(size.n, shape.n - start.n), shape.k,
           std::min(size.batch, shape.batch - start.batch)};
  const Range k{0, shape.k};
  const Range batch{start.batch, shape.batch};
  for (const Side side : both_sides) {
    if (type.formats.is_compressed(side)) continue;
    const Range rows{start.rows_of(side), shape.rows_of(side)};
    Matrix& matrix = operand(side);
    matrix = type.k_major(side) ? matrix.block(k, rows, batch) : matrix.block(rows, k, batch);
  }
  d = d.block({start.m, type.epilogue.rows(shape.m)}, {start.n, shape.n}, batch);
}

void GemmRequest::read_by(Family family) {
  const ProblemType read = type.as_read_by(family);
  for (const Side side : both_sides) {
    if (read.formats.of(side) == type.formats.of(side)) continue;
    const i64 rows = shape.rows_of(side);
    Matrix& matrix = operand(side);
    matrix = Matrix::operand(nullptr, type.element(side), true, rows, shape.k, shape.batch, shape.k,
                             matrix.is_shared_by_batches() ? 0 : rows * shape.k);
    matrix.is_converted = matrix.is_decoded = true;
    // Decoding undoes a reordering.
    Matrix& partner = operand(other_side(side));
    partner.order = {};
    partner.is_converted = partner.is_decoded || partner.type != type.element(other_side(side));
  }
  type = read;
}

bool GemmRequest::may_fold_batches() const {
  constexpr i64 longest = i64{1} << 30;
  return !type.routed && !type.quantises_d && type.pattern == Pattern::whole && shape.batch > 1 &&
         a.is_shared_by_batches() && !d.is_empty() && shape.n <= longest / shape.batch &&
         !type.formats.is_compressed(Side::b) && b.folded(type.trans_b ? NAxis::inner : NAxis::outer) &&
         d.folded(NAxis::outer);
}

void GemmRequest::fold_batches() {
  shape = {shape.m, shape.n * shape.batch, shape.k, 1};
  a.batch = 1;
  b = b.folded(type.trans_b ? NAxis::inner : NAxis::outer).value();
  d = d.folded(NAxis::outer).value();
}

}  // namespace tilesmith
