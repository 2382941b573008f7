// A diagonal block of a triangular matrix in shared memory, as a lower triangle: an upper one is read from
// its end. A slab is a few columns of it, from their first row on. Where all slabs do not fit, they come in
// phases.
//
// Shared memory: a pivot for each row | the slabs of one phase
#pragma once

#include "tsm/level3_arguments.h"
#include "tsm/operands/copies.h"

namespace tsm {

// One block's rows, counted as the kernel walks them.
struct BlockRows {
  i64 first;  // in the matrix
  int direction;
  int count;

  TSM_FUNCTION i64 operator[](int row) const { return first + direction * row; }
};

// An element of the diagonal; or, for a solution, its reciprocal as two factors. One alone could overflow.
template <class T>
struct Pivot {
  T value;
  RealOf<T> scale;

  TSM_FUNCTION Pivot inverted() const {
    using Real = RealOf<T>;
    constexpr auto far = static_cast<Real>(sizeof(Real) == 4 ? 0x1p120 : 0x1p1000);
    Real size = absolute(real_part(value));
    if constexpr (is_complex<T>) size = greater(size, absolute(value.im));
    const Real by = size < 1 / far ? Real{0x1p60} : size > far ? Real{0x1p-4} : Real{1};
    const T a = value * by;
    if constexpr (is_complex<T>) {
      const bool is_flat = absolute(a.re) >= absolute(a.im);
      const Real longer = is_flat ? a.re : a.im;
      const Real shorter = is_flat ? a.im : a.re;
      const Real ratio = shorter / longer;
      const Real inverse = 1 / (longer + shorter * ratio);
      return {{is_flat ? inverse : ratio * inverse, is_flat ? -ratio * inverse : -inverse}, by};
    } else {
      return {1 / a, by};
    }
  }
};

// `OwnLayout` is the main loop's, such as LaneLayout.
template <class T, int Rows, class OwnLayout, int Threads, int SharedBytes>
class StagedTriangle {
  static constexpr int room = (SharedBytes - Rows * sizeof(Pivot<T>)) / sizeof(T);
  static constexpr int width = OwnLayout::slab_rows;

  static TSM_FUNCTION constexpr int pitch(int slab) { return Rows - slab * width + OwnLayout::padding; }

 public:
  using Layout = OwnLayout;
  static constexpr int rows = Rows;
  static constexpr int slabs = Rows / width;

  struct Phase {
    int first;  // slab
    int end;
  };

  static TSM_FUNCTION constexpr Phase phase_of(int slab) {
    Phase phase{0, 0};
    for (int used = 0; phase.end < slabs; ++phase.end) {
      used += width * pitch(phase.end);
      if (used <= room) continue;
      if (phase.end > slab) break;
      phase.first = phase.end;
      used = width * pitch(phase.end);
    }
    return phase;
  }
  static constexpr bool has_phases = phase_of(0).end < slabs;
  static_assert(width * pitch(0) <= room);

  static TSM_FUNCTION bool has(const BlockRows& block, int slab) {
    return !Layout::skips_slabs || slab * width < block.count;
  }

  static TSM_FUNCTION Shared<Pivot<T>> pivots() { return shared_memory().as<Pivot<T>>(); }

  // The element of the slab's column `k`, in the slab's first row.
  template <int Slab>
  static TSM_FUNCTION Shared<T> column(int k) {
    constexpr int first = phase_of(Slab).first;
    constexpr int before = width * (Slab - first) * (pitch(first) + pitch(Slab - 1)) / 2;
    return values()[before + k * pitch(Slab)];
  }

  template <bool Inverts>
  static TSM_FUNCTION void fetch_pivots(const Sweep& sweep, i64 batch, const BlockRows& block) {
    for (int row = thread_index(); row < Rows; row += Threads) {
      Pivot<T> pivot{T{1}, 1};
      if (row < block.count && !sweep.is_unit)
        pivot.value = load(sweep.blocks.matrix.at<T>(batch, block[row], LogicalK{block[row]}));
      store(pivots()[row], Inverts ? pivot.inverted() : pivot);
    }
  }

  // What is not below the diagonal becomes 0, and is not read.
  static TSM_FUNCTION void fetch(const Sweep& sweep, i64 batch, const BlockRows& block, Phase phase) {
    constexpr int abreast = Threads / width;
    const DenseOperand& matrix = sweep.blocks.matrix;
    const bool is_k_major = matrix.k_stride.value == 1;
    const int k = is_k_major ? thread_index() % width : thread_index() / abreast;
    const int own_row = is_k_major ? thread_index() / width : thread_index() % abreast;
    const Elements onwards = matrix.row_stride * (block.direction * abreast);
    Shared<T> slab_start = values();
    TSM_NO_UNROLL
    for (int slab = phase.first; slab < phase.end && has(block, slab); ++slab) {
      const int top = slab * width;
      const Shared<T> to = slab_start[k * pitch(slab)];
      Global<T> from = matrix.at<T>(batch, block[top + own_row], LogicalK{block[top + k]});
      TSM_UNROLL_BY(4)
      for (int row = own_row; row < Rows - top; row += abreast, from = from + onwards)
        copy(to[Layout::place_of(row)], from, row > k && top + row < block.count);
      slab_start = slab_start[width * pitch(slab)];
    }
  }

  // After the fetches, by the whole block.
  static TSM_FUNCTION void publish() {
#ifndef __HIP__
    copy_commit();
    copy_wait<0>();
#endif
    sync_block();
  }

 private:
  static TSM_FUNCTION Shared<T> values() { return pivots()[Rows].template as<T>(); }

  static TSM_FUNCTION void copy(Shared<T> to, Global<T> from, bool is_inside) {
#ifdef __HIP__
    store(to, is_inside ? load(from) : T{});
#else
    Copies<1, true>::copy_one(to, from, is_inside);
#endif
  }
};

}  // namespace tsm
