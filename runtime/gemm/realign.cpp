#include "runtime/gemm/realign.hpp"

#include "tsm/quantising_arguments.h"

namespace tilesmith {
namespace {

void decode(const Library& library, const Enqueue& enqueue, const CompressedOperand& from, const Matrix& to) {
  const tsm::PlainMatrix plain{to.as_operand(true),
                               to.type,
                               to.outer,
                               to.inner,
                               to.is_shared_by_batches() ? 1 : to.batch,
                               from.quantised.order_in(from.address)};
  enqueue.over(library.helper(Helper::dequantise, {}),
               ceil_div<i64>(plain.k, tsm::quantised::least_group_k) * plain.rows * plain.batches,
               from.argument().quantised, plain, 1.0F);
}

}  // namespace

Helper realignment_helper(const GemmCall& call, Side side) {
  if (call.operand(side).is_decoded) return Helper::dequantise;
  const auto converts = [](const Matrix& matrix) { return matrix.is_converted && !matrix.is_decoded; };
  return converts(call.a) || converts(call.b) ? Helper::convert : Helper::realign;
}

GemmCall realign(Library& library, const GemmCall& call, bool dependent_launch, Stream stream) {
  GemmCall aligned = call;
  aligned.type = call.type.as_stored();
  const u64 bytes = realignment_bytes(call);
  if (bytes == 0) return aligned;

  Enqueue enqueue(library, call.most_blocks, dependent_launch, stream);
  call.allow(enqueue, bytes);
  const auto plan = [&](Side side, CompressedOperand& compressed) -> tsm::Realignment {
    const OperandCopy copy(call, side);
    if (!copy.is_needed()) return {};
    const Matrix& moved = aligned.operand(side) = copy.target(aligned.workspace);
    aligned.workspace += static_cast<u64>(copy.bytes());
    aligned.workspace_bytes -= static_cast<u64>(copy.bytes());
    if (!compressed) return copy.argument(moved);
    decode(library, enqueue, std::exchange(compressed, {}), moved);
    return {};
  };
  const tsm::Realignment a = plan(Side::a, aligned.compressed_a);
  const tsm::Realignment b = plan(Side::b, aligned.compressed_b);
  if (a.pieces + b.pieces != 0)
    enqueue.over(library.helper(realignment_helper(call, a.pieces != 0 ? Side::a : Side::b), call.type),
                 a.pieces + b.pieces, a, b);
  return aligned;
}

}  // namespace tilesmith
