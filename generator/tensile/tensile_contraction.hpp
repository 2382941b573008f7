// A ProblemType whose OperationType is not GEMM.
#pragma once

#include "generator/config/block_builder.hpp"
#include "generator/tensile/tensile_convolution.hpp"

namespace tilesmith {

bool is_contraction(const Node& type);

class TensileContraction {
 public:
  // `globals` are as read_tensile_globals gives them.
  TensileContraction(const Node& type, const Problem& globals, Notes& notes);

  // Of ProblemSizes. This must outlive the entries.
  std::vector<ContractionEntry> read_sizes(const std::optional<Node>& sizes, const Place& place) const;

 private:
  ContractionProblem shared_;
  TensileIndices indices_;
  std::optional<TensileConvolution> convolution_;
};

}  // namespace tilesmith
