// The words that the generator, the table and the runtime share.
#pragma once

#include <tilesmith/tilesmith.h>

#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "tsm/arguments.h"

namespace tilesmith {

using tsm::ceil_div;
using tsm::i64;
using tsm::round_up;
using tsm::u64;
using DataType = tsm::ElementType;

enum class Sparsity { none = TSM_DENSE, a = TSM_SPARSE_A, b = TSM_SPARSE_B };
enum class Family { wgmma, simt };

template <class Enum, std::size_t Count>
using Names = std::array<std::pair<Enum, std::string_view>, Count>;

constexpr Names<DataType, 3> names(DataType /*tag*/) {
  return {{{DataType::f16, "f16"}, {DataType::bf16, "bf16"}, {DataType::f32, "f32"}}};
}
constexpr Names<Sparsity, 3> names(Sparsity /*tag*/) {
  return {{{Sparsity::none, "none"}, {Sparsity::a, "A"}, {Sparsity::b, "B"}}};
}
constexpr Names<Family, 2> names(Family /*tag*/) {
  return {{{Family::wgmma, "wgmma"}, {Family::simt, "simt"}}};
}

template <class Enum>
std::string name_of(Enum value) {
  for (const auto& [known, name] : names(Enum{})) {
    if (known == value) return std::string(name);
  }
  return "unknown";
}

template <class Enum>
std::optional<Enum> from_name(std::string_view text) {
  for (const auto& [value, name] : names(Enum{})) {
    if (name == text) return value;
  }
  return std::nullopt;
}

constexpr int bytes_of(DataType type) { return type == DataType::f32 ? 4 : 2; }

struct ProblemType {
  DataType input = DataType::f16;
  DataType output = DataType::f16;
  bool trans_a = false;
  bool trans_b = false;
  Sparsity sparse = Sparsity::none;

  bool a_k_major() const { return trans_a || sparse == Sparsity::a; }
  bool b_k_major() const { return !trans_b || sparse == Sparsity::b; }

  // As kernels see it: compression leaves a 2:4 operand K-major, however it was stored.
  ProblemType as_stored() const { return {input, output, a_k_major(), !b_k_major(), sparse}; }

  std::string transposes() const { return {trans_a ? 'T' : 'N', trans_b ? 'T' : 'N'}; }
  std::string describe() const {
    return name_of(input) + " to " + name_of(output) + ", " + transposes() +
           (sparse == Sparsity::none ? "" : ", 2:4 " + name_of(sparse));
  }

  auto operator<=>(const ProblemType&) const = default;
};

struct Shape {
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 batch = 1;

  double multiply_adds() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) *
           static_cast<double>(batch);
  }

  auto operator<=>(const Shape&) const = default;
};

struct Extent {
  int m = 0;
  int n = 0;

  int area() const { return m * n; }
  auto operator<=>(const Extent&) const = default;
};

// A TMA box, in elements. Its lines are swizzled at their own width.
struct Box {
  int inner = 0;
  int outer = 0;
};

}  // namespace tilesmith
