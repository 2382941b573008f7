// Solves with the diagonal blocks of a triangular matrix, or multiplies by them, on the ordinary units. A
// unit of work is one block and a panel of right-hand sides, which it reads before it writes any. A block of
// threads takes neighbouring units, so that it seldom stages another triangle.
//
// A conjugated triangle is not conjugated: the right-hand sides are, on their way in and out.
#pragma once

#include "tsm/mainloops/substitution.h"

namespace tsm {

template <class T, bool Solves, int Rows, int Lanes, int Sides, int Threads, int SharedBytes>
class SweepKernel {
  using Staged = StagedTriangle<T, Rows, Lanes, Threads, SharedBytes>;
  using Held = HeldSides<T, Staged, Lanes, Sides>;
  static constexpr int panel_sides = Threads / Lanes * Sides;

 public:
  static TSM_FUNCTION void run(const Sweep& sweep) {
    const i64 panels = ceil_div<i64>(sweep.sides, panel_sides);
    const i64 blocks = ceil_div<i64>(sweep.blocks.rows, Rows);
    const i64 units = panels * blocks * sweep.blocks.batches;
    const i64 first = units * block_index() / block_count();
    const i64 end = units * (block_index() + 1) / block_count();
    if (!sweep.is_constant) wait_for_previous_kernel();
    for (i64 unit = first; unit < end; ++unit) {
      const i64 top = unit / panels % blocks * Rows;
      const int count = static_cast<int>(lesser<i64>(sweep.blocks.rows - top, Rows));
      const BlockRows rows{sweep.blocks.is_lower ? top : top + count - 1, sweep.blocks.is_lower ? 1 : -1,
                           count};
      const Unit own{sweep, unit / panels / blocks, rows,
                     unit % panels * panel_sides + thread_index() / Lanes * Sides};
      const bool stages = Staged::has_phases || unit == first || unit % panels == 0;
      if (stages) {
        if (unit != first) sync_block();
        Staged::fetch(sweep, own.batch, own.rows, first_phase(own.rows));
        Staged::template fetch_pivots<Solves>(sweep, own.batch, own.rows);
      }
      wait_for_previous_kernel();
      let_next_kernel_start();
      Held held;
      load_sides(own, held);
      if (stages) Staged::publish();
      const T alpha = scaled_factor<T>(sweep.alpha, {});
      if (sweep.copy.batches.data) store_sides(own, sweep.copy, held, [](T value) { return value; });
      const bool conjugates = sweep.blocks.matrix.conjugated;
      each(held,
           [&](T value) { return conjugate_if(conjugates, sweep.is_scaled ? times(alpha, value) : value); });
      steps<Solves ? 0 : Staged::slabs - 1>(own, held);
      store_sides(own, sweep.to, held,
                  [&](T value) { return alpha != T{} ? conjugate_if(conjugates, value) : T{}; });
    }
  }

 private:
  struct Unit {
    const Sweep& sweep;
    i64 batch;
    BlockRows rows;
    i64 side;  // the thread's first
  };

  // A product starts at the last slab, which a short block lacks.
  static TSM_FUNCTION typename Staged::Phase first_phase(const BlockRows& rows) {
    if constexpr (Solves || !Staged::has_phases) {
      constexpr auto phase = Staged::phase_of(0);
      return phase;
    } else {
      return Staged::phase_of((rows.count - 1) / Lanes);
    }
  }

  template <int Slab>
  static TSM_FUNCTION void steps(const Unit& unit, Held& held) {
    constexpr auto phase = Staged::phase_of(Slab);
    if (Slab * Lanes < unit.rows.count) {
      const bool starts_phase = Solves ? Slab == phase.first && Slab > 0
                                       : Slab + 1 == phase.end && phase.end * Lanes < unit.rows.count;
      if (Staged::has_phases && starts_phase) {
        sync_block();
        Staged::fetch(unit.sweep, unit.batch, unit.rows, phase);
        Staged::publish();
      }
      if constexpr (Solves) {
        held.template solve<Slab>();
      } else {
        held.template multiply<Slab>();
      }
    }
    constexpr int next = Solves ? Slab + 1 : Slab - 1;
    if constexpr (next >= 0 && next < Staged::slabs) steps<next>(unit, held);
  }

  // Visits the thread's elements that lie inside the matrix.
  template <class Visit>
  static TSM_FUNCTION void each_place(const Unit& unit, const DenseOperand& matrix, Visit visit) {
    Global<T> at = matrix.at<T>(unit.batch, unit.side, LogicalK{unit.rows[Held::own_row()]});
    const Elements onwards = matrix.k_stride * (unit.rows.direction * Lanes);
    const int sides = static_cast<int>(lesser<i64>(greater<i64>(unit.sweep.sides - unit.side, 0), Sides));
    TSM_UNROLL
    for (int slab = 0; slab < Staged::slabs; ++slab, at = opaque(at + onwards)) {
      TSM_UNROLL
      for (int side = 0; side < Sides; ++side) {
        if (slab * Lanes + Held::own_row() < unit.rows.count && side < sides)
          visit(slab, side, at + matrix.row_stride * side);
      }
    }
  }

  template <class Change>
  static TSM_FUNCTION void each(Held& held, Change change) {
    TSM_UNROLL
    for (int i = 0; i < Staged::slabs * Sides; ++i)
      held.slabs[i / Sides][i % Sides] = change(held.slabs[i / Sides][i % Sides]);
  }

  static TSM_FUNCTION void load_sides(const Unit& unit, Held& held) {
    held = {};
    each_place(unit, unit.sweep.from,
               [&](int slab, int side, Global<T> at) { held.slabs[slab][side] = load(at); });
  }

  template <class Change>
  static TSM_FUNCTION void store_sides(const Unit& unit, const DenseOperand& to, const Held& held,
                                       Change change) {
    each_place(unit, to,
               [&](int slab, int side, Global<T> at) { store(at, change(held.slabs[slab][side])); });
  }
};

}  // namespace tsm
