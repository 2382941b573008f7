// An expression, a run at a time. It has the members of GeneralEpilogue, and stands wherever that can.
#pragma once

#include "tsm/expressions/direct_access.h"
#include "tsm/expressions/run_places.h"

namespace tsm {

template <class OutputType, class ExpressionType>
class ExpressionEpilogue {
 public:
  using Output = OutputType;
  using Scalar = ScalarOf<Output>;
  using Expression = ExpressionType;
  using Item = typename Expression::Item;
  using Scaled = ScaledOutput<Expression::scales_d>;

  TSM_FUNCTION explicit ExpressionEpilogue(const Product& product)
      : product_(product), alpha_(scaled_alpha<Output>(product.epilogue)), scaled_(product.epilogue) {}

  // The run that starts at (m, n) of the product. Under a gate it holds both sides of two elements of D.
  template <class Sum>
  TSM_FUNCTION void finish(i64 batch, i64 m, i64 n, const Run<Sum>& sums) {
    Pack<Run<Scalar>, 2> sides{};
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) sides[0][i] = alpha_ != 0 ? alpha_ * convert<Scalar>(sums[i]) : 0;
    const bool is_gated = Expression::is_gated(product_);
    Corner corner = corner_at(product_, batch, is_gated ? m / 2 : m, n, n + 1);
    if (is_gated) {
      sides = {{{{sides[0][0], sides[0][2]}}, {{sides[0][1], sides[0][3]}}}};
      corner.m_left = lesser(corner.m_left, run_length / 2);
    }
    const auto side = [&](int which) { return which == 0 ? sides[0] : sides[1]; };
    DirectAccess<ExpressionEpilogue, RunPlaces<1>, decltype(side)> io(product_, corner, side, scaled_);
    Expression::evaluate(io);
  }

  TSM_FUNCTION void close() const { scaled_.close(); }

 private:
  const Product& product_;
  Scalar alpha_;
  Scaled scaled_;
};

}  // namespace tsm
