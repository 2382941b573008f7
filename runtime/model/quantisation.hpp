// How a matrix is quantised, and the layout of its buffer: a header, the lines, the scales, and the order of
// K.
#pragma once

#include "runtime/model/error.hpp"

namespace tilesmith {

// The values that share a scale. 0 stands for all that there are.
struct ScaleBlock {
  i64 rows = 0;
  i64 k = 0;

  std::string text() const;  // "1x128", "1xall"
  auto operator<=>(const ScaleBlock&) const = default;
};

struct Quantisation {
  Codes codes = Codes::none;
  ScaleType scale = ScaleType::f32;
  ScaleBlock block = {};
  bool has_zeros = false;
  bool is_reordered = false;  // along K, so that each group's k lie together

  explicit operator bool() const { return codes != Codes::none; }
  Coding coding() const;
  // Why nothing can be quantised so; empty if it can.
  std::string objection() const;

  auto operator<=>(const Quantisation&) const = default;
};

// As tokens are quantised, in one pass.
constexpr Quantisation token_quantisation{Codes::e4m3, ScaleType::f32, {1, tsm::quantised::block_k}};

// Whether the tensor cores can multiply the codes as they are, and leave the scales to the sums.
constexpr bool is_block_scaled_fp8(const Coding& coding) {
  return coding.codes == Codes::e4m3 && coding.scale == ScaleType::f32 &&
         coding.group_k == tsm::quantised::block_k;
}

// With the scales.
double bytes_per_value(const Coding& coding);

// "int4g128bf16z": the codes, the stored group or `band`, the scales, and z for zero points.
std::string tag_of(const Coding& coding);

class QuantisedFormat {
 public:
  // Throws TSM_INVALID_ARGUMENT if the matrices are too large.
  QuantisedFormat(const Quantisation& quantisation, i64 rows, i64 k, i64 batch);

  i64 padded_rows() const { return padded_rows_; }
  i64 k_blocks() const { return k_blocks_; }
  i64 lines() const { return padded_rows_ * k_blocks_ * batch_; }
  i64 scales_offset() const { return tsm::quantised::header_bytes + lines() * coding_.line_bytes(); }
  i64 order_offset() const {
    return scales_offset() + lines() / tsm::quantised::unit_rows * coding_.unit_bytes();
  }
  i64 bytes() const { return order_offset() + order_bytes_; }
  tsm::QuantisedOperand at(u64 buffer) const;

 private:
  Coding coding_;
  i64 padded_rows_;
  i64 k_blocks_;
  i64 batch_;
  i64 order_bytes_;
};

}  // namespace tilesmith
