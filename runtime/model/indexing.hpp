// Where the elements of an indexed product lie: each of its dimensions runs over several indices of a tensor.
#pragma once

#include <array>

#include "runtime/model/matrix.hpp"
#include "tsm/indexed_arguments.h"

namespace tilesmith {

// The indices of one dimension, the fastest first. Those that follow each other in memory are one.
class IndexList {
 public:
  IndexList() = default;
  IndexList(i64 extent, i64 stride) { add(extent, stride); }

  void add(i64 extent, i64 stride);

  int size() const { return size_; }
  bool is_short() const { return size_ <= tsm::Digits::most; }
  i64 extent(int index) const { return index < size_ ? extents_[index] : 1; }
  i64 stride(int index) const { return index < size_ ? strides_[index] : 0; }
  double reach() const;  // from its lowest offset to its highest

  // The others need a short list.
  tsm::Digits digits() const { return {extents_.data(), strides_.data(), size_}; }

 private:
  std::array<i64, tsm::Digits::most + 1> extents_{};
  std::array<i64, tsm::Digits::most + 1> strides_{};
  int size_ = 0;
};

struct IndexedTensor {
  u64 origin = 0;
  DataType type = DataType::f32;
  IndexList rows;
  IndexList columns;  // K, in an operand
  IndexList batches;
  int piece_bytes = 0;  // as in tsm::IndexedMatrix

  // A matrix whose contiguous side is its rows or its columns, to be gathered or scattered.
  static IndexedTensor of(const Matrix& matrix, bool is_k_major);

  bool suits_kernels() const;

  // The most bytes, up to 16, that lie together and aligned along this index of `side`.
  int widest_piece(const IndexList& side, int index = 0) const;

  Region region(const char* name, bool writable) const;
  tsm::IndexedMatrix argument() const {
    return {{origin}, rows.digits(), columns.digits(), batches.digits(), piece_bytes};
  }
};

struct Indexing {
  IndexedTensor a;
  IndexedTensor b;
  IndexedTensor d;
  int lead_bits = 0;  // as in tsm::IndexedProduct

  const IndexedTensor& operand(Side side) const { return side == Side::a ? a : b; }
};

}  // namespace tilesmith
