#include "runtime/gemm/indexed_call.hpp"

namespace tilesmith {
namespace {

// A matrix, a vector or a scalar of the epilogue, over the product's rows. D is one too.
IndexedTensor term_of(const GemmCall& call, const EpilogueGraph::Operand& operand, const Matrix& matrix) {
  const bool has_rows = operand.kind == OperandKind::matrix || operand.kind == OperandKind::per_m;
  IndexList rows(operand.is_half ? 2 : 1, 0);
  rows.add(call.shape.m / (operand.is_half ? 2 : 1), has_rows ? 1 : 0);
  if (call.type.epilogue.gating() == Gating::halves && !operand.is_half) rows = rows.with_halves_in_turns();
  const i64 column_stride = operand.kind == OperandKind::matrix  ? matrix.ld
                            : operand.kind == OperandKind::per_n ? 1
                                                                 : 0;
  return {
      matrix.address, matrix.type, rows, {call.shape.n, column_stride}, {call.shape.batch, matrix.stride}};
}

void add_terms(Indexing& indexing, const GemmCall& call) {
  const EpilogueGraph& graph = call.type.epilogue.graph();
  for (int i = 0; i < std::ssize(graph.operands); ++i)
    indexing.terms.push_back(term_of(call, graph.operands[i], call.epilogue_operand(i).matrix));
  indexing.d = indexing.terms.front();
  indexing.is_gated = graph.is_gated();
  if (graph.gating != Gating::halves) return;
  IndexedTensor& a = indexing.a;
  a.rows = a.rows.with_halves_in_turns();
  a.piece_bytes = a.widest_gathered(call.type.k_major(Side::a));
}

// Without TMA, even a plain matrix is gathered.
tsm::IndexedMatrix tensor_argument(const GemmCall& call, const Tiling& tiling, Side side) {
  IndexedTensor tensor = call.indexing->operand(side);
  if (tiling.box(side).inner == 0) tensor.piece_bytes = tensor.widest_gathered(call.type.k_major(side));
  return tensor.argument();
}

// Of the fields, only C is a tensor.
IndexedTensor tensor_of(const GemmCall& call, int operand) {
  if (call.epilogue_kind == EpilogueKind::custom) return call.indexing->terms[operand];
  const Matrix matrix = call.epilogue_operand(operand).matrix;
  const bool is_like_d = call.type.epilogue.graph().operands[operand].kind == OperandKind::matrix;
  IndexedTensor tensor = is_like_d ? call.indexing->d : IndexedTensor{};
  std::tie(tensor.origin, tensor.type) = std::tie(matrix.address, matrix.type);
  return tensor;
}

tsm::TensorLeaf leaf_argument(const GemmCall& call, const EpilogueGraph::Leaf& leaf) {
  const Indexing& indexing = *call.indexing;
  const IndexedTensor tensor = tensor_of(call, leaf.operand);
  const std::optional<IndexList::Along> along = indexing.along_piece(tensor);
  return {{tensor.origin + leaf.side.value_or(0) * tensor.rows.stride(0) * bytes_of(tensor.type)},
          call.epilogue_operand(leaf.operand).value,
          tensor.rows.digits(),
          tensor.columns.digits(),
          tensor.batches.digits(),
          along ? static_cast<int>(along->stride) : 0,
          indexing.has_pieces_together(tensor),
          tensor.rows == indexing.d.rows && tensor.columns == indexing.d.columns &&
              tensor.batches == indexing.d.batches,
          tensor.type};
}

}  // namespace

void set_indexing(GemmCall& call, Indexing indexing) {
  call.type.indexed = true;
  for (const Side side : both_sides) {
    if (indexing.operand(side).piece_bytes != 0) call.operand(side) = call.operand(side).as_packed();
  }
  call.indexing = std::make_shared<const Indexing>(std::move(indexing));
}

void index_matrices(GemmCall& call) {
  Indexing indexing{IndexedTensor::of(call.a, call.type.k_major(Side::a)),
                    IndexedTensor::of(call.b, call.type.k_major(Side::b)), IndexedTensor::of(call.d, false)};
  if (call.epilogue_kind == EpilogueKind::custom) add_terms(indexing, call);
  const bool has_other_c = call.reads_c() && (call.c.ld != call.d.ld || call.c.stride != call.d.stride);
  const bool has_other_terms = call.bias.is_used() || call.scale_vectors[0].is_used() || !call.e.is_null() ||
                               call.scalars.amax || call.scalars.scale_c || call.scalars.scale_d ||
                               !call.gradient.is_empty();
  if (has_other_c || has_other_terms || !call.is_as_stored() || call.d.is_behind_pointers ||
      !indexing.suits_kernels())
    throw Error(TSM_NOT_SUPPORTED,
                "an indexed kernel takes only alpha, beta, an activation or an expression, a C with the "
                "strides of D, and strided matrices of under 2^31 elements that need no conversion");
  indexing.choose_pieces_of_d();
  set_indexing(call, std::move(indexing));
}

void add_indexing(tsm::TensorProduct& product, const GemmCall& call, const Tiling& tiling,
                  const Division& division) {
  product.indexed_left = tensor_argument(call, tiling, Side::a);
  product.indexed_right = tensor_argument(call, tiling, Side::b);
  product.indexed_d = call.indexing->d.argument();
  // Partial sums keep the product's order of rows.
  product.lead_bits = division.needs_reduction() ? 0 : call.indexing->lead_bits;
  const bool needs_singles =
      (call.reads_c() && call.c.address % 16 != 0) || call.scalars.activation != tsm::Activation::none;
  if (product.lead_bits != call.indexing->lead_bits || (tiling.is_general() && needs_singles))
    product.indexed_d.piece_bytes = bytes_of(call.d.type);
  if (tiling.is_general()) return;
  const EpilogueGraph& graph = call.type.epilogue.graph();
  product.prefetched = 0;
  for (int leaf = 1; leaf < std::ssize(graph.leaves); ++leaf) {
    const tsm::TensorLeaf& own = product.leaves[leaf] = leaf_argument(call, graph.leaves[leaf]);
    if (own.origin && own.is_like_d && !graph.operand_of(leaf).is_output) product.prefetched |= 1U << leaf;
  }
  product.program = call.type.epilogue.program();
}

}  // namespace tilesmith
