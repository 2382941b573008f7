// An operand's slices in shared memory, filled by the whole block with asynchronous copies.
#pragma once

#include "tsm/arguments.h"
#include "tsm/hardware.h"

namespace tsm {

// A slice keeps the operand's orientation, in lines of `Pitch` elements. What lies outside the operand is 0.
template <class T, int Rows, int Depth, bool KMajor, int Pitch, int Threads>
class SliceReader {
 public:
  TSM_FUNCTION SliceReader(const DenseOperand& operand, i64 batch, i64 first_row, i64 rows, i64 k)
      : line_stride_(KMajor ? operand.row_stride : operand.k_stride),
        corner_(operand.at<T>(batch, first_row, LogicalK{0})),
        rows_(static_cast<int>(lesser<i64>(rows - first_row, Rows))),
        k_(k) {}

  static TSM_FUNCTION T element(Shared<T> slice, int row, int k) {
    return load(slice[KMajor ? row * Pitch + k : k * Pitch + row]);
  }

  TSM_FUNCTION void fetch(Shared<T> slice, LogicalK k) const {
    constexpr int widest = 16 / sizeof(T);
    if (corner_.is_aligned(16) && line_stride_.value % widest == 0) {
      const Copies<widest> copies(*this, slice, k);
      Global<T> from = copies.from;
      TSM_UNROLL
      for (int pass = 0; pass < copies.passes; ++pass) from = copies.issue(pass, from);
    } else {
      const Copies<1> copies(*this, slice, k);
      Global<T> from = copies.from;
      TSM_NO_UNROLL
      for (int pass = 0; pass < copies.passes; ++pass) from = copies.issue(pass, from);
    }
  }

 private:
  // One thread's copies of `Width` elements: the same place in one line of each pass.
  template <int Width>
  struct Copies {
    static constexpr int lines = KMajor ? Rows : Depth;
    static constexpr int per_line = (KMajor ? Depth : Rows) / Width;
    static constexpr int pass_lines = Threads / per_line;
    static constexpr int passes = ceil_div(lines, pass_lines);
    static_assert(Threads % per_line == 0);

    TSM_FUNCTION Copies(const SliceReader& reader, Shared<T> slice, LogicalK k)
        : line(thread_index() / per_line), step(reader.line_stride_ * pass_lines) {
      const int along = thread_index() % per_line * Width;
      const int depth = static_cast<int>(lesser<i64>(reader.k_ - k.value, Depth));
      lines_inside = KMajor ? reader.rows_ : depth;
      bytes =
          lesser(greater((KMajor ? depth : reader.rows_) - along, 0), Width) * static_cast<int>(sizeof(T));
      to = slice[line * Pitch + along];
      from = reader.corner_ + (reader.line_stride_ * (KMajor ? line : k.value + line) +
                               Elements{KMajor ? k.value + along : along});
    }

    // Returns the source of the next pass.
    TSM_FUNCTION Global<T> issue(int pass, Global<T> source) const {
      const int own = line + pass * pass_lines;
      if (lines % pass_lines == 0 || own < lines) {
        copy_async<Width * sizeof(T)>(to[pass * pass_lines * Pitch].template as<Untyped>(),
                                      source.template as<Untyped>(), own < lines_inside ? bytes : 0);
      }
      return opaque(source + step);
    }

    int line;
    Elements step;
    int lines_inside;
    int bytes;
    Shared<T> to;
    Global<T> from;
  };

  Elements line_stride_;
  Global<T> corner_;
  int rows_;
  i64 k_;
};

}  // namespace tsm
