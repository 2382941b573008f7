// An operand's slices in shared memory, which the whole block fills.
#pragma once

#include "tsm/arguments.h"
#include "tsm/mma_copies.h"

namespace tsm {

// A slice keeps the operand's orientation, in lines of `Pitch` elements.
template <class T, bool KMajor, int Pitch>
struct DenseSlice {
  using Element = T;
  static constexpr bool k_major = KMajor;
  static constexpr bool is_in_place = true;

  TSM_FUNCTION Shared<T> at(int row, int k) const {
    return start.template as<T>()[KMajor ? row * Pitch + k : k * Pitch + row];
  }
  TSM_FUNCTION T element(int row, int k) const { return load(at(row, k)); }

  Shared<Untyped> start;
};

// What lies outside the operand is 0. The runtime aligns the types of under 4 bytes.
template <class T, int Rows, int Depth, bool KMajor, int Pitch, int Threads, bool HasCopyEngine>
class DenseReader {
  static constexpr int width = 16 / sizeof(T);
  static constexpr int lines = KMajor ? Rows : Depth;
  static constexpr int length = KMajor ? Depth : Rows;
  using Pieces = Cover<lines, length / width, Threads>;

 public:
  using Slice = DenseSlice<T, KMajor, Pitch>;
  using InFlight = Copies<Pieces::passes, HasCopyEngine>;

  TSM_FUNCTION DenseReader(const Operand& operand, i64 batch, i64 first_row, i64 rows, i64 k)
      : line_stride_(KMajor ? operand.dense.row_stride : operand.dense.k_stride),
        corner_(operand.dense.at<T>(batch, first_row, LogicalK{0})),
        rows_(static_cast<int>(lesser<i64>(rows - first_row, Rows))),
        k_(k) {}

  TSM_FUNCTION void fetch(InFlight& copies, Slice slice, LogicalK k) const {
    const int depth = static_cast<int>(lesser<i64>(k_ - k.value, Depth));
    const int lines_inside = KMajor ? rows_ : depth;
    const int length_inside = KMajor ? depth : rows_;
    const Global<T> corner = corner_ + (KMajor ? Elements{k.value} : line_stride_ * k.value);
    if constexpr (sizeof(T) >= 4) {
      if (!corner_.is_aligned(16) || line_stride_.value % width != 0) {
        TSM_NO_UNROLL
        for (int i = thread_index(); i < lines * length; i += Threads) {
          InFlight::copy_one(slice.start.template as<T>()[i / length * Pitch + i % length],
                             corner + (line_stride_ * (i / length) + Elements{i % length}),
                             i / length < lines_inside && i % length < length_inside);
        }
        return;
      }
    }
    const int along = Pieces::piece() * width;
    const int bytes = lesser(greater(length_inside - along, 0), width) * static_cast<int>(sizeof(T));
    Global<T> from = corner + (line_stride_ * Pieces::first_line() + Elements{along});
    TSM_UNROLL
    for (int pass = 0; pass < Pieces::passes;
         ++pass, from = opaque(from + line_stride_ * Pieces::pass_lines)) {
      const int line = Pieces::first_line() + pass * Pieces::pass_lines;
      if (!Pieces::takes_part(pass)) continue;
      copies.start(pass, slice.start + Bytes{(line * Pitch + along) * i64{sizeof(T)}},
                   from.template as<Untyped>(), line < lines_inside ? bytes : 0);
    }
  }

 private:
  Elements line_stride_;
  Global<T> corner_;
  int rows_;
  i64 k_;
};

// The kept values, K-major; then, for each 16 rows and each word's K, the stored format's 128 bytes of
// metadata.
template <class T, int Rows, int Depth, int Pitch>
struct SparseSlice : DenseSlice<T, true, Pitch> {
  static constexpr int group = sizeof(T) == 4 ? 2 : 4;
  static constexpr int word_k = group * sparse24::word_groups;
  static constexpr int strip_k = group * sparse24::strip_groups;

