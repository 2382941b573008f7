// Tensile's convolutions, which are shorthand for contractions whose windows are overlapping strides of A.
#pragma once

#include "generator/tensile/tensile_indices.hpp"

namespace tilesmith {

enum class ConvolutionPass { forward, backward_data, backward_weights };

class TensileConvolution {
 public:
  // Of its ProblemType.
  TensileConvolution(const Node& type, ConvolutionPass pass);

  const TensileIndices& indices() const { return indices_; }
  bool is_gemm() const;  // a plain 1x1, which alone may have a beta

  // Of an entry Conv.
  TensileSizes sizes(const Node& entry) const;

 private:
  // For the width, the height and the depth. Any may be left open.
  using Numbers = std::vector<i64>;
  struct Geometry {
    Numbers input;
    Numbers filter;
    Numbers stride;
    Numbers dilation;
    Numbers pad_start;
    Numbers pad_end;
  };

  void read_config(const Node& config, ConvolutionPass pass);
  void assign_indices(ConvolutionPass pass);
  Geometry geometry_of(const Node& entry) const;

  std::array<std::string, 3> formats_;  // of A, B and D, the slowest first
  Geometry given_;
  bool packs_positions_ = true;
  bool packs_taps_ = true;
  bool unrolls_channels_ = true;
  std::string names_;  // a letter of the formats for each index; packed positions are W
  TensileIndices indices_;
};

}  // namespace tilesmith
