// One group of a row of a matrix that is, or is to become, 2:4.
#pragma once

#include "tsm/arguments.h"
#include "tsm/hardware.h"

namespace tsm {

enum class Encoding { floating, fnuz, integer };

// Values stay bits, so that none is changed. `Bits` is the unsigned type of their size.
template <class Bits, Encoding Kind>
class DenseGroup {
 public:
  static constexpr int size = sparse24::layout_of<Bits>().group().value;
  static constexpr int kept = size / 2;

  // What lies past K is zero.
  TSM_FUNCTION DenseGroup(const Sparse24Source& source, i64 batch, i64 row, LogicalK k) {
    const DenseOperand& matrix = source.elements;
    const Global<Bits> first = matrix.at<Bits>(batch, row, k);
    const LogicalK end = k + LogicalK{size};
    if (matrix.k_stride.value == 1 && !(source.k < end) && first.is_aligned(sizeof values_)) {
      values_ = load(first.template as<Pack<Bits, size>>());
      return;
    }
    TSM_UNROLL
    for (int i = 0; i < size; ++i)
      values_[i] = k + LogicalK{i} < source.k ? load(first + matrix.k_stride * i) : 0;
  }

  // The half of the positions with the largest magnitudes, as a mask. Of equal ones the earlier is larger, so
  // a group with too few non-zeros keeps its earliest zeros. NaN is largest.
  TSM_FUNCTION u32 largest() const {
    u32 mask = 0;
    TSM_UNROLL
    for (int i = 0; i < size; ++i) {
      int above = 0;
      TSM_UNROLL
      for (int j = 0; j < size; ++j) above += magnitude(j) + (j < i ? 1 : 0) > magnitude(i) ? 1 : 0;
      mask |= above < kept ? 1U << i : 0;
    }
    return mask;
  }

  TSM_FUNCTION bool is_sparse() const {
    int count = 0;
    TSM_UNROLL
    for (int i = 0; i < size; ++i) count += magnitude(i) != 0 ? 1 : 0;
    return count <= kept;
  }

  // By selection, since registers can only be indexed by constants.
  TSM_FUNCTION Bits operator[](u32 position) const {
    Bits value = values_[0];
    TSM_UNROLL
    for (u32 i = 1; i < size; ++i) value = position == i ? values_[i] : value;
    return value;
  }

 private:
  TSM_FUNCTION u32 magnitude(int i) const {
    constexpr u32 sign = 1U << (8 * sizeof(Bits) - 1);
    const u32 bits = values_[i];
    if constexpr (Kind == Encoding::integer) return bits < sign ? bits : 2 * sign - bits;
    return Kind == Encoding::fnuz && bits == sign ? sign : bits & (sign - 1);
  }

  Pack<Bits, size> values_;
};

// The number of a group's first element, by which faults are ordered and reported.
TSM_FUNCTION u64 element_number(const Sparse24Source& source, i64 batch, i64 row, LogicalK k) {
  return (batch * source.rows + row) * source.k.value + k.value;
}

}  // namespace tsm
