#include "runtime/gemm/fold_batches.hpp"

namespace tilesmith {
namespace {

// Beside A, B and D.
template <class Visit>
void for_each_further_matrix(GemmCall& call, const Visit& visit) {
  for (Matrix* matrix : {&call.c, &call.e}) {
    if (!matrix->is_null()) visit(*matrix, NAxis::outer);
  }
  const auto visit_vector = [&](Vector& vector) {
    if (vector.is_used()) visit(vector.values, vector.axis == tsm::Axis::n ? NAxis::vector : NAxis::none);
  };
  visit_vector(call.bias);
  std::ranges::for_each(call.scale_vectors, visit_vector);
  for (std::size_t i = 1; i < call.custom.size(); ++i) {
    const OperandKind kind = call.type.epilogue.graph().operands[i].kind;
    visit(call.custom[i].matrix, kind == OperandKind::matrix  ? NAxis::outer
                                 : kind == OperandKind::per_n ? NAxis::vector
                                                              : NAxis::none);
  }
}

}  // namespace

void fold_batches(GemmCall& call, const Library& library) {
  if (!call.may_fold_batches() || call.pinned_kernel != nullptr || !call.gradient.is_empty()) return;
  bool all_fold = library.selector().tuned_for(call) == nullptr;
  for_each_further_matrix(call,
                          [&](const Matrix& matrix, NAxis n) { all_fold = all_fold && matrix.folded(n); });
  if (!all_fold) return;
  for_each_further_matrix(call, [](Matrix& matrix, NAxis n) { matrix = matrix.folded(n).value(); });
  call.fold_batches();
}

}  // namespace tilesmith
