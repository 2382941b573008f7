// A diagonal block of a triangular matrix in shared memory, as a lower triangle: an upper one is read from
// its end. A slab is `Lanes` columns of it, from their first row on. Where all slabs do not fit, they come in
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
      return {is_flat ? T{inverse, -ratio * inverse} : T{ratio * inverse, -inverse}, by};
    } else {
      return {1 / a, by};
    }
  }
};

template <class T, int Rows, int Lanes, int Threads, int SharedBytes>
class StagedTriangle {
  static constexpr int room = (SharedBytes - Rows * sizeof(Pivot<T>)) / sizeof(T);

  // The padding spares threads that walk along a row their bank conflicts.
  static TSM_FUNCTION constexpr int pitch(int slab) { return Rows - slab * Lanes + 1; }

 public:
  static constexpr int slabs = Rows / Lanes;

  struct Phase {
    int first;  // slab
    int end;
  };

  static TSM_FUNCTION constexpr Phase phase_of(int slab) {
    Phase phase{0, 0};
    for (int used = 0; phase.end < slabs; ++phase.end) {
      used += Lanes * pitch(phase.end);
      if (used <= room) continue;
      if (phase.end > slab) break;
      phase.first = phase.end;
      used = Lanes * pitch(phase.end);
    }
    return phase;
  }
  static constexpr bool has_phases = phase_of(0).end < slabs;
  static_assert(Lanes * pitch(0) <= room);

  static TSM_FUNCTION Shared<Pivot<T>> pivots() { return shared_memory().as<Pivot<T>>(); }

  // The element of the slab's column `k`, in the slab's first row.
  template <int Slab>
  static TSM_FUNCTION Shared<T> column(int k) {
    constexpr int first = phase_of(Slab).first;
    constexpr int before = Lanes * (Slab - first) * (pitch(first) + pitch(Slab - 1)) / 2;
    return values()[before + k * pitch(Slab)];
  }

  template <bool Inverts>
  static TSM_FUNCTION void fetch_pivots(const Sweep& sweep, i64 batch, const BlockRows& rows) {
    for (int row = thread_index(); row < Rows; row += Threads) {
      Pivot<T> pivot{T{1}, 1};
      if (row < rows.count && !sweep.is_unit)
        pivot.value = load(sweep.blocks.matrix.at<T>(batch, rows[row], LogicalK{rows[row]}));
      store(pivots()[row], Inverts ? pivot.inverted() : pivot);
    }
  }

  // What is not below the diagonal becomes 0, and is not read.
  static TSM_FUNCTION void fetch(const Sweep& sweep, i64 batch, const BlockRows& rows, Phase phase) {
    constexpr int abreast = Threads / Lanes;
    const DenseOperand& matrix = sweep.blocks.matrix;
    const bool is_k_major = matrix.k_stride.value == 1;
    const int k = is_k_major ? thread_index() % Lanes : thread_index() / abreast;
    const int own_row = is_k_major ? thread_index() / Lanes : thread_index() % abreast;
    const Elements onwards = matrix.row_stride * (rows.direction * abreast);
    Shared<T> slab_start = values();
    TSM_NO_UNROLL
    for (int slab = phase.first; slab < phase.end && slab * Lanes < rows.count; ++slab) {
      const int top = slab * Lanes;
      const Shared<T> to = slab_start[k * pitch(slab)];
      Global<T> from = matrix.at<T>(batch, rows[top + own_row], LogicalK{rows[top + k]});
      TSM_UNROLL_BY(4)
      for (int row = own_row; row < Rows - top; row += abreast, from = from + onwards)
        copy(to[row], from, row > k && top + row < rows.count);
      slab_start = slab_start[Lanes * pitch(slab)];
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
