// Reads one logical element of an operand, however it is stored.
#pragma once

#include "tsm/hardware.h"
#include "tsm/layouts.h"

namespace tsm {

template <class T>
TSM_FUNCTION T element(const DenseOperand& operand, i64 batch, i64 row, LogicalK k) {
  return conjugate_if(operand.conjugated, load(operand.at<T>(batch, row, k)));
}

template <class T>
TSM_FUNCTION T element(const Sparse24Operand& operand, i64 batch, i64 row, LogicalK k) {
  constexpr LogicalK group = sparse24::layout_of<T>().group();
  const u32 nibble =
      load(operand.nibbles<T>(batch, row, k)) >> (k / group % sparse24::strip_groups * 4) & 0xF;
  // A nibble names two quarters of its group; a tf32 value takes both.
  const u32 quarter = (k % group).value * 4 / group.value;
  if (quarter != (nibble & 3) && quarter != nibble >> 2) return T{};
  const StoredK first = sparse24::stored(group * (k / group));
  return load(operand.value<T>(batch, row, first + StoredK{quarter == (nibble & 3) ? 0 : 1}));
}

// Whether neighbouring threads should take neighbouring k, and not neighbouring rows.
TSM_FUNCTION bool is_k_major(const DenseOperand& operand) { return operand.k_stride.value == 1; }
TSM_FUNCTION bool is_k_major(const Sparse24Operand& /*operand*/) { return true; }

}  // namespace tsm
