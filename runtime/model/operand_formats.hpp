// The formats in which A and B can be stored. A format has three rows: one here, one for calls in
// runtime/formats/compressed_operand.cpp, and one for kernels in generator/families/parts.cpp.
#pragma once

#include <span>

#include "runtime/model/types.hpp"

namespace tilesmith {

// All but dense are compressed: one buffer that tilesmith wrote, K-major, with no leading dimension.
enum class OperandFormat : unsigned char { dense, sparse24, packed, quantised };

struct FormatRow {
  std::string_view noun;  // in messages
  char letter;            // in a compressed operand's kernel names
  bool (*holds)(DataType element);

  // With its metadata, at so many tenths of zeros. Null if its coding says that.
  double (*bytes_per_element)(DataType element, int zero_tenths);

  // Throws TSM_INVALID_ARGUMENT if such matrices, with a uniform mask, are too large for the format.
  void (*require_size)(DataType element, i64 rows, i64 k, i64 batch, int zeros_percent);

  bool varies_with_zeros = false;  // in size, and so in its best kernel
  bool may_be_grouped = true;
};

const FormatRow& row_of(OperandFormat format);

// Where the real share is not known.
constexpr int usual_zero_tenths = 8;
constexpr int tenths_of(double percent) { return static_cast<int>(percent + 5) / 10; }

struct Sparsity;

// Those of a product's operands.
struct OperandFormats {
  OperandFormat a = OperandFormat::dense;
  OperandFormat b = OperandFormat::dense;

  OperandFormat of(Side side) const { return side == Side::a ? a : b; }
  bool is_compressed(Side side) const { return of(side) != OperandFormat::dense; }
  bool are_dense() const { return *this == OperandFormats{}; }
  bool has(OperandFormat format) const { return a == format || b == format; }
  Side compressed_side() const {
    return is_compressed(Side::a) || are_dense() ? Side::a : Side::b;
  }  // A first

  bool vary_with_zeros() const { return row_of(a).varies_with_zeros || row_of(b).varies_with_zeros; }
  bool may_be_grouped() const { return row_of(a).may_be_grouped && row_of(b).may_be_grouped; }
  bool is_quantised(Side side) const { return of(side) == OperandFormat::quantised; }
  bool are_quantised() const { return has(OperandFormat::quantised); }  // either, or both
  const Sparsity& sparsity() const;                                     // a quantised operand has none

  auto operator<=>(const OperandFormats&) const = default;
};

// A pair of formats that can be multiplied.
struct Sparsity {
  OperandFormats formats;
  int code;                    // its tsm_sparsity
  std::string_view name;       // as the key Sparse has it
  std::string_view spellings;  // that the key takes too
  std::string_view label;      // in messages
};

// By their codes.
std::span<const Sparsity> sparsities();

}  // namespace tilesmith
