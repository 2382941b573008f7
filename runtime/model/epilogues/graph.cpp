#include "runtime/model/epilogues/graph.hpp"

#include <algorithm>

namespace tilesmith {

std::vector<int> EpilogueGraph::leaves_that(bool are_matrices, bool are_outputs) const {
  std::vector<int> found;
  for (int leaf = 0; leaf < std::ssize(leaves); ++leaf) {
    if (is_matrix(leaf) == are_matrices && operand_of(leaf).is_output == are_outputs) found.push_back(leaf);
  }
  return found;
}

bool EpilogueGraph::suits_tma() const {
  int matrices = 0;
  for (int leaf = 1; leaf < std::ssize(leaves); ++leaf) {
    if (!is_matrix(leaf)) continue;
    if (gating == Gating::alternate && leaves[leaf].side) return false;
    ++matrices;
  }
  return matrices <= tsm::most_mapped_leaves && scalar_type(source.output) == DataType::f32;
}

TypeList matrix_types(DataType output) {
  using enum tsm::ElementType;
  if (scalar_type(output) == f64) return {f64, f32, i32};
  return is_fnuz(output) ? TypeList{f32, f16, bf16, e4m3fnuz, e5m2fnuz, i8, i32}
                         : TypeList{f32, f16, bf16, e4m3, e5m2, i8, i32};
}

}  // namespace tilesmith
