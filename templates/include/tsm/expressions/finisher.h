// A warpgroup's expression on staged sums. A thread takes `Lines` runs at a time, so that its loads and
// stores are wide whatever the accumulators' layout, and both sides of a gate are at hand.
#pragma once

#include "tsm/expressions/wide_access.h"

namespace tsm {

template <class Finish, class Staged, int Lines>
class Finisher {
  using Piece = typename Staged::Piece;
  using Real = typename Finish::Scalar;
  using Sum = typename Staged::Sum;
  static constexpr int count = Lines * run_length;
  static constexpr u32 line_runs = Piece::size_m / run_length;
  static constexpr u32 patches = line_runs * Piece::size_n / Lines;  // of one thread each

 public:
  TSM_FUNCTION explicit Finisher(const Product& product)
      : product_(product),
        alpha_(scaled_alpha<typename Finish::Output>(product.epilogue)),
        scaled_(product.epilogue) {}

  // Where a piece lies in D, of the tile whose corner in the product is (m, n).
  TSM_FUNCTION Corner corner_of(const Work& work, int m, int n, int piece) const {
    return corner_at(product_, work, (m + Piece::start_m(piece)) >> shift(), n + Piece::start_n(piece));
  }

  // The lanes of a warp stay together, so that the interpreter's branches are uniform.
  TSM_FUNCTION void finish(const Staged& staged, const Corner& start) {
    TSM_NO_UNROLL
    for (u32 first = 0; first < patches >> shift(); first += warpgroup_size) {
      const u32 own = (first + Staged::Accumulators::thread()) << shift();
      const int m = own % line_runs * run_length;
      const int n = own % patches / line_runs * Lines;
      Corner corner = start.moved(m >> shift(), n);
      if (own >= patches || !corner.has(0, 0)) corner.m_left = corner.n_left = 0;
      if (warp_votes(corner.n_left > 0) == 0) continue;
      const auto sums = [&](int side) { return sums_at(staged, opaque(m), opaque(n), side); };
      WideAccess<Finish, Lines, decltype(sums)> io(
          {product_, corner, sums, scaled_},
          warp_votes(corner.n_left > 0 && corner.m_left < run_length) == 0);
      Finish::Expression::evaluate(io);
    }
  }

  TSM_FUNCTION void close() const { scaled_.close(); }

 private:
  TSM_FUNCTION int shift() const { return Finish::Expression::is_gated(product_) ? 1 : 0; }  // of the rows

  TSM_FUNCTION Pack<Real, count> sums_at(const Staged& staged, int m, int n, int side) const {
    Pack<Real, count> values;
    const auto take = [&](auto run_at) {
      TSM_UNROLL
      for (int line = 0; line < Lines; ++line) {
        const Run<Sum> run = run_at(line);
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i) values[line * run_length + i] = convert<Real>(run[i]);
      }
    };
    if (shift() == 0) {
      take([&](int line) { return staged.template run_at<Lines>(m, n, line); });
    } else {
      side = opaque(side);  // or single sums would be loaded, from few banks
      take([&](int line) {
        const Run<Sum> first = staged.template run_at<Lines>(m, n, line);
        const Run<Sum> second = staged.template run_at<Lines>(m + run_length, n, line);
        const auto of_side = [&](const Run<Sum>& run, int i) { return side == 0 ? run[i] : run[i + 1]; };
        return Run<Sum>{{of_side(first, 0), of_side(first, 2), of_side(second, 0), of_side(second, 2)}};
      });
    }
    if (alpha_ != 1) {
      keep_branch();  // so that nothing else waits for these loads
      TSM_UNROLL
      for (Real& value : values.items) value = alpha_ != 0 ? alpha_ * value : 0;  // 0 hides even NaN
    }
    return values;
  }

  const Product& product_;
  Real alpha_;
  typename Finish::Scaled scaled_;
};

}  // namespace tsm
