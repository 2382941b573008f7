// A few rows of a dense operand, which one thread loads straight into its registers.
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/arguments.h"

namespace tsm {

// The last row stands in for those outside the operand, so no load needs a test. Their sums are never stored.
template <class T, int Rows, bool KMajor>
class DirectRows {
 public:
  static constexpr int rows = Rows;
  static constexpr int piece_k = 16 / sizeof(T);  // the K of a piece

  // All rows over so much of K, in as few loads as they take.
  struct Piece {
    using Line = Pack<T, KMajor ? piece_k : Rows>;
    Line lines[KMajor ? Rows : piece_k];
  };

  TSM_FUNCTION DirectRows(const DenseOperand& operand, i64 batch, i64 first_row, i64 all_rows)
      : operand_(operand),
        start_(operand.at<T>(batch, first_row, LogicalK{0})),
        last_(static_cast<int>(lesser<i64>(Rows, all_rows - first_row)) - 1) {}

  // Whether whole pieces are aligned, and lie inside the operand.
  TSM_FUNCTION bool has_pieces() const {
    constexpr int alignment = alignof(typename Piece::Line);
    if constexpr (KMajor) {
      return start_.is_aligned(alignment) &&
             (last_ == 0 || (start_ + operand_.row_stride).is_aligned(alignment));
    } else {
      return start_.is_aligned(alignment) && last_ == Rows - 1 &&
             (start_ + operand_.k_stride).is_aligned(alignment);
    }
  }

  // `k` is a multiple of piece_k.
  TSM_FUNCTION Piece piece(i64 k) const {
    Piece loaded;
    TSM_UNROLL
    for (int line = 0; line < (KMajor ? Rows : piece_k); ++line)
      loaded.lines[line] = load((KMajor ? at(line, k) : at(0, k + line)).template as<typename Piece::Line>());
    return loaded;
  }

  TSM_FUNCTION auto value(const Piece& piece, int row, int k) const {
    if constexpr (KMajor) {
      return as_multiplied(piece.lines[row][k]);
    } else {
      return as_multiplied(piece.lines[k][row]);
    }
  }

  TSM_FUNCTION auto element(int row, i64 k) const { return as_multiplied(load(at(row, k))); }

 private:
  TSM_FUNCTION auto as_multiplied(T stored) const { return widen(conjugate_if(operand_.conjugated, stored)); }

  TSM_FUNCTION Global<T> at(int row, i64 k) const {
    const int inside = lesser(row, last_);
    return start_ +
           (KMajor ? operand_.row_stride * inside + Elements{k} : operand_.k_stride * k + Elements{inside});
  }

  const DenseOperand& operand_;
  Global<T> start_;
  int last_;
};

}  // namespace tsm
