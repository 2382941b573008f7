#include "runtime/model/contraction/terms.hpp"

#include "runtime/model/work_plan.hpp"

namespace tilesmith::contraction {

PlacedTerm::PlacedTerm(const Contraction& whole, const Route& route, int term) {
  const TermTensor& own = whole.terms[term];
  for (const Index& index : whole.indices) strides.push_back(index.term_strides[term]);
  const auto list_of = [&](const Chain& chain) {
    IndexList list;
    for (const int i : chain) list.add(whole.indices[i].extent, strides[i]);
    return list;
  };
  const Chain rows = own.is_half ? route.rows_of_d(whole) : route.m;
  const IndexList m = list_of(rows);
  const IndexList n = list_of(route.n);
  const IndexList batch = list_of(route.batch);
  const bool is_whole = own.is_output || !auxiliary_types(whole.types[of_d]).contains(own.type);
  const bool has_m = is_whole || m.reach() != 0;
  const bool has_n = is_whole || n.reach() != 0;
  kind = has_m   ? (has_n ? OperandKind::matrix : OperandKind::per_m)
         : has_n ? OperandKind::per_n
                 : OperandKind::scalar;

  if (route.indexing) {
    std::tie(ld, batch_stride) =
        std::pair(rows.extent(), own.is_output ? rows.extent() * route.n.extent() : 0);
    return;
  }
  ld = n.size() != 0 && kind == OperandKind::matrix ? n.stride(0) : rows.extent();
  batch_stride = batch.stride(0);
  const IndexList& first = has_m ? m : n;
  const Matrix matrix{0, own.type, rows.extent(), route.n.extent(), route.batch.extent(), ld, batch_stride};
  if (std::max({m.size(), n.size(), batch.size()}) <= 1 && ld >= matrix.inner && batch_stride >= 0 &&
      (kind == OperandKind::scalar || first.size() == 0 || first.stride(0) == 1) &&
      !(own.is_output && matrix.batches_overlap()))
    return;

  // D bounds the size, but for padding.
  const i64 unit = 16 / bytes_of(own.type);
  i64 size = 1;
  const auto lay_out = [&](const Chain& chain, bool is_copied) {
    for (const int i : chain)
      strides[i] = is_copied ? std::exchange(size, size * whole.indices[i].extent) : 0;
  };
  const bool has_batches = batch.reach() != 0;
  const bool has_turns = list_of(route.looped).reach() != 0 || !list_of(route.looped).is_short();
  lay_out(rows, has_m);
  if (size > unit) size = round_up(size, unit);
  ld = std::max(size, rows.extent());
  lay_out(route.n, has_n);
  batch_stride = has_batches ? size : 0;
  lay_out(route.batch, has_batches);
  lay_out(route.looped, has_turns);
  copy_bytes = static_cast<double>(round_up<u64>(size * bytes_of(own.type), workspace_alignment));
}

}  // namespace tilesmith::contraction
