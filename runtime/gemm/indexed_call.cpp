#include "runtime/gemm/indexed_call.hpp"

namespace tilesmith {

void set_indexing(GemmCall& call, const Indexing& indexing) {
  call.type.indexed = true;
  call.indexing = std::make_shared<const Indexing>(indexing);
  for (const Side side : both_sides) {
    if (indexing.operand(side).piece_bytes != 0) call.operand(side) = call.operand(side).as_packed();
  }
}

void index_matrices(GemmCall& call) {
  Indexing indexing{IndexedTensor::of(call.a, call.type.k_major(Side::a)),
                    IndexedTensor::of(call.b, call.type.k_major(Side::b)), IndexedTensor::of(call.d, false)};
  const bool has_other_c = call.reads_c() && (call.c.ld != call.d.ld || call.c.stride != call.d.stride);
  const bool has_other_terms = call.epilogue_kind == EpilogueKind::custom || call.bias.is_used() ||
                               call.scale_vectors[0].is_used() || !call.e.is_null() || call.scalars.amax ||
                               call.scalars.scale_c || call.scalars.scale_d || !call.gradient.is_empty();
  if (has_other_c || has_other_terms || !call.is_as_stored() || call.d.is_behind_pointers ||
      !indexing.a.suits_kernels() || !indexing.b.suits_kernels() || !indexing.d.suits_kernels())
    throw Error(TSM_NOT_SUPPORTED,
                "an indexed kernel takes only alpha, beta and an activation, a C with the strides of D, and "
                "strided matrices of under 2^31 elements that need no conversion");
  set_indexing(call, indexing);
}

void add_indexing(tsm::IndexedProduct& product, const GemmCall& call, const Division& division) {
  product.indexed_left = call.indexing->a.argument();
  product.indexed_right = call.indexing->b.argument();
  product.indexed_d = call.indexing->d.argument();
  // Partial sums keep the product's order of rows.
  product.lead_bits = division.needs_reduction() ? 0 : call.indexing->lead_bits;
  if (product.lead_bits != call.indexing->lead_bits || (call.reads_c() && call.c.address % 16 != 0) ||
      call.scalars.activation != tsm::Activation::none)
    product.indexed_d.piece_bytes = bytes_of(call.d.type);
}

}  // namespace tilesmith
