// What selects a kernel apart from the size, and the combinations of element types that exist.
#pragma once

#include <span>

#include "runtime/core/types.hpp"

namespace tilesmith {

constexpr bool is_complex(DataType type) { return type == DataType::c32 || type == DataType::c64; }
constexpr bool is_fp8(DataType type) { return type == DataType::e4m3 || type == DataType::e5m2; }

// The inputs of wgmma, which are also those that can be 2:4.
constexpr bool suits_wgmma(DataType input) { return bytes_of(input) <= 2 || input == DataType::tf32; }

// The type of partial sums.
constexpr DataType sum_type(DataType input) {
  return input == DataType::i8 ? DataType::i32 : suits_wgmma(input) ? DataType::f32 : input;
}

// The type that the epilogue computes in: tsm::ScalarOf.
constexpr DataType scalar_type(DataType output) {
  return bytes_of(output) >= 8 ? output : output == DataType::i32 ? DataType::f64 : DataType::f32;
}

// The type of alpha and beta in device memory.
constexpr DataType factor_type(DataType output) { return bytes_of(output) >= 4 ? output : DataType::f32; }

// The types that D may have. The first is the usual one; there is none if nothing multiplies this type.
std::span<const DataType> output_types(DataType input);

// The types that a bias or E may have. The first is the usual one.
std::span<const DataType> side_types(DataType output);

// "f16, bf16 or f32"
std::string list_of(std::span<const DataType> types);

struct ProblemType {
  DataType input = DataType::f16;
  DataType output = DataType::f16;
  bool trans_a = false;
  bool trans_b = false;
  Sparsity sparse = Sparsity::none;
  bool mixed = false;      // B has the other 8-bit float type
  bool fast_sums = false;  // sums of 8-bit floats need not be promoted
  bool grouped = false;    // several products share a launch

  DataType input_b() const {
    return !mixed ? input : input == DataType::e4m3 ? DataType::e5m2 : DataType::e4m3;
  }
  bool a_k_major() const { return trans_a || sparse == Sparsity::a; }
  bool b_k_major() const { return !trans_b || sparse == Sparsity::b; }

  // As kernels see it. Compression leaves a 2:4 operand K-major, however it was stored; and wgmma transposes
  // only 16-bit types, so its other operands are first copied K-major.
  ProblemType as_stored() const;

  // Without what only some families care about.
  ProblemType elements() const { return {input, output, false, false, sparse, mixed}; }

  std::string transposes() const { return {trans_a ? 'T' : 'N', trans_b ? 'T' : 'N'}; }
  std::string inputs() const { return name_of(input) + (mixed ? name_of(input_b()) : ""); }
  std::string describe() const;

  // Why no kernel can be made for it; empty if one can.
  std::string objection() const;

  auto operator<=>(const ProblemType&) const = default;
};

}  // namespace tilesmith
