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
    Values values;
    const Bits bits = gathered<AlongM, AlongN>(leaf);
    with_type<Real>(leaf.type, [&](auto stored) { values = bits.template decoded<decltype(stored)>(); });
    return values;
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
    const bool along_n = leaf.matrix.column_stride.value != 0;
    const Bits bits = leaf.m_step == 0 ? gathered<false, true>(leaf)
                      : along_n        ? gathered<true, true>(leaf)
                                       : gathered<true, false>(leaf);
    Values values;
    with_matrix_type<Output>(leaf.type,
                             [&](auto stored) { values = bits.template decoded<decltype(stored)>(); });
    return values;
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
    with_size<true>(leaf.type, [&](auto stored) { bits.template scatter<decltype(stored)>(leaf, corner_); });
  }

 protected:
  TSM_FUNCTION Values scaled(Values values) const {
    scaled_.apply(values, [&](int i) { return corner_.has(Places::offset_m(i), Places::offset_n(i)); });
    return values;
  }

  template <class T>
  TSM_FUNCTION void write_as(int index, const Values& values) const {
    Bits bits;
    bits.template encode<T>(values);
    bits.template scatter<BitsOf<T>>(leaf_of(product_, index), corner_);
  }

 private:
  using Bits = LeafBits<Real, Places>;

  // Calls `visit` with an integer as large as the type. Only a matrix has single bytes.
  template <bool IsMatrix, class Visit>
  static TSM_FUNCTION void with_size(ElementType type, Visit visit) {
    if (type == ElementType::f32 || type == ElementType::i32) return visit(u32{});
    if constexpr (is_same<Real, f32> && IsMatrix) {
      if (type != ElementType::f16 && type != ElementType::bf16) return visit(u8{});
    }
    visit(Choose<is_same<Real, f32>, u16, u64>{});
  }

  template <bool AlongM, bool AlongN>
  TSM_FUNCTION Bits gathered(const Leaf& leaf) const {
    Bits bits;
    with_size<(AlongM && AlongN)>(leaf.type, [&](auto stored) {
      bits.template gather<decltype(stored), AlongM, AlongN>(leaf, corner_);
    });
    return bits;
  }

  const Product& product_;
  Corner corner_;
  const Sums& sums_;
  typename Finish::Scaled& scaled_;
};

}  // namespace tsm
