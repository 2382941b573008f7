#include "runtime/model/realignment.hpp"

#include "runtime/model/work_plan.hpp"

namespace tilesmith {

using tsm::Realignment;

OperandCopy::OperandCopy(const GemmRequest& request, Side side)
    : source_(request.operand(side)),
      type_(request.type.element(side)),
      transposes_(request.type.stored_k_major(side) != request.type.k_major(side)),
      is_needed_(!request.type.formats.is_compressed(side) &&
                 (transposes_ || source_.is_converted || source_.is_gathered() || !source_.suits_tma())) {}

Matrix OperandCopy::target(u64 address) const {
  const i64 inner = transposes_ ? source_.outer : source_.inner;
  const i64 outer = transposes_ ? source_.inner : source_.outer;
  const i64 size = bytes_of(type_);
  // Lines that start on whole cache lines load faster, which is worth the padding unless they are short.
  const i64 ld = round_up<i64>(inner * size, inner * size < 1024 ? Realignment::piece_bytes : 128) / size;
  Matrix copy{
      address, type_, inner, outer, source_.batch, ld, source_.is_shared_by_batches() ? 0 : ld * outer};
  copy.conjugated = source_.conjugated;
  return copy;
}

double OperandCopy::bytes() const {
  if (!is_needed_) return 0;
  const Matrix copy = target(0);
  return static_cast<double>(round_up<u64>(copy.ld * copy.outer * bytes_of(copy.type), workspace_alignment)) *
         static_cast<double>(matrices());
}

Realignment OperandCopy::argument(const Matrix& copy) const {
  // So that a warp both reads and writes whole sectors, as far as it can.
  const i64 abreast = !transposes_ ? 1 : bytes_of(source_.type) == 4 ? 8 : 16;
  const i64 line_pieces = ceil_div<i64>(copy.inner * bytes_of(copy.type), Realignment::piece_bytes);
  return {source_.as_stored(!transposes_),
          copy.as_operand(true),
          copy.inner,
          copy.outer,
          static_cast<tsm::u32>(abreast),
          static_cast<tsm::u32>(matrices() * round_up(copy.outer, abreast) * line_pieces)};
}

u64 realignment_bytes(const GemmRequest& request) {
  constexpr double impossible = 0x1p62;
  // A copy would read all of a staircase.
  const Pattern pattern = request.type.pattern;
  const bool is_barred = tsm::is_staircase(pattern) && OperandCopy(request, stair_side(pattern)).is_needed();
  const double bytes = !request.has_tma_extents() || is_barred
                           ? impossible
                           : OperandCopy(request, Side::a).bytes() + OperandCopy(request, Side::b).bytes();
  return static_cast<u64>(std::min(bytes, impossible));
}

u64 second_pass_bytes(const GemmRequest& request) {
  const auto [m, n, k, batch] = request.shape;
  return static_cast<u64>(
      std::min(Shape{round_up<i64>(m, tsm::run_length), n, bytes_of(request.type.sum()), request.d_batches()}
                   .multiply_adds(),
               0x1p62));
}

Shape part_that_fits(const GemmRequest& request, Scratch scratch) {
  // Wide types have kernels that need no copy, which beat many parts.
  const bool has_copies = scratch != Scratch::sums && is_low_precision(request.type.a);
  const bool has_second_pass = scratch != Scratch::copies;
  // Parts start on multiples of this, which keeps aligned operands aligned.
  const bool has_bands = request.type.formats.is_compressed(Side::b);
  const i64 least_rows = scratch == Scratch::sums && !has_bands ? 16 : tsm::band_rows;
  constexpr double most_parts = 1024;
  const auto fits = [&](const GemmRequest& part) {
    const u64 copies = has_copies ? realignment_bytes(part) : 0;
    return copies + (has_second_pass ? second_pass_bytes(part) : 0) <= part.workspace_bytes;
  };
  if (fits(request)) return request.shape;
  for (Shape size = request.shape; request.shape.multiply_adds() <= most_parts * size.multiply_adds();) {
    GemmRequest part = request;
    part.cut_to({0, 0, 0, 0}, size);
    if (fits(part)) return size;
    const double a_bytes = has_copies ? OperandCopy(part, Side::a).bytes() : 0;
    const double b_bytes = has_copies ? OperandCopy(part, Side::b).bytes() : 0;
    const bool grows_with_batch = (a_bytes > 0 && !part.a.is_shared_by_batches()) ||
                                  (b_bytes > 0 && !part.b.is_shared_by_batches()) ||
                                  (has_second_pass && part.d_batches() > 1);
    const auto may_cut = [&](Side side, double bytes) {
      return (bytes > 0 || has_second_pass) && part.type.pattern == Pattern::whole &&
             size.rows_of(side) > least_rows;
    };
    const bool may_cut_m = may_cut(Side::a, a_bytes) && part.type.epilogue.gating() == Gating::none &&
                           !part.type.formats.is_compressed(Side::a);
    const bool may_cut_n = may_cut(Side::b, b_bytes);
    if (grows_with_batch) {
      size.batch = ceil_div<i64>(size.batch, 2);
    } else if (may_cut_m || may_cut_n) {
      const bool prefers_m = a_bytes + b_bytes > 0 ? a_bytes >= b_bytes : size.m >= size.n;
      i64& rows = may_cut_m && (prefers_m || !may_cut_n) ? size.m : size.n;
      rows = round_up(ceil_div<i64>(rows, 2), least_rows);
    } else {
      break;
    }
  }
  return request.shape;
}

GemmRequest first_part(GemmRequest request) {
  request.cut_to({0, 0, 0, 0}, part_that_fits(request));
  return request;
}

}  // namespace tilesmith
