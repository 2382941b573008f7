// What the runtime passes to an indexed kernel whose epilogue is an expression. Like arguments.h, this is
// part of the library format.
#pragma once

#include "tsm/expression_arguments.h"
#include "tsm/indexed_arguments.h"

namespace tsm {

// An input or an output, over the product's rows, columns and batches. Under a gate, the rows' first digit is
// the side, and only even rows are asked for.
struct TensorLeaf {
  Global<Untyped> origin;  // null for a number
  f64 value;
  Digits rows;
  Digits columns;
  Digits batches;
  int step;          // between the elements of one of D's wide pieces
  bool is_together;  // those are neighbours, and aligned
  bool is_like_d;    // it has the strides of D
  ElementType type;
};

struct TensorProduct : IndexedProduct {
  u32 prefetched;  // a bit for each input that is like D
  Program program;
  TensorLeaf leaves[most_leaves];  // D is the first, and is found by `indexed_d`
};

}  // namespace tsm
