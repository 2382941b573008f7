// As HeldSides, but slabs of 8 rows act on later ones through the f64 tensor cores, which load far less for
// each product. Only within a slab do lanes pass rows around. All types are held in f64.
//
// The right-hand sides are the instruction's rows, so a slab's sums are also its left operand, lane for lane.
// A complex side takes two rows, one for each part.
#pragma once

#include "tsm/arch/mma_f64.h"
#include "tsm/mainloops/substitution.h"

namespace tsm {

template <class T>
struct FragmentLayout {
  static constexpr int lanes = 4;
  static constexpr int sides = is_complex<T> ? 1 : 2;
  static constexpr int side_step = 8;
  static constexpr int slab_rows = 8;
  static constexpr int padding = 4;
  static constexpr bool skips_slabs = false;  // ptxas would keep two copies of the sums across the branches

  static TSM_FUNCTION int first_side() { return thread_index() / 32 * 8 * sides + lane_index() / 4; }

  // A lane's two rows of a slab lie side by side, as its two columns of sums do.
  static TSM_FUNCTION int place_of(int row) { return row / 8 * 8 + row % 4 * 2 + row / 4 % 2; }
};

template <class T, class Staged>
class HeldFragments {
  using Layout = FragmentLayout<T>;
  using Wide = Choose<is_complex<T>, c64, f64>;
  using Row = Pack<Wide, Layout::sides>;

 public:
  TSM_FUNCTION T get(int group, int side) const { return convert<T>(row(group)[side]); }
  TSM_FUNCTION void set(int group, int side, T value) {
    Row values = row(group);
    values[side] = convert<Wide>(value);
    put(group, values);
  }

  template <int Slab>
  TSM_FUNCTION void solve() {
    TSM_UNROLL
    for (int group = 2 * Slab; group < 2 * Slab + 2; ++group) {
      const Pivot<T> pivot = load(Staged::pivots()[4 * group + own_row()]);
      const Wide reciprocal = convert<Wide>(pivot.value);
      const f64 scale = pivot.scale;
      const auto solved = [&] {
        return each(row(group), [&](Wide value) { return value * scale * reciprocal; });
      };
      TSM_NO_UNROLL
      for (int k = 0; k < 4; ++k) spread<Slab, -1>(solved(), group, k);
      put(group, solved());
    }
    add_to<Slab, Slab + 1, Staged::slabs>(each(slabs_[Slab], [](f64 value) { return -value; }));
  }

  // Finite values may meet the zeros beyond the diagonal, and so the slab's own rows take an instruction too.
  template <int Slab>
  TSM_FUNCTION void multiply() {
    const Pack<f64, 4> given = slabs_[Slab];
    add_to<Slab, Slab + 1, Staged::slabs>(given);
    const Row rows[2] = {row(2 * Slab), row(2 * Slab + 1)};
    TSM_UNROLL
    for (int group = 2 * Slab; group < 2 * Slab + 2; ++group) {
      const Wide diagonal = convert<Wide>(load(Staged::pivots()[4 * group + own_row()]).value);
      put(group, each(rows[group % 2], [&](Wide value) { return times(diagonal, value); }));
    }
    if (are_all_finite(given)) return add_to<Slab, Slab, Slab + 1>(given);
    TSM_UNROLL
    for (int group = 2 * Slab; group < 2 * Slab + 2; ++group) {
      TSM_NO_UNROLL
      for (int k = 0; k < 4; ++k) spread<Slab, 1>(rows[group % 2], group, k);
    }
  }

 private:
  static TSM_FUNCTION int own_row() { return thread_index() % 4; }

  template <class Value, int Count, class Change>
  static TSM_FUNCTION Pack<Value, Count> each(Pack<Value, Count> values, Change change) {
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = change(values[i]);
    return values;
  }

  TSM_FUNCTION Row row(int group) const {
    return same_bits<Row>(Pack<f64, 2>{{slabs_[group / 2][group % 2], slabs_[group / 2][2 + group % 2]}});
  }
  TSM_FUNCTION void put(int group, const Row& values) {
    const auto both = same_bits<Pack<f64, 2>>(values);
    slabs_[group / 2][group % 2] = both[0];
    slabs_[group / 2][2 + group % 2] = both[1];
  }

  // Adds the group's column k, times what lane k has in `own`, to the slab's rows below k.
  template <int Slab, int Sign>
  TSM_FUNCTION void spread(const Row& own, int group, int k) {
    const auto column =
        load(Staged::template column<Slab>(group % 2 * 4 + k)[2 * own_row()].template as<Pack<T, 2>>());
    const Row x = each(own, [&](Wide value) { return value_of_lane(value, lane_index() - own_row() + k); });
    TSM_UNROLL
    for (int to = group; to < 2 * Slab + 2; ++to) {
      Row sums = row(to);
      TSM_UNROLL
      for (int side = 0; side < Layout::sides; ++side) {
        if (to > group || own_row() > k)
          add_product(sums[side], convert<Wide>(column[to % 2]) * f64{Sign}, x[side]);
      }
      put(to, sums);
    }
  }

  // In the whole warp.
  static TSM_FUNCTION bool are_all_finite(const Pack<f64, 4>& values) {
    u32 highest = 0;
    TSM_UNROLL
    for (int i = 0; i < 4; ++i)
      highest = greater(highest, static_cast<u32>(same_bits<u64>(values[i]) >> 32) << 1);
    return warp_votes(highest >= 0x7FFU << 21) == 0;
  }

  // Adds the slab's columns, times `sums`, to the slabs from `First` up to `End`.
  template <int Slab, int First, int End>
  TSM_FUNCTION void add_to(Pack<f64, 4> sums) {
    const Pack<f64, 4> x{{sums[0], sums[2], sums[1], sums[3]}};
    [[maybe_unused]] const Pack<f64, 4> turned{{-x[1], x[0], -x[3], x[2]}};  // times i
    const Shared<T> near = Staged::template column<Slab>(own_row())[lane_index() / 4];
    const Shared<T> far = Staged::template column<Slab>(own_row() + 4)[lane_index() / 4];
    TSM_UNROLL
    for (int slab = First; slab < End; ++slab) {
      const T a[2] = {load(near[8 * (slab - Slab)]), load(far[8 * (slab - Slab)])};
      multiply_f64(slabs_[slab], x, Pack<f64, 2>{{real_part(a[0]), real_part(a[1])}});
      if constexpr (is_complex<T>) multiply_f64(slabs_[slab], turned, Pack<f64, 2>{{a[0].im, a[1].im}});
    }
  }

  Pack<f64, 4> slabs_[Staged::slabs] = {};
};

}  // namespace tsm
