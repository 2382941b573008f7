// Reads one logical element of an operand, however it is stored.
#pragma once

#include "tsm/epilogue/runs.h"
#include "tsm/operands/gathered_rows.h"
#include "tsm/operands/packed_decoder.h"

namespace tsm {

// Calls `visit` with a value of the type if it is a narrow float, and else with an f32.
template <class Visit>
TSM_FUNCTION auto with_float_type(ElementType type, Visit visit) {
#define TSM_CASE_float8(name) \
  case ElementType::name:     \
    return visit(name{});
#define TSM_CASE_float16(name) TSM_CASE_float8(name)
#define TSM_CASE_tensor_float(name)
#define TSM_CASE_wide_float(name)
#define TSM_CASE_complex(name)
#define TSM_CASE_integer(name)
#define TSM_ROW(name, code, kind, ...) TSM_CASE_##kind(name)
  switch (type) {
    TSM_ELEMENT_TYPES(TSM_ROW)
    default: return visit(f32{});
  }
#undef TSM_ROW
}

template <class T>
TSM_FUNCTION T element(const StoredOperand& operand, i64 batch, i64 row, LogicalK k) {
  if (operand.rows.sources) row = source_row(operand.rows, row);
  if (row < 0) return T{};
  if constexpr (is_narrow_float(type_of<T>())) {
    if (operand.is_converted) {
      if (operand.order) k = {load(operand.order + Elements{k.value})};
      const f32 value = with_float_type(operand.type, [&](auto stored) {
        return widen(load(operand.elements.at<decltype(stored)>(batch, row, k)));
      });
      return narrow<T>(operand.scale ? value * load(operand.scale) : value);
    }
  }
  return conjugate_if(operand.elements.conjugated, load(operand.elements.at<T>(batch, row, k)));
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
TSM_FUNCTION bool is_k_major(const StoredOperand& operand) { return operand.elements.k_stride.value == 1; }
TSM_FUNCTION bool is_k_major(const Sparse24Operand& /*operand*/) { return true; }

// An operand of the simt kernel. `Form` is the member of Operand that holds it.
template <class T, class Form, Form Operand::*Member>
struct ByElement {
  static TSM_FUNCTION T get(const Operand& operand, i64 batch, i64 row, LogicalK k) {
    return element<T>(operand.*Member, batch, row, k);
  }
  static TSM_FUNCTION bool runs_along_k(const Operand& operand) { return is_k_major(operand.*Member); }
};

template <class T>
using DenseByElement = ByElement<T, StoredOperand, &Operand::stored>;
template <class T>
using Sparse24ByElement = ByElement<T, Sparse24Operand, &Operand::sparse>;
template <class T>
using PackedByElement = ByElement<T, BitmapOperand, &Operand::bitmap>;

}  // namespace tsm
