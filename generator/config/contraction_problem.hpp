// A tensor contraction, as a config gives it.
#pragma once

#include <map>

#include "generator/config/keys.hpp"
#include "runtime/model/contraction/steps.hpp"

namespace tilesmith {

// As Tensile's. With p = x * stride + y * stride for the two indices, an element is zero if p is under
// `start` or within `end` of its limit. The others lie `start` elements earlier.
struct ZeroPad {
  char free;
  char summed;
  i64 start;
  i64 end;

  auto operator<=>(const ZeroPad&) const = default;
};

// A tensor that the expression reads or writes, beside D. It is packed.
struct ContractionTerm {
  std::string name;
  std::string indices;
  DataType type;
  bool is_output;
  bool is_half;  // it has D's extent of a gate's index
};

// keys_of() says what each field means. A tensor's last index is its fastest.
struct ContractionProblem {
  using Role = contraction::Role;

  std::array<std::string, 3> einsum;  // the indices of A, B and D
  std::map<char, i64> extents;
  DataType input = DataType::f32;
  std::optional<DataType> output;
  std::array<std::vector<i64>, contraction::roles> strides;  // empty if it is packed
  std::array<std::string, 2> mirrored;
  std::array<std::vector<ZeroPad>, 2> pads;
  std::array<bool, 2> conjugated{};
  i64 offset = 0;

  double alpha = 1;
  double beta = 0;
  double alpha_imag = 0;
  double beta_imag = 0;
  bool device_scalars = false;
  bool c_equals_d = false;
  tsm::Activation activation = tsm::Activation::none;
  std::string epilogue;
  std::map<std::string, std::string> epilogue_indices;

  std::optional<contraction::Copies> copies;
  std::optional<bool> indexed;
  std::optional<i64> workspace_bytes;
  int max_multiprocessors = 0;

  const std::string& indices_of(Role role) const { return einsum[std::min<int>(role, 2)]; }
  DataType type_of(Role role) const {
    return role <= contraction::of_b ? input : output.value_or(usual_output(input));
  }
  std::vector<i64> strides_of(Role role) const;
  std::vector<i64> packed_strides(const std::string& indices, bool is_half) const;
  i64 extent_of(char index, bool is_half) const {
    return extents.at(index) / (is_half && is_gated(index) ? 2 : 1);
  }

  // As a call has it before a route is known: with the kinds that ask the least of its inputs.
  Epilogue expression() const;

  // A gate halves the result's last index.
  Gating gating() const { return expression().gating(); }
  bool is_gated(char index) const { return einsum[2].ends_with(index) && gating() != Gating::none; }
  std::vector<ContractionTerm> terms() const;  // without the scalars

  // As a route has it, which is not what its name stands for.
  std::string epilogue_of(const contraction::ProductStep& step) const;
  void require_valid_epilogue() const;  // throws BadValue or BadEpilogue
  bool reads_c() const { return beta != 0 || beta_imag != 0; }

  // The sizes of a GEMM with the same work.
  Shape shape() const;
  contraction::Kind kind_of(char index) const;

  // Its `address` is its offset in bytes from an aligned allocation.
  contraction::Tensor tensor(Role role) const;
  contraction::Tensor tensor(const ContractionTerm& term) const;
  contraction::Contraction request() const;
  std::vector<contraction::Step> steps() const;

  // The distinct products among its steps. The first may have nothing to multiply.
  std::vector<Problem> products() const;

  // The same where there are no indexed kernels.
  ContractionProblem on_plain_routes() const;

  std::string label() const;  // "bf16 adb,cd->cba"

  // Drops the values that it ignores, so that a grid has no repeats. Throws BadValue or UnsupportedValue.
  void settle();

  auto operator<=>(const ContractionProblem&) const = default;
};

constexpr std::array<double, 2> contraction_activation_args{2, 2};

}  // namespace tilesmith
