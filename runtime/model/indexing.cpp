#include "runtime/model/indexing.hpp"

#include <algorithm>
#include <numeric>

namespace tilesmith {

void IndexList::add(i64 extent, i64 stride) {
  if (extent == 1 || !is_short()) return;
  const auto real = [](i64 value) { return static_cast<double>(value); };
  if (size_ > 0 && real(stride) == real(strides_[size_ - 1]) * real(extents_[size_ - 1])) {
    extents_[size_ - 1] *= extent;
    return;
  }
  extents_[size_] = extent;
  strides_[size_++] = stride;
}

double IndexList::reach() const {
  double reach = 0;
  for (int i = 0; i < size_; ++i)
    reach += static_cast<double>(extents_[i] - 1) * std::abs(static_cast<double>(strides_[i]));
  return reach;
}

std::optional<IndexList::Along> IndexList::along(i64 apart, i64 count) const {
  i64 weight = 1;
  for (int i = 0; i < size_ && apart % weight == 0; weight *= extents_[i++]) {
    if (weight * extents_[i] % (apart * count) == 0 && weight * extents_[i] > apart)
      return Along{i, strides_[i] * (apart / weight)};
  }
  return std::nullopt;
}

IndexList IndexList::with_halves_in_turns() const {
  IndexList list(2, extent(0) / 2 * stride(0));
  list.add(extent(0) / 2, stride(0));
  return list;
}

IndexedTensor IndexedTensor::of(const Matrix& matrix, bool is_k_major) {
  IndexedTensor tensor{matrix.address,
                       matrix.type,
                       {matrix.inner, 1},
                       {matrix.outer, matrix.ld},
                       {matrix.batch, matrix.stride}};
  tensor.piece_bytes = tensor.widest_piece(tensor.rows);
  if (is_k_major) std::swap(tensor.rows, tensor.columns);
  return tensor;
}

bool IndexedTensor::suits_kernels() const {
  return rows.is_short() && columns.is_short() && batches.is_short() &&
         rows.reach() + columns.reach() + batches.reach() < 0x1p31;
}

int IndexedTensor::widest_piece(const IndexList& side, int index) const {
  const int size = bytes_of(type);
  if (side.stride(index) != 1) return size;
  i64 common = std::gcd(static_cast<i64>(origin % 16) / size, side.extent(index));
  for (const IndexList* list : {&rows, &columns, &batches}) {
    for (int i = 0; i < list->size(); ++i)
      common = std::gcd(common, list == &side && i == index ? 0 : list->stride(i));
  }
  return size * static_cast<int>(std::gcd(common, 16 / size));
}

Region IndexedTensor::region(const char* name, bool writable) const {
  i64 lowest = 0;
  for (const IndexList* list : {&rows, &columns, &batches}) {
    for (int i = 0; i < list->size(); ++i)
      lowest += (list->extent(i) - 1) * std::min<i64>(list->stride(i), 0);
  }
  const auto elements = static_cast<u64>(rows.reach() + columns.reach() + batches.reach()) + 1;
  return {name, origin + lowest * bytes_of(type), elements * bytes_of(type), writable};
}

bool Indexing::suits_kernels() const {
  return a.suits_kernels() && b.suits_kernels() && d.suits_kernels() &&
         std::ranges::all_of(terms, &IndexedTensor::suits_kernels);
}

bool Indexing::has_pieces_together(const IndexedTensor& tensor) const {
  const std::optional<IndexList::Along> along = along_piece(tensor);
  return along && along->stride == 1 &&
         tensor.widest_piece(tensor.rows, along->index) >=
             std::min(16, piece_length() * bytes_of(tensor.type));
}

void Indexing::choose_pieces_of_d() {
  const auto has_step = [&](const IndexedTensor& term) {
    return term.rows.reach() == 0 || along_piece(term).has_value();
  };
  d.piece_bytes = has_pieces_together(d) && std::ranges::all_of(terms, has_step) ? 16 : bytes_of(d.type);
}

}  // namespace tilesmith
