#pragma once

#include "runtime/core/matrix.hpp"

namespace tilesmith {

enum class VectorUse { none, along_m, along_n };

// Where a matrix lies, as far as the config says.
struct Storage {
  std::optional<i64> ld;
  std::optional<i64> stride;
  i64 offset = 0;  // elements past an aligned address

  bool operator==(const Storage&) const = default;
};

// One product, with everything that decides its result. problem_keys() says what each field means.
struct Problem {
  DataType input = DataType::f16;
  std::optional<DataType> output;
  bool trans_a = false;
  bool trans_b = false;
  Sparsity sparse = Sparsity::none;
  Shape shape;

  Storage a;
  Storage b;
  Storage c;
  Storage d;
  i64 ld_multiple = 1;
  i64 ld_padding = 0;

  double alpha = 1;
  double beta = 0;
  bool c_equals_d = false;
  VectorUse bias = VectorUse::none;
  DataType bias_type = DataType::f32;
  bool bias_per_batch = false;
  i64 bias_offset = 0;
  VectorUse alpha_vector = VectorUse::none;
  tsm::Activation activation = tsm::Activation::none;
  double p0 = 2;
  double p1 = 2;

  std::optional<i64> metadata_layout;
  i64 prune_mode = 0;

  ProblemType type() const { return {input, output.value_or(input), trans_a, trans_b, sparse}; }
  bool has_product() const { return shape.multiply_adds() > 0 && alpha != 0; }

  // Dense storage. Each `address` is the offset in bytes from an aligned allocation.
  Matrix matrix_a() const;
  Matrix matrix_b() const;
  Matrix matrix_c() const;
  Matrix matrix_d() const;
  Matrix bias_vector() const;
  Matrix scale_vector() const;

  // The call, with stand-in pointers that are as aligned as the real ones will be.
  tsm_gemm_args arguments() const;

  // Throws BadValue or UnsupportedValue.
  void validate() const;

  bool operator==(const Problem&) const = default;
};

}  // namespace tilesmith
