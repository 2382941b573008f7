// What the runtime passes to the kernels that write and read a quantised buffer.
#pragma once

#include "tsm/expression_arguments.h"

namespace tsm {

// The plain side of a conversion.
struct PlainMatrix {
  DenseOperand elements;
  ElementType type;  // f16, bf16 or f32
  i64 rows;
  i64 k;
  i64 batches;
  Global<u32> order;      // the k of each stored position; null if they are the same
  GatheredRows gathered;  // only for tokens
};

// The blocks that share a scale.
struct ScaleBlocks {
  i64 rows;
  i64 k;
  i64 across;  // along K
  i64 down;

  TSM_FUNCTION i64 number(i64 batch, i64 row, i64 at_k) const {
    return (batch * down + row / rows) * across + at_k / k;
  }
};

// The bits of the magnitudes of a block's greatest value, and of its least. Both take 0 in.
using ValueRange = Pack<u32, 2>;

// Either values with the ranges of their blocks, or codes with their scales.
struct Packing {
  PlainMatrix plain;
  ScaleBlocks blocks;
  quantised::Codes codes;
  Global<ValueRange> ranges;  // null if the matrix holds codes, a byte each
  f32 global_scale;
  DenseOperand scales;  // a "row" and a "k" are those of a block
  DenseOperand zeros;
  Global<u64> faults;  // the first code out of range and the first such zero point, by their numbers
};

// A buffer of tokens, all of which one launch writes.
struct TokenBuffer {
  Global<u64> start;
  QuantisedOperand lines;
  Divisor k_blocks;
  u32 batches;
  Pack<u64, quantised::header_bytes / 8> header;
};

// For a kernel that quantises its D.
struct TokenProduct : FusedProduct {
  TokenBuffer buffer;
};

}  // namespace tsm
