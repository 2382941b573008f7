// An expression's way to global memory, element by element.
#pragma once

#include "tsm/expressions/leaf_bits.h"
#include "tsm/expressions/scaled_output.h"

namespace tsm {

// `Sums` is a function from a side to alpha times its sums.
template <class Finish, class Places, class Sums>
class DirectAccess {
 public:
  using Output = typename Finish::Output;
  using Real = ScalarOf<Output>;
  using Values = Pack<Real, Places::count>;

  TSM_FUNCTION DirectAccess(const Product& product, const Corner& corner, const Sums& sums,
                            typename Finish::Scaled& scaled)
      : product_(product), corner_(corner), sums_(sums), scaled_(scaled) {}

  TSM_FUNCTION const Product& product() const { return product_; }
  TSM_FUNCTION Values sums(int side) const { return sums_(side); }

  template <int Index, bool AlongM, bool AlongN>
  TSM_FUNCTION Values read(VectorLeaf<Index, AlongM, AlongN> /*leaf*/) const {
    const Leaf& leaf = leaf_of(product_, Index);
    if (!AlongM && !AlongN && !leaf.is_in_memory()) return filled_with<Values>(leaf.value);
    return read_vector<AlongM, AlongN>(leaf);
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION Values read(MatrixLeaf<Index, T, Map> /*leaf*/) const {
    Bits bits;
    bits.template gather<BitsOf<T>, true, true>(leaf_of(product_, Index), corner_);
    return bits.template decoded<T>();
  }

  TSM_FUNCTION Values read_any(int index) const {
    const Leaf& leaf = leaf_of(product_, index);
    if (!leaf.is_in_memory()) return filled_with<Values>(leaf.value);
    if (leaf.m_step == 0) return read_vector<false, true>(leaf);
    if (leaf.matrix.column_stride.value == 0) return read_vector<true, false>(leaf);
    return read_each(leaf);
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION void write(MatrixLeaf<Index, T, Map> /*leaf*/, const Values& values) const {
    write_as<T>(Index, values);
  }

  TSM_FUNCTION void write(LeafD<Output> /*leaf*/, const Values& values) const {
    write_as<Output>(0, scaled(values));
  }

  TSM_FUNCTION void write_any(int index, const Values& values) const {
    const Leaf& leaf = leaf_of(product_, index);
    Bits bits;
    with_matrix_type<Output>(leaf.type, [&](auto stored) { bits.template encode<decltype(stored)>(values); });
    with_size<Real>(leaf.type,
                    [&](auto stored) { bits.template scatter<decltype(stored)>(leaf, corner_.anew()); });
  }

 protected:
  TSM_FUNCTION const Corner& corner() const { return corner_; }

  // As a matrix. That serves a vector too, if the places may be gated.
  TSM_FUNCTION Values read_each(const Leaf& leaf) const {
    Bits bits;
    with_size<Real>(leaf.type, [&](auto stored) {
      bits.template gather<decltype(stored), true, true>(leaf, corner_.anew());
    });
    Values values;
    with_matrix_type<Output>(leaf.type,
                             [&](auto stored) { values = bits.template decoded<decltype(stored)>(); });
    return values;
  }

  TSM_FUNCTION Values scaled(Values values) const {
    const Corner corner = corner_.anew();
    scaled_.apply(values, [&](int i) { return corner.has(Places::offset_m(i), Places::offset_n(i)); });
    return values;
  }

  template <class T>
  TSM_FUNCTION void write_as(int index, const Values& values) const {
    Bits bits;
    bits.template encode<T>(values);
    bits.template scatter<BitsOf<T>>(leaf_of(product_, index), corner_.anew());
  }

 private:
  using Bits = LeafBits<Real, Places>;

  template <bool AlongM, bool AlongN>
  TSM_FUNCTION Values read_vector(const Leaf& leaf) const {
    Values values;
    with_type<Real>(leaf.type, [&](auto stored) {
      Bits bits;
      bits.template gather<BitsOf<decltype(stored)>, AlongM, AlongN>(leaf, corner_.anew());
      values = bits.template decoded<decltype(stored)>();
    });
    return values;
  }

  const Product& product_;
  Corner corner_;
  const Sums& sums_;
  typename Finish::Scaled& scaled_;
};

}  // namespace tsm
