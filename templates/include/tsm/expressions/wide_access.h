// The interpreter's short way to global memory, for whole runs of the usual types. A warp has its scheduler
// almost to itself, so each branch and each dependent load on the way costs its whole latency.
#pragma once

#include "tsm/expressions/direct_access.h"
#include "tsm/expressions/run_places.h"

namespace tsm {

// `is_whole` says that no lane's runs cross the last row of D. Anything else goes element by element.
template <class Finish, int Lines, class Sums>
class WideAccess : public DirectAccess<Finish, RunPlaces<Lines>, Sums> {
  using Direct = DirectAccess<Finish, RunPlaces<Lines>, Sums>;

 public:
  using Output = typename Direct::Output;
  using Real = typename Direct::Real;
  using Values = typename Direct::Values;

  TSM_FUNCTION WideAccess(const Direct& direct, bool is_whole) : Direct(direct), is_whole_(is_whole) {}

  TSM_FUNCTION Values read_any(int index) const {
    const Place place = place_of(index);
    if (!place.is_wide) {
      const Leaf& leaf = leaf_of(Direct::product(), index);
      return leaf.is_in_memory() ? Direct::read_each(leaf) : filled_with<Values>(leaf.value);
    }
    Values values;
    with_type<Real>(place.type, [&](auto stored) {
      using T = decltype(stored);
      const Global<T> first = place.template first<T>();
      if (place.m_step == 0) {
        BitsOf<Real> bits[Lines];
        for_each_line<Lines>(first, place.stride, [&](int line, Global<T> at, bool is_inside) {
          bits[line] = is_inside ? load(at.template as<BitsOf<T>>()) : 0;
        });
        values = each_element([&](int line, int /*i*/) { return element_of<T>(&bits[line], 0); });
      } else if (place.stride.value == 0) {
        values = read_runs<1>(first, {0});
      } else {
        values = read_runs<Lines>(first, place.stride);
      }
    });
    return values;
  }

  TSM_FUNCTION void write(LeafD<Output> /*leaf*/, const Values& values) const {
    const Place place = place_of(0);
    const Values scaled = Direct::scaled(values);
    if (place.is_wide) return write_runs<Output>(place, scaled);
    Direct::template write_as<Output>(0, scaled);
  }

  TSM_FUNCTION void write_any(int index, const Values& values) const {
    const Place place = place_of(index);
    if (!place.is_wide) return Direct::write_any(index, values);
    with_type<Real>(place.type, [&](auto stored) { write_runs<decltype(stored)>(place, values); });
  }

 private:
  struct Place {
    template <class T>
    TSM_FUNCTION Global<T> first() const {
      return data.as<T>() + offset;
    }

    bool is_wide;
    ElementType type;
    int m_step;
    Global<Untyped> data;
    Elements offset;
    Elements stride;
  };

  TSM_FUNCTION Place place_of(int index) const {
    const auto& product = static_cast<const FusedProduct&>(Direct::product());
    const Leaf& leaf = product.leaves[index];
    const Corner& corner = Direct::corner();
    const Elements stride = leaf.matrix.column_stride;
    return {is_whole_ && (product.wide_leaves >> index) % 2 != 0,
            leaf.type,
            leaf.m_step,
            leaf.matrix.batches.data,
            leaf.matrix.batches.stride * corner.batch + stride * corner.n + Elements{corner.m * leaf.m_step},
            stride};
  }

  // A run as whole registers. The compiler takes narrower values apart as they arrive, and so waits for each.
  template <class T>
  using Word = Choose<sizeof(T) == 8, u64, u32>;
  template <class T>
  using Words = Pack<Word<T>, run_length * sizeof(T) / sizeof(Word<T>)>;

  template <class T, class Bits>
  static TSM_FUNCTION Real element_of(const Bits* words, int i) {
    if constexpr (is_same<T, bf16>) {
      return same_bits<f32>(i % 2 == 0 ? words[i / 2] << 16 : words[i / 2] & 0xFFFF0000);
    } else {
      constexpr int in_word = sizeof(T) == 2 ? 2 : 1;
      return convert<Real>(
          widen(same_bits<T>(static_cast<BitsOf<T>>(words[i / in_word] >> i % in_word * 16))));
    }
  }

  template <class Element>
  static TSM_FUNCTION Values each_element(Element element) {
    Values values;
    TSM_UNROLL
    for (int i = 0; i < Lines * run_length; ++i) values[i] = element(i / run_length, i % run_length);
    return values;
  }

  template <int Count, class T, class Visit>
  TSM_FUNCTION void for_each_line(Global<T> at, Elements stride, Visit visit) const {
    const int lines = opaque(Direct::corner().n_left);
    TSM_UNROLL
    for (int line = 0; line < Count; ++line, at = opaque(at + stride)) visit(line, at, line < lines);
  }

  template <int Count, class T>
  TSM_FUNCTION Values read_runs(Global<T> first, Elements stride) const {
    Words<T> runs[Count];
    for_each_line<Count>(first, stride, [&](int line, Global<T> at, bool is_inside) {
      runs[line] = is_inside ? load(at.template as<Words<T>>()) : Words<T>{};
    });
    return each_element([&](int line, int i) { return element_of<T>(runs[line % Count].items, i); });
  }

  template <class T>
  static TSM_FUNCTION Words<T> narrowed(const Real* run) {
    if constexpr (sizeof(T) == 2) {
      return {{narrow_pair<T>(run[0], run[1]), narrow_pair<T>(run[2], run[3])}};
    } else {
      return same_bits<Words<T>>(
          Run<T>{{narrow<T>(run[0]), narrow<T>(run[1]), narrow<T>(run[2]), narrow<T>(run[3])}});
    }
  }

  template <class T>
  TSM_FUNCTION void write_runs(const Place& place, const Values& values) const {
    Words<T> runs[Lines];
    TSM_UNROLL
    for (int line = 0; line < Lines; ++line) runs[line] = narrowed<T>(&values[line * run_length]);
    const Global<T> first = place.template first<T>();
    for_each_line<Lines>(first, place.stride, [&](int line, Global<T> at, bool is_inside) {
      if (is_inside) store(at.template as<Words<T>>(), runs[line]);
    });
  }

  bool is_whole_;
};

}  // namespace tsm
