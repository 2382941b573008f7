#pragma once

#include "tsm/operands/indices.h"

namespace tsm {

// The stored row that stands at `row` of the operand. Negative for one of zeros.
TSM_FUNCTION int source_row(const GatheredRows& rows, i64 row) {
  const int source = index_at(rows.sources, row);
  return source < rows.stored ? source : -1;
}

}  // namespace tsm
