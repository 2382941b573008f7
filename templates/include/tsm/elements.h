// Reads one logical element of an operand, however it is stored.
#pragma once

#include "tsm/hardware.h"
#include "tsm/layouts.h"

namespace tsm {

template <class T>
TSM_FUNCTION T element(const DenseOperand& operand, i64 batch, i64 row, LogicalK k) {
  return load(operand.at<T>(batch, row, k));
}

template <class T>
TSM_FUNCTION T element(const Sparse24Operand& operand, i64 batch, i64 row, LogicalK k) {
  const u32 nibble = load(operand.nibbles(batch, row, k)) >> (k.value / 4 % 4 * 4) & 0xF;
  const u32 position = k.value % 4;
  if (position != (nibble & 3) && position != nibble >> 2) return T{};
  const StoredK first = sparse24::stored(LogicalK{k.value / 4 * 4});
  return load(operand.value<T>(batch, row, first + StoredK{position == (nibble & 3) ? 0 : 1}));
}

// Whether neighbouring threads should take neighbouring k, and not neighbouring rows.
TSM_FUNCTION bool is_k_major(const DenseOperand& operand) { return operand.k_stride.value == 1; }
TSM_FUNCTION bool is_k_major(const Sparse24Operand& /*operand*/) { return true; }

}  // namespace tsm