  TSM_FUNCTION Shared<Untyped> metadata(int row, int k) const {
    return this->start +
           Bytes{Rows * Pitch * i64{sizeof(T)} + (row / 16 * (Depth / word_k) + k / word_k) * 128};
  }
  TSM_FUNCTION Shared<Untyped> strip(int row, int k) const {
    return metadata(row, k) + sparse24::layout_of<T>().strip_in_block(row % 16, k % word_k / strip_k);
  }
  TSM_FUNCTION u32 word(int row, int k) const { return load(strip(row, k).template as<u32>()); }

  // From the group of k to the end of its strip.
  TSM_FUNCTION u32 nibbles(int row, int k) const {
    return load(strip(row, k).template as<u16>()) >> k % strip_k / group * 4;
  }
};

// The same slice with its zeros put back, for a GPU that has no 2:4 instruction for the type.
template <class Sparse>
struct ExpandedSlice {
  using Element = typename Sparse::Element;
  static constexpr bool k_major = true;
  static constexpr bool is_in_place = false;

  TSM_FUNCTION Element element(int row, int k) const {
    const u32 nibble = sparse.nibbles(row, k) & 0xF;
    const u32 quarter = k % Sparse::group * 4 / Sparse::group;
    const Element kept = sparse.element(
        row, k / Sparse::group * Sparse::group / 2 + (Sparse::group == 4 && quarter != (nibble & 3) ? 1 : 0));
    return quarter == (nibble & 3) || quarter == nibble >> 2 ? kept : Element{};
  }

  Sparse sparse;
};

// The stored format is padded, so nothing is partial. A row past its last band only feeds sums that are never
// stored, so one of that band stands in for it.
template <class T, int Rows, int Depth, int Pitch, int Threads, bool HasCopyEngine>
class SparseReader {
 public:
  using Slice = SparseSlice<T, Rows, Depth, Pitch>;

 private:
  static constexpr int width = 16 / sizeof(T);
  using Values = Cover<Rows, Depth / 2 / width, Threads>;
  using Metadata = Cover<Rows / 16, Depth / Slice::word_k * 8, Threads>;

 public:
  using InFlight = Copies<Values::passes + Metadata::passes, HasCopyEngine>;

  TSM_FUNCTION SparseReader(const Operand& operand, i64 batch, i64 first_row, i64 /*rows*/, i64 /*k*/)
      : operand_(operand.sparse), batch_(batch), first_row_(first_row) {}

  TSM_FUNCTION void fetch(InFlight& copies, Slice slice, LogicalK k) const {
    TSM_UNROLL
    for (int pass = 0; pass < Values::passes; ++pass) {
      const int row = Values::first_line() + pass * Values::pass_lines;
      const int along = Values::piece() * width;
      if (!Values::takes_part(pass)) continue;
      copies.start(pass, slice.at(row, along).template as<Untyped>(),
                   operand_.value<T>(batch_, stored_row(row), sparse24::stored(k) + StoredK{along})
                       .template as<Untyped>(),
                   16);
    }
    TSM_UNROLL
    for (int pass = 0; pass < Metadata::passes; ++pass) {
      const int row = 16 * (Metadata::first_line() + pass * Metadata::pass_lines);
      const int along = Metadata::piece() / 8 * Slice::word_k;
      const Bytes inside{Metadata::piece() % 8 * 16};
      if (!Metadata::takes_part(pass)) continue;
      copies.start(
          Values::passes + pass, slice.metadata(row, along) + inside,
          operand_.nibbles<T>(batch_, stored_row(row), k + LogicalK{along}).template as<Untyped>() + inside,
          16);
    }
  }

 private:
  TSM_FUNCTION u64 stored_row(int row) const {
    return lesser<u64>(first_row_ + row, operand_.bands * sparse24::band_rows - 16 + row % 16);
  }

  const Sparse24Operand& operand_;
  i64 batch_;
  i64 first_row_;
};

}  // namespace tsm
