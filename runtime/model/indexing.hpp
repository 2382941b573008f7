// Where the elements of an indexed product lie: each of its dimensions runs over several indices of a tensor.
#pragma once

#include <array>
#include <optional>
#include <vector>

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

  // The index in which `count` numbers differ that lie `apart`, wherever they start; nothing if it is
  // several.
  struct Along {
    int index;
    i64 stride;
  };
  std::optional<Along> along(i64 apart, i64 count) const;

  // Of one index, whose two halves take turns.
  IndexList with_halves_in_turns() const;

  // The others need a short list.
  tsm::Digits digits() const { return {extents_.data(), strides_.data(), size_}; }

  bool operator==(const IndexList&) const = default;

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
  int widest_gathered(bool is_k_major) const { return widest_piece(is_k_major ? columns : rows); }

  Region region(const char* name, bool writable) const;
  tsm::IndexedMatrix argument() const {
    return {{origin}, rows.digits(), columns.digits(), batches.digits(), piece_bytes};
  }
};

struct Indexing {
  IndexedTensor a;
  IndexedTensor b;
  IndexedTensor d;
  int lead_bits = 0;                      // as in tsm::IndexedProduct
  bool is_gated = false;                  // the rows' first digit is then the side, which D lacks
  std::vector<IndexedTensor> terms = {};  // an expression's other operands

  const IndexedTensor& operand(Side side) const { return side == Side::a ? a : b; }
  bool suits_kernels() const;

  // A wide piece has as many sums as 16 bytes have elements of D.
  int piece_length() const { return 16 / bytes_of(d.type) / (is_gated ? 2 : 1); }
  std::optional<IndexList::Along> along_piece(const IndexedTensor& tensor) const {
    return tensor.rows.along(is_gated ? 2 : i64{1} << lead_bits, piece_length());
  }
  bool has_pieces_together(const IndexedTensor& tensor) const;  // and aligned

  // Wide ones where D has them together, and every term has them in even steps.
  void choose_pieces_of_d();
};

}  // namespace tilesmith
