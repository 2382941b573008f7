// What the runtime passes to the kernels before and after a layer's routed products. A "choice" is one of a
// token's experts, and has a column in each product.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

struct Sorting {
  Indices ids;  // of each choice's expert
  int choices;
  Divisor top;  // choices for each token
  int experts;
  Global<i32> ends;
  Global<i32> tokens;   // of each column; -1 after the last expert's
  Global<i32> columns;  // of each choice; -1 if it names no expert
};

struct Mixing {
  static constexpr int piece_bytes = 16;  // that one thread adds up

  Global<i32> columns;
  Global<Untyped> weights;  // of each choice
  ElementType weights_type;
  ElementType type;
  Global<Untyped> results;  // the experts'. Its columns are padded to whole pieces
  Elements column_stride;
  OutputMatrix mixed;
  i64 tokens;
  i64 rows;
  int top;
};

}  // namespace tsm
