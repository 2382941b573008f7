// What a compiled expression reads and writes, as types. `Index` is a leaf's place in the arguments.
//
// An expression is a type with lists of these, and with evaluate(io). `io` holds a few elements of D:
//
//   io.sums(side)             alpha times the product; under a gate it has two sides
//   io.read(leaf)             an input
//   io.write(leaf, values)    an output
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/epilogue/leaf_list.h"
#include "tsm/expressions/operations.h"

namespace tsm {

// A scalar or a vector, whose type is an argument.
template <int Index, bool AlongM, bool AlongN>
struct VectorLeaf {
  static constexpr int index = Index;
  static constexpr bool along_m = AlongM;
  static constexpr bool along_n = AlongN;
};

// The store for Hopper has a map of its own for each but D.
template <int Index, class T, int Map>
struct MatrixLeaf {
  using Element = T;
  static constexpr int index = Index;

  static TSM_FUNCTION const TensorMap& map(const Product& product) {
    return static_cast<const FusedProduct&>(product).maps[Map];
  }
};

TSM_FUNCTION const Leaf& leaf_of(const Product& product, int index) {
  return static_cast<const FusedProduct&>(product).leaves[index];
}

// Calls `visit` with a value of the type of a matrix. The runtime admits only these.
template <class Output, class Visit>
TSM_FUNCTION void with_matrix_type(ElementType type, Visit visit) {
  if constexpr (is_same<ScalarOf<Output>, f32>) {
    using E4m3 = Choose<is_fnuz(type_of<Output>()), e4m3fnuz, e4m3>;
    using E5m2 = Choose<is_fnuz(type_of<Output>()), e5m2fnuz, e5m2>;
    if (type == type_of<E4m3>()) return visit(E4m3{});
    if (type == type_of<E5m2>()) return visit(E5m2{});
    if (type == ElementType::i8) return visit(i8{});
    if (type == ElementType::i32) return visit(i32{});
  }
  with_type<ScalarOf<Output>>(type, visit);
}

// Calls `visit` with an integer as large as the type.
template <class Real, class Visit>
TSM_FUNCTION void with_size(ElementType type, Visit visit) {
  if (type == ElementType::f32 || type == ElementType::i32) return visit(u32{});
  if constexpr (is_same<Real, f32>) {
    if (type != ElementType::f16 && type != ElementType::bf16) return visit(u8{});
  }
  visit(Choose<is_same<Real, f32>, u16, u64>{});
}

}  // namespace tsm
