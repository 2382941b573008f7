#include "runtime/model/level3/routine.hpp"

namespace tilesmith {

std::string objection_to(Routine routine, DataType input, DataType output) {
  const bool takes_halves = writes_triangle(routine) && !has_rank_2k(routine);
  if (is_low_precision(input) ? !(takes_halves && is_float16(input)) : is_integer(input))
    return name_of(routine) + " of " + name_of(input);
  if (output != input && !(is_float16(input) && output == DataType::f32))
    return name_of(routine) + " of " + name_of(input) + " with a C of " + name_of(output);
  return {};
}

MatrixView MatrixView::conjugated(bool conjugates) const {
  MatrixView view = *this;
  view.stored.conjugated = is_complex(stored.type) && stored.conjugated != conjugates;
  return view;
}

MatrixView MatrixView::block(Range of_rows, Range of_columns) const {
  const Range all{0, stored.batch};
  return {is_transposed ? stored.block(of_columns, of_rows, all) : stored.block(of_rows, of_columns, all),
          is_transposed};
}

MatrixView MatrixView::some_batches(Range batches) const {
  return {stored.block({0, stored.inner}, {0, stored.outer}, batches), is_transposed};
}

MatrixView MatrixView::stacked(i64 block_rows, i64 count) const {
  MatrixView stack = some_rows({0, block_rows});
  stack.stored.batch = count;
  stack.stored.stride = block_rows * (is_transposed ? stored.ld : 1);
  return stack;
}

RoutineShapes::RoutineShapes(Routine routine, bool is_right, const Shape& shape)
    : a{shape.n, shape.k}, b(a), c{shape.n, shape.n} {
  if (routine == Routine::gemmt) b = {shape.k, shape.n};
  if (writes_triangle(routine)) return;
  a.rows = a.columns = is_right ? shape.n : shape.m;
  b = c = {shape.m, shape.n};
}

}  // namespace tilesmith
