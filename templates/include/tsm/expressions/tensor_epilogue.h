// The epilogue of an indexed product that is an expression.
#pragma once

#include "tsm/expressions/tensor_access.h"

namespace tsm {

// It has the members of IndexedEpilogue. A thread has up to `AtOnce` elements of D in hand.
template <class OutputType, class Expression, int Sides, int AtOnce>
class TensorEpilogue {
 public:
  using Output = OutputType;
  using Scalar = ScalarOf<Output>;
  using Item = TensorProduct;
  static constexpr int sides = Sides;
  static TSM_FUNCTION constexpr int pieces_of(int width) {
    return lesser(run_length, AtOnce * Sides / width);
  }

  struct Factors {
    Scalar alpha;
  };

  static TSM_FUNCTION Factors factors_of(const Product& product) {
    return {scaled_alpha<Output>(product.epilogue)};
  }

  TSM_FUNCTION TensorEpilogue(const Product& product, const Factors& factors)
      : product_(static_cast<const TensorProduct&>(product)), alpha_(factors.alpha) {}
  TSM_FUNCTION explicit TensorEpilogue(const Product& product)
      : TensorEpilogue(product, factors_of(product)) {}

  // Here an interpreter may meet a gate too.
  template <class Sum>
  TSM_FUNCTION void finish(i64 batch, i64 m, i64 n, const Run<Sum>& sums) const {
    const bool is_gated = Expression::is_gated(product_);
    evaluate<1>(pieces_of_run(product_, batch, m, n, is_gated ? 2 : 1), [&](int side) {
      const Run<Sum> of_side{{side == 0 ? sums[0] : sums[1], side == 0 ? sums[2] : sums[3]}};
      return scaled<1>(is_gated ? of_side : sums, 0);
    });
  }

  static TSM_FUNCTION void close() {}

  template <class Visit>
  TSM_FUNCTION void visit_inputs_like_d(Visit visit) const {
    TSM_NO_UNROLL
    for (u32 index = 0, left = product_.prefetched; left != 0; ++index, left >>= 1) {
      const TensorLeaf& leaf = product_.leaves[index];
      if (left % 2 == 0) continue;
      int size = 0;
      with_size<Scalar>(leaf.type, [&](auto stored) { size = sizeof(stored); });
      visit(leaf.origin, size);
    }
  }

  template <int Width, class Sum, int Count, Axis Along>
  TSM_FUNCTION void finish_pieces(const Pack<Sum, Count * Width>& sums,
                                  const ScatteredPieces<Count, Along>& pieces) const {
    evaluate<Width / Sides>(pieces, [&](int side) { return scaled<Sides>(sums, Sides == 1 ? 0 : side); });
  }

 private:
  // An alpha of 0 must hide even NaN sums.
  template <int Step, class Sum, int Count>
  TSM_FUNCTION Pack<Scalar, Count / Step> scaled(const Pack<Sum, Count>& sums, int first) const {
    Pack<Scalar, Count / Step> values{};
    if (alpha_ == 0) return values;
    TSM_UNROLL
    for (int i = 0; i < Count / Step; ++i) values[i] = alpha_ * convert<Scalar>(sums[first + i * Step]);
    return values;
  }

  template <int Width, int Count, Axis Along, class Sums>
  TSM_FUNCTION void evaluate(const ScatteredPieces<Count, Along>& pieces, const Sums& sums) const {
    TensorAccess<Output, Count, Along, Width, Sums> io(product_, pieces, sums);
    Expression::evaluate(io);
  }

  const TensorProduct& product_;
  Scalar alpha_;
};

}  // namespace tsm
