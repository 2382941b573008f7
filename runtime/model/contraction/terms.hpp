// How the products of a route reach the further tensors of an epilogue's expression.
#pragma once

#include "runtime/model/contraction/route.hpp"
#include "runtime/model/epilogues/definition.hpp"

namespace tilesmith::contraction {

// It is the narrowest kind of operand that its indices allow, and is copied unless its strides suit that.
// An indexed product finds it anywhere, and then `ld` and `batch_stride` only stand for a packed one.
struct PlacedTerm {
  PlacedTerm(const Contraction& whole, const Route& route, int term);

  OperandKind kind;
  i64 ld;
  i64 batch_stride;
  std::vector<i64> strides;  // of the indices, where the products find it
  double copy_bytes = 0;     // 0 if it stays in place
};

// What an input of this type counts as, until a route settles its kind.
inline OperandKind unrouted_kind(DataType input, DataType output) {
  return auxiliary_types(output).contains(input) ? OperandKind::per_n : OperandKind::matrix;
}

}  // namespace tilesmith::contraction
