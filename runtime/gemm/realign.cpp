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

bool is_gathered_in_pieces(const Matrix& matrix) {
  return matrix.is_gathered() && !matrix.is_converted && matrix.suits_tma() &&
         matrix.inner * bytes_of(matrix.type) % tsm::Realignment::piece_bytes == 0;
}

void gather(const Library& library, const Enqueue& enqueue, tsm::Realignment copy, DataType type) {
  const int piece_elements = tsm::Realignment::piece_bytes / bytes_of(type);
  for (i64* count : {&copy.inner, &copy.from.elements.row_stride.value, &copy.to.row_stride.value})
    *count /= piece_elements;
  const i64 row_stretches = ceil_div<i64>(copy.inner, tsm::Realignment::gathered_pieces);
  enqueue.over(library.helper(Helper::gather_rows, {}),
               copy.outer * row_stretches * library.target().wave_size, copy, tsm::Divisor(row_stretches));
}

}  // namespace

Helper realignment_helper(const GemmCall& call, Side side) {
  if (call.operand(side).is_decoded) return Helper::dequantise;
  if (is_gathered_in_pieces(call.operand(side))) return Helper::gather_rows;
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
    if (compressed) {
      decode(library, enqueue, std::exchange(compressed, {}), moved);
    } else if (is_gathered_in_pieces(call.operand(side))) {
      gather(library, enqueue, copy.argument(moved), moved.type);
    } else {
      return copy.argument(moved);
    }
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
