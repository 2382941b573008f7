// The values on the plain side of a conversion to or from a quantised buffer.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/quantising_arguments.h"

namespace tsm {

template <class Visit>
TSM_FUNCTION auto with_plain_type(ElementType type, Visit visit) {
  if (type == ElementType::f16) return visit(f16{});
  return type == ElementType::bf16 ? visit(bf16{}) : visit(f32{});
}

// The k of a stored position.
TSM_FUNCTION LogicalK plain_k(const PlainMatrix& matrix, i64 position) {
  return {matrix.order ? load(matrix.order + Elements{position}) : position};
}

TSM_FUNCTION f32 plain_value(const PlainMatrix& matrix, i64 batch, i64 row, i64 position) {
  return with_plain_type(matrix.type, [&](auto tag) {
    return widen(load(matrix.elements.at<decltype(tag)>(batch, row, plain_k(matrix, position))));
  });
}

// Whether the `count` values from `position` on can be moved 16 bytes at a time.
template <class T>
TSM_FUNCTION bool is_in_pieces(const PlainMatrix& matrix, Global<T> first, i64 position, int count) {
  return !matrix.order && matrix.elements.k_stride.value == 1 && position + count <= matrix.k &&
         first.is_aligned(16);
}

// Magnitudes order as these bits do, and NaN is the greatest.
TSM_FUNCTION u32 magnitude_bits(f32 value) { return same_bits<u32>(value) & 0x7FFFFFFF; }

}  // namespace tsm
