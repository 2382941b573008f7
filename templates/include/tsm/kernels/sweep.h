// Solves with the diagonal blocks of a triangular matrix, or multiplies by them. A unit of work is one block
// and a panel of right-hand sides, which it reads before it writes any. A block of threads takes neighbouring
// units, so that it seldom stages another triangle.
//
// A conjugated triangle is not conjugated: the right-hand sides are, on their way in and out.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/operands/staged_triangle.h"

namespace tsm {

// `Held` is the main loop: HeldSides or HeldFragments.
template <class T, bool Solves, class Staged, class Held>
class SweepKernel {
  using Layout = typename Staged::Layout;
  static constexpr int groups = Staged::rows / Layout::lanes;
  static_assert(Layout::skips_slabs || !Staged::has_phases);

 public:
  static TSM_FUNCTION void run(const Sweep& sweep) {
    const u32 first = sweep.shares.start(block_index());
    const u32 end = sweep.shares.start(block_index() + 1);
    if (!sweep.is_constant) wait_for_previous_kernel();
    for (u32 number = first; number < end; ++number) {
      const Unit unit(sweep, number);
      const bool stages = Staged::has_phases || number == first || number % sweep.panels == 0;
      if (stages) {
        if (number != first) sync_block();
        Staged::fetch(sweep, unit.batch, unit.rows, first_phase(unit.rows));
        Staged::template fetch_pivots<Solves>(sweep, unit.batch, unit.rows);
      }
      wait_for_previous_kernel();
      let_next_kernel_start();
      Held held;
      each_place(unit, sweep.from,
                 [&](int group, int side, Global<T> at) { held.set(group, side, load(at)); });
      if (stages) Staged::publish();
      if (!Solves && sweep.copy.batches.data) store_sides(unit, sweep.copy, held);

      const T alpha = scaled_factor<T>(sweep.alpha, {});
      const bool conjugates = is_complex<T> && sweep.blocks.matrix.conjugated;
      if (sweep.is_scaled && alpha != T{1}) change(held, [&](T value) { return times(alpha, value); });
      if (conjugates) change(held, [](T value) { return conjugate_if(true, value); });
      steps<Solves ? 0 : Staged::slabs - 1>(unit, held);
      if (conjugates) change(held, [](T value) { return conjugate_if(true, value); });
      if (!(alpha != T{})) held = {};
      store_sides(unit, sweep.to, held);
    }
  }

 private:
  struct Unit {
    TSM_FUNCTION Unit(const Sweep& of, u32 number) : sweep(of), batch(number / of.panels / of.block_count) {
      const i64 top = i64{number / of.panels % of.block_count} * Staged::rows;
      rows.count = static_cast<int>(lesser<i64>(of.blocks.rows - top, Staged::rows));
      rows.first = of.blocks.is_lower ? top : top + rows.count - 1;
      rows.direction = of.blocks.is_lower ? 1 : -1;
      const i64 panel_start = i64{number % of.panels} * of.panel_sides;
      side = panel_start + Layout::first_side();
      sides_left =
          static_cast<int>(lesser<i64>(of.sides - panel_start, of.panel_sides)) - Layout::first_side();
    }

    const Sweep& sweep;
    i64 batch;
    BlockRows rows;
    i64 side;  // the thread's first
    int sides_left;
  };

  // A product starts at the last slab, which a short block lacks.
  static TSM_FUNCTION typename Staged::Phase first_phase(const BlockRows& rows) {
    if constexpr (Solves || !Staged::has_phases) {
      constexpr auto phase = Staged::phase_of(0);
      return phase;
    } else {
      return Staged::phase_of((rows.count - 1) / Layout::slab_rows);
    }
  }

  template <int Slab>
  static TSM_FUNCTION void steps(const Unit& unit, Held& held) {
    constexpr auto phase = Staged::phase_of(Slab);
    if (Staged::has(unit.rows, Slab)) {
      const bool starts_phase =
          Solves ? Slab == phase.first && Slab > 0
                 : Slab + 1 == phase.end && phase.end * Layout::slab_rows < unit.rows.count;
      if (Staged::has_phases && starts_phase) {
        sync_block();
        Staged::fetch(unit.sweep, unit.batch, unit.rows, phase);
        Staged::publish();
      }
      // A warp without a side only helps to stage, and leaves shared memory to the others.
      if (!Layout::skips_slabs || warp_votes(unit.sides_left > 0) != 0) {
        if constexpr (Solves) {
          held.template solve<Slab>();
        } else {
          held.template multiply<Slab>();
        }
      }
    }
    constexpr int next = Solves ? Slab + 1 : Slab - 1;
    if constexpr (next >= 0 && next < Staged::slabs) steps<next>(unit, held);
  }

  // Visits the thread's elements that lie inside the matrix.
  template <class Visit>
  static TSM_FUNCTION void each_place(const Unit& unit, const DenseOperand& matrix, Visit visit) {
    const int own_row = thread_index() % Layout::lanes;
    const Elements onwards = matrix.k_stride * (unit.rows.direction * Layout::lanes);
    TSM_UNROLL
    for (int side = 0; side < Layout::sides; ++side) {
      const int further = side * Layout::side_step;
      const int rows_left = opaque(further < unit.sides_left ? unit.rows.count - own_row : 0);
      Global<T> at = matrix.at<T>(unit.batch, unit.side + further, LogicalK{unit.rows[own_row]});
      TSM_UNROLL
      for (int group = 0; group < groups; ++group, at = opaque(at + onwards)) {
        if (group * Layout::lanes < rows_left) visit(group, side, at);
      }
    }
  }

  static TSM_FUNCTION void store_sides(const Unit& unit, const DenseOperand& to, const Held& held) {
    each_place(unit, to, [&](int group, int side, Global<T> at) { store(at, held.get(group, side)); });
  }

  template <class Change>
  static TSM_FUNCTION void change(Held& held, Change changed) {
    TSM_UNROLL
    for (int i = 0; i < groups * Layout::sides; ++i)
      held.set(i / Layout::sides, i % Layout::sides, changed(held.get(i / Layout::sides, i % Layout::sides)));
  }
};

}  // namespace tsm
