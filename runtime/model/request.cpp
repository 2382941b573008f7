#include "runtime/model/request.hpp"

namespace tilesmith {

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

}  // namespace tilesmith
