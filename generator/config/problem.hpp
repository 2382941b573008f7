#pragma once

#include "runtime/model/costs/call_profile.hpp"

namespace tilesmith {

enum class VectorUse { none, along_m, along_n };
enum class ScaleUse { none, scalar, vector };
enum class GradientOf { none, a, b, d };
enum class Mask { uniform, uneven, tiles };
enum class Routing { none, random, uneven };
enum class Operands { neither, a, b, both };

// Where a matrix lies, as far as the config says.
struct Storage {
  std::optional<i64> ld;
  std::optional<i64> stride;
  i64 offset = 0;  // elements past an aligned address

  auto operator<=>(const Storage&) const = default;
};

inline Storage storage_of(const Matrix& matrix) {
  return {matrix.ld, matrix.batch > 1 ? std::optional(matrix.stride) : std::nullopt,
          static_cast<i64>(matrix.address % 16) / bytes_of(matrix.type)};
}

// Tensile's DataInitType of each input.
struct FillModes {
  static constexpr int random = 3;

  int a = random;
  int b = random;
  int c = random;
  int e = random;
  int bias = random;
  int alpha_vector = random;

  auto operator<=>(const FillModes&) const = default;
};

// A quantised operand, as far as the config says.
struct QuantisedKeys {
  Codes codes = Codes::none;
  std::optional<ScaleBlock> block;
  std::optional<ScaleType> scale;
  bool has_zeros = false;
  bool is_reordered = false;
  auto operator<=>(const QuantisedKeys&) const = default;
};

// One product, with everything that decides its result. problem_keys() says what each field means.
struct Problem {
  DataType input = DataType::f16;
  std::optional<DataType> output;
  bool trans_a = false;
  bool trans_b = false;
  OperandFormats formats;  // of a sparse operand
  Shape shape;

  std::optional<DataType> input_a;
  std::optional<DataType> input_b;
  bool fast_sums = false;
  bool conjugate_a = false;
  bool conjugate_b = false;

  Storage a;
  Storage b;
  Storage c;
  Storage d;
  i64 ld_multiple = 1;
  i64 ld_padding = 0;

  double alpha = 1;
  double beta = 0;
  double alpha_imag = 0;
  double beta_imag = 0;
  bool device_scalars = false;
  bool c_equals_d = false;
  VectorUse bias = VectorUse::none;
  std::optional<DataType> bias_type;
  bool bias_per_batch = false;
  i64 bias_offset = 0;
  VectorUse alpha_vector = VectorUse::none;
  ScaleUse scale_ab = ScaleUse::none;
  bool scale_cd = false;
  bool use_e = false;
  std::optional<DataType> e_type;
  bool amax = false;
  GradientOf bias_gradient = GradientOf::none;
  tsm::Activation activation = tsm::Activation::none;
  double p0 = 2;
  double p1 = 2;
  std::string
      epilogue;  // a definition on one line, which takes the place of C, the bias, E and the activation

  bool strided_batched = true;
  bool grouped = false;
  Operands constant = Operands::neither;
  int max_multiprocessors = 0;

  std::optional<i64> metadata_layout;
  i64 prune_mode = 0;
  FillModes fill;
  bool special_values = false;

  int zeros_percent = 50;
  Mask mask = Mask::uniform;
  QuantisedKeys quantised_a;
  QuantisedKeys quantised_b;
  Codes codes_d = Codes::none;
  Routing routing = Routing::none;
  bool is_gathered = false;
  Pattern pattern = Pattern::whole;
  bool indexed = false;

  ProblemType type() const;
  DataType stored_a() const { return input_a.value_or(input); }
  DataType stored_b() const { return input_b.value_or(input); }
  // Such an operand takes a scalar scale before it is narrowed.
  bool is_scaled_early(DataType stored) const {
    return scale_ab == ScaleUse::scalar && bits_of(stored) > bits_of(input);
  }
  Quantisation quantisation(Side side) const;
  bool is_quantised() const { return quantisation(Side::a) || quantisation(Side::b); }
  // In its test data. A call's scales have no place for one beside alpha on the device and a scalar scale.
  bool has_global_scale(Side side) const {
    return quantisation(side).scale == ScaleType::e4m3 && !(device_scalars && scale_ab == ScaleUse::scalar);
  }
  bool quantises_d() const { return codes_d != Codes::none; }
  bool is_routed() const { return routing != Routing::none; }
  bool is_packed() const { return formats.has(OperandFormat::packed); }
  bool uses_bias_type() const { return bias != VectorUse::none || bias_gradient != GradientOf::none; }
  bool scales_product() const { return alpha != 0 || alpha_imag != 0; }
  bool has_product() const { return shape.multiply_adds() > 0 && scales_product(); }
  bool reads_c() const { return beta != 0 || beta_imag != 0; }
  bool reads_e() const { return row_of(activation).reads_e; }
  bool has_e() const { return use_e || reads_e(); }
  EpilogueKind epilogue_kind() const;
  Epilogue expression()
      const;  // its own, or that of its fields. Throws BadEpilogue unless the problem is valid

  // Dense storage. Each `address` is the offset in bytes from an aligned allocation. What is unused is empty.
  Matrix matrix_a() const;
  Matrix matrix_b() const;
  Matrix matrix_c() const;
  Matrix matrix_d() const;
  Matrix matrix_e() const;
  Matrix bias_vector() const;
  Matrix gradient_vector() const;
  Matrix scale_vector(VectorUse use) const;

  // What its call asks of the runtime, given all the workspace that it would like. `reader` matters only
  // if an operand is quantised.
  GemmRequest request(Family reader = Family::simt) const;

  // The workspace that copies of the operands take, in one launch.
  u64 copy_bytes(Family reader) const;

  // For the cost model. A size of 0 counts as 1.
  CallProfile profile(Family reader = Family::quantised) const;

  // The keys that do not go together; empty if all do.
  std::string objection() const;

  // "bf16 to bf16, TN, 4096x16x4096"
  std::string label() const;

  // Throws BadValue or UnsupportedValue.
  void validate() const;

  auto operator<=>(const Problem&) const = default;
};

}  // namespace tilesmith
