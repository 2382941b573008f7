// An expression's way to global memory, element by element, at any alignment.
#pragma once

#include "tsm/expressions/leaves.h"
#include "tsm/expressions/scaled_output.h"

namespace tsm {

// A thread's first element of D, and how much of D lies from there on, up to 2^30.
struct Corner {
  i64 batch;
  i64 m;
  i64 n;
  int m_left;
  int n_left;
};

TSM_FUNCTION Corner corner_at(const Product& product, i64 batch, i64 m, i64 n) {
  const auto left = [](i64 count) { return static_cast<int>(lesser<i64>(count, 1 << 30)); };
  return {batch, m, n, left(static_cast<const FusedProduct&>(product).rows - m),
          left(product.epilogue.n - n)};
}

// `Places` has `count` elements, each at offset_m(i) and offset_n(i) from the corner.
template <class Finish, class Places>
class DirectAccess {
 public:
  using Output = typename Finish::Output;
  using Real = ScalarOf<Output>;
  using Values = Pack<Real, Places::count>;

  TSM_FUNCTION DirectAccess(const Product& product, const Corner& corner, const Pack<Values, 2>& sums,
                            typename Finish::Scaled& scaled)
      : product_(product), corner_(corner), sums_(sums), scaled_(scaled) {}

  TSM_FUNCTION const Product& product() const { return product_; }
  TSM_FUNCTION Values sums(int side) const { return sums_[side]; }

  template <int Index, bool AlongM, bool AlongN>
  TSM_FUNCTION Values read(VectorLeaf<Index, AlongM, AlongN> /*leaf*/) const {
    return read_vector<AlongM, AlongN>(leaf_of(product_, Index));
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION Values read(MatrixLeaf<Index, T, Map> /*leaf*/) const {
    return gather<T, true, true>(leaf_of(product_, Index));
  }

  TSM_FUNCTION Values read_any(int index) const {
    const Leaf& leaf = leaf_of(product_, index);
    if (leaf.matrix.column_stride.value == 0) return read_vector<true, false>(leaf);
    if (leaf.m_step == 0) return read_vector<false, true>(leaf);
    Values values;
    with_matrix_type<Output>(leaf.type,
                             [&](auto stored) { values = gather<decltype(stored), true, true>(leaf); });
    return values;
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION void write(MatrixLeaf<Index, T, Map> /*leaf*/, const Values& values) const {
    scatter<T>(leaf_of(product_, Index), values);
  }

  TSM_FUNCTION void write(LeafD<Output> /*leaf*/, const Values& values) const {
    scatter<Output>(leaf_of(product_, 0), scaled(values));
  }

  TSM_FUNCTION void write_any(int index, const Values& values) const {
    const Leaf& leaf = leaf_of(product_, index);
    with_matrix_type<Output>(leaf.type, [&](auto stored) { scatter<decltype(stored)>(leaf, values); });
  }

 protected:
  TSM_FUNCTION Values scaled(Values values) const {
    scaled_.apply(values, [&](int i) { return is_inside(Places::offset_m(i), Places::offset_n(i)); });
    return values;
  }

 private:
  TSM_FUNCTION bool is_inside(int m, int n) const { return m < corner_.m_left && n < corner_.n_left; }

  template <class T>
  TSM_FUNCTION Global<T> first_of(const Leaf& leaf) const {
    return leaf.matrix.at<T>(corner_.batch, corner_.m * leaf.m_step, corner_.n);
  }

  template <bool AlongM, bool AlongN>
  TSM_FUNCTION Values read_vector(const Leaf& leaf) const {
    Values values = filled_with<Values>(leaf.value);
    if (!leaf.is_in_memory()) return values;
    with_type<Real>(leaf.type, [&](auto stored) { values = gather<decltype(stored), AlongM, AlongN>(leaf); });
    return values;
  }

  // The compiler makes one load of those that have the same place.
  template <class T, bool AlongM, bool AlongN>
  TSM_FUNCTION Values gather(const Leaf& leaf) const {
    const Global<T> first = first_of<T>(leaf);
    if constexpr (Places::is_run && AlongM) {
      if (leaf.m_step == 1) return load_run<Real>(first, lesser(corner_.m_left, run_length));
    }
    Pack<T, Places::count> stored{};
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) {
      const int m = AlongM ? Places::offset_m(i) : 0;
      const int n = AlongN ? Places::offset_n(i) : 0;
      if (is_inside(m, n))
        stored[i] = load(first + (leaf.matrix.column_stride * n + Elements{m * leaf.m_step}));
    }
    Values values;
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) values[i] = convert<Real>(widen(stored[i]));
    return values;
  }

  template <class T>
  TSM_FUNCTION void scatter(const Leaf& leaf, const Values& values) const {
    const Global<T> first = first_of<T>(leaf);
    if constexpr (Places::is_run) {
      if (leaf.m_step == 1) return store_run(first, values, lesser(corner_.m_left, run_length));
    }
    TSM_UNROLL
    for (int i = 0; i < Places::count; ++i) {
      const int m = Places::offset_m(i);
      const int n = Places::offset_n(i);
      if (is_inside(m, n))
        store(first + (leaf.matrix.column_stride * n + Elements{m * leaf.m_step}), narrow<T>(values[i]));
    }
  }

  const Product& product_;
  Corner corner_;
  const Pack<Values, 2>& sums_;
  typename Finish::Scaled& scaled_;
};

}  // namespace tsm
