#include "runtime/gemm/expression_argument.hpp"

#include "runtime/gemm/traffic.hpp"

namespace tilesmith {
namespace {

// The rows of its operand that a leaf has. Alternate ones start there, but also have a step.
Matrix rows_of(const GemmCall& call, int leaf, const Matrix& whole) {
  const EpilogueGraph& graph = call.type.epilogue.graph();
  const std::optional<int> side = graph.leaves[leaf].side;
  if (!side) return whole;
  const i64 half = call.shape.m / 2;
  return whole.block({graph.gating == Gating::halves ? *side * half : *side, half}, {0, whole.outer},
                     {0, whole.batch});
}

tsm::Leaf leaf_argument(const GemmCall& call, int leaf) {
  const EpilogueGraph& graph = call.type.epilogue.graph();
  const auto [whole, value] = call.epilogue_operand(graph.leaves[leaf].operand);
  const Matrix matrix = rows_of(call, leaf, whole);
  const OperandKind kind = graph.operand_of(leaf).kind;
  const bool runs_along_m = kind == OperandKind::per_m || kind == OperandKind::matrix;
  const int m_step = graph.gating == Gating::alternate && graph.leaves[leaf].side ? 2 : 1;
  return {{matrix.batches(),
           {kind == OperandKind::matrix  ? matrix.ld
            : kind == OperandKind::per_n ? 1
                                         : 0}},
          runs_along_m ? m_step : 0,
          matrix.is_null() ? DataType::f32 : matrix.type,
          value};
}

// Whether it has a usual type, and strides that keep its runs aligned.
bool is_wide(const tsm::Leaf& leaf, bool is_d, DataType output) {
  const auto& [data, batch_stride, pointers] = leaf.matrix.batches;
  if (!data || pointers || !(is_d || auxiliary_types(output).contains(leaf.type))) return false;
  return leaf.m_step == 0 ||
         (leaf.m_step == 1 && data.is_aligned(u64{tsm::run_length} * bytes_of(leaf.type)) &&
          (batch_stride.value | leaf.matrix.column_stride.value) % tsm::run_length == 0);
}

}  // namespace

void add_expression(tsm::InterpretedProduct& product, const GemmCall& call, bool interprets) {
  const Epilogue& epilogue = call.type.epilogue;
  const EpilogueGraph& graph = epilogue.graph();
  product.input_matrices = product.wide_leaves = 0;
  for (int leaf = 0; leaf < std::ssize(graph.leaves); ++leaf) {
    product.leaves[leaf] = leaf_argument(call, leaf);
    if (graph.is_matrix(leaf) && !graph.operand_of(leaf).is_output) product.input_matrices |= 1U << leaf;
    if (interprets && is_wide(product.leaves[leaf], leaf == 0, call.type.output))
      product.wide_leaves |= 1U << leaf;
  }
  product.rows = call.d.inner;
  if (interprets) product.program = epilogue.program();
}

void add_maps(tsm::FusedProduct& product, const Library& library, const GemmCall& call, const Tiling& tiling,
              bool cache_hints) {
  const EpilogueGraph& graph = call.type.epilogue.graph();
  std::array<TensorDescription, 1 + tsm::most_mapped_leaves> tensors;
  int count = 0;
  bool clips_exactly = true;
  for (int leaf = 0; leaf < std::ssize(graph.leaves); ++leaf) {
    if (!graph.is_matrix(leaf)) continue;
    const Matrix matrix = rows_of(call, leaf, call.epilogue_operand(graph.leaves[leaf].operand).matrix);
    const bool is_output = graph.operand_of(leaf).is_output;
    if (!(is_output ? call.stores_in_bulk(matrix) : matrix.suits_tma())) return;
    // A box's lines have at most 128 bytes.
    const Box box{std::min(tiling.d_box.inner, 128 / bytes_of(matrix.type)), tiling.d_box.outer};
    tensors.at(count++) = is_output ? call.stored_tensor(matrix, box) : matrix.as_tensor(box);
    // TMA stores whole 16 bytes, so a ragged last row of tiles is stored singly.
    if (is_output && matrix.inner * bytes_of(matrix.type) % 16 != 0) clips_exactly = false;
  }
  Device& device = library.device();
  product.plain = {device.encode(tensors[0]), clips_exactly ? std::numeric_limits<i64>::max() : call.shape.m,
                   hint_for(library.selector().card(), call.d, cache_hints)};
  for (int map = 1; map < count; ++map) product.maps[map - 1] = device.encode(tensors[map]);
}

}  // namespace tilesmith
