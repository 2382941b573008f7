#include "runtime/core/realignment.hpp"

#include "runtime/core/library.hpp"

namespace tilesmith {
namespace {

bool needs_copy(const GemmCall& call, const Matrix& operand) {
  return !(call.type.sparse != Sparsity::none && &operand == &call.sparse_matrix()) && !operand.suits_tma();
}

Matrix aligned_copy(const Matrix& operand, u64 address) {
  // Lines that start on whole cache lines load faster, which is worth the padding unless they are short.
  const i64 ld = round_up<i64>(operand.inner, operand.inner < 512 ? tsm::Realignment::piece : 64);
  return {address,
          operand.type,
          operand.inner,
          operand.outer,
          operand.batch,
          ld,
          operand.is_shared_by_batches() ? 0 : ld * operand.outer};
}

// In floating point, since batches that overlap can make a copy far larger than its source.
double copy_bytes(const GemmCall& call, const Matrix& operand) {
  if (!needs_copy(call, operand)) return 0;
  const Matrix copy = aligned_copy(operand, 0);
  return static_cast<double>(round_up<u64>(copy.ld * copy.outer * bytes_of(copy.type), workspace_alignment)) *
         static_cast<double>(copy.is_shared_by_batches() ? 1 : copy.batch);
}

}  // namespace

u64 realignment_bytes(const GemmCall& call) {
  // TMA's coordinates are 32-bit, and a tile may hang over the edge.
  constexpr i64 largest_extent = (i64{1} << 31) - 4096;
  constexpr double impossible = 0x1p62;
  const auto [m, n, k, batch] = call.shape;
  const double bytes = std::max({m, n, k, batch}) > largest_extent
                           ? impossible
                           : copy_bytes(call, call.a) + copy_bytes(call, call.b);
  return static_cast<u64>(std::min(bytes, impossible));
}

GemmCall realign(Library& library, const GemmCall& call, Stream stream) {
  GemmCall aligned = call;
  const auto plan_copy = [&](const Matrix& operand, Matrix& copy) -> tsm::Realignment {
    if (!needs_copy(call, operand)) return {};
    copy = aligned_copy(operand, aligned.workspace);
    const auto bytes = static_cast<u64>(copy_bytes(call, operand));
    aligned.workspace += bytes;
    aligned.workspace_bytes -= bytes;
    const i64 lines = operand.outer * (operand.is_shared_by_batches() ? 1 : operand.batch);
    return {operand.as_output(), copy.as_output(), operand.inner, operand.outer,
            static_cast<tsm::u32>(lines * ceil_div<i64>(operand.inner, tsm::Realignment::piece))};
  };
  const tsm::Realignment a = plan_copy(call.a, aligned.a);
  const tsm::Realignment b = plan_copy(call.b, aligned.b);
  if (a.pieces + b.pieces == 0) return aligned;

  const auto sources = call.regions();
  const std::array regions{sources[0], sources[1],
                           Region{"workspace", call.workspace, aligned.workspace - call.workspace, true}};
  const std::array<const void*, 2> arguments{&a, &b};
  library.launch_over(library.realigner(), a.pieces + b.pieces, arguments, regions, stream);
  return aligned;
}

}  // namespace tilesmith
