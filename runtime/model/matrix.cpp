#include "runtime/model/matrix.hpp"

namespace tilesmith {

void Matrix::validate(const ArgumentNames& names) const {
  require_range(names.ld, ld, std::max<i64>(1, inner), largest_size);
  require_range(names.stride, stride, 0, largest_size);
  const auto real = [](i64 value) { return static_cast<double>(value); };
  if (!is_empty() && real(stride) * real(batch - 1) + real(ld) * real(stored_lines()) > real(largest_size)) {
    refuse_argument(std::string(names.data) + " would span more than 2^46 elements");
  }
  require_aligned(names.data, address, bytes_of(type));
}

Matrix Matrix::block(Range along_inner, Range along_outer, Range along_batch) const {
  Matrix block = *this;
  if (is_gathered())
    block.gathered.sources.data.address += bytes_of(gathered.sources, std::exchange(along_outer.first, 0));
  if (!is_null())
    block.address +=
        (along_inner.first + along_outer.first * ld + along_batch.first * stride) * bytes_of(type);
  if (pointers != 0) block.pointers += along_batch.first * sizeof(u64);
  block.is_of_unaligned_batches = has_unaligned_batches();
  block.inner = along_inner.count;
  block.outer = along_outer.count;
  block.batch = along_batch.count;
  return block;
}

Matrix Matrix::as_packed() const {
  const i64 aligned = round_up<i64>(inner, 16 / bytes_of(type));
  Matrix packed{128, type, inner, outer, batch, aligned, is_shared_by_batches() ? 0 : aligned * outer};
  packed.conjugated = conjugated;
  return packed;
}

bool Matrix::batches_overlap() const {
  if (is_empty() || batch == 1) return false;
  const bool follow_each_other = stride >= ld * (outer - 1) + inner;
  const bool interleave = stride >= inner && ld >= stride * (batch - 1) + inner;
  return !follow_each_other && !interleave;
}

// All parts of a call must need the same copies, since the first one stands for them in its plan.
std::optional<Matrix> Matrix::folded(NAxis n) const {
  Matrix all = *this;
  all.batch = 1;
  all.stride = 0;
  if (n == NAxis::outer) {
    all.outer *= batch;
    if (outer == 1) all.ld = stride;
  } else if (n != NAxis::none) {
    all.inner *= batch;
    if (n == NAxis::vector) all.ld = all.inner;
  }
  const i64 next = n == NAxis::none ? 0 : n == NAxis::outer ? all.ld * outer : inner;
  return stride == next && all.ld >= all.inner && !is_behind_pointers ? std::optional(all) : std::nullopt;
}

bool Matrix::has_unaligned_batches() const {
  return is_of_unaligned_batches || (!is_shared_by_batches() && stride * bytes_of(type) % 16 != 0);
}

bool Matrix::suits_tma() const {
  const auto is_short = [&](i64 step) { return step * bytes_of(type) < i64{1} << 40; };
  return !is_behind_pointers && address % 16 == 0 && !has_unaligned_batches() &&
         ((outer == 1 && !is_gathered()) || (ld * bytes_of(type) % 16 == 0 && is_short(ld))) &&
         (is_shared_by_batches() || is_short(stride));
}

TensorDescription Matrix::as_tensor(Box box) const {
  // The stride of an extent of 1 is never used, but must still be legal.
  const u64 ld_bytes = outer == 1 ? round_up<i64>(inner * bytes_of(type), 16) : ld * bytes_of(type);
  const u64 stride_bytes = is_shared_by_batches() ? ld_bytes : stride * bytes_of(type);
  const u64 batches = is_shared_by_batches() ? 1 : batch;
  const int parts = type == DataType::c64 ? 2 : 1;  // TMA has no element so wide
  return {address,
          {static_cast<u64>(inner * parts), static_cast<u64>(outer), batches},
          {ld_bytes, stride_bytes},
          {box.inner * parts, box.outer},
          parts == 2 ? DataType::f64 : type};
}

TensorDescription Matrix::as_windows(Box box) const {
  TensorDescription windows = as_tensor(box);
  windows.address -= windows.stride_bytes[0] * tsm::window_columns;
  windows.extents = {windows.extents[0], tsm::window_columns, static_cast<u64>(outer) + 1};
  return windows;
}

TensorDescription Matrix::as_halves(Box box) const {
  const u64 ld_bytes = ld * bytes_of(type);
  return {address,
          {static_cast<u64>(inner), 2, static_cast<u64>(lines_per_batch() * (batch - 1) + outer / 2)},
          {ld_bytes * (outer / 2), ld_bytes},
          {box.inner, 2},
          type,
          box.outer / 2};
}

}  // namespace tilesmith
