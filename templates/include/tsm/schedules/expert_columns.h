// The columns of a routed product's experts. Whatever `ends` holds, they lie inside the product's `n`.
#pragma once

#include "tsm/operands/indices.h"
#include "tsm/schedules/work.h"

namespace tsm {

TSM_FUNCTION int end_of(const Routing& routing, int expert, int n) {
  const int index = routing.first_expert + expert;
  const int end = index < 0 ? 0 : index_at(routing.ends, index);
  return lesser(greater(end, routing.first_column) - routing.first_column, n);
}

TSM_FUNCTION Columns columns_of(const Routing& routing, int expert, int n) {
  const int first = end_of(routing, expert - 1, n);
  return {first, greater(first, end_of(routing, expert, n))};
}

// Negative if no expert has the column.
TSM_FUNCTION int expert_with(const Routing& routing, int column, int n) {
  int low = 0;
  for (int high = routing.experts - 1; low < high;) {
    const int middle = (low + high) / 2;
    if (end_of(routing, middle, n) > column) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  const Columns columns = columns_of(routing, low, n);
  return columns.first <= column && column < columns.end ? low : -1;
}

}  // namespace tsm
