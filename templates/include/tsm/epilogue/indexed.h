// The epilogue of an indexed product: the activation of alpha * sums + beta * C, where D is a tensor.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/epilogue/scattered_pieces.h"

namespace tsm {

// It has the members of GeneralEpilogue.
template <class OutputType>
class IndexedEpilogue {
 public:
  using Output = OutputType;
  using Scalar = ScalarOf<Output>;
  using Item = IndexedProduct;
  static constexpr int sides = 1;  // sums for each element of D
  static TSM_FUNCTION constexpr int pieces_of(int /*width*/) { return run_length; }

  struct Factors {
    Scalar alpha;
    Scalar beta;
  };

  // They may lie in device memory.
  static TSM_FUNCTION Factors factors_of(const Product& product) {
    return {scaled_alpha<Output>(product.epilogue), scaled_factor<Output>(product.epilogue.beta, {})};
  }

  TSM_FUNCTION IndexedEpilogue(const Product& product, const Factors& factors)
      : product_(static_cast<const IndexedProduct&>(product)), alpha_(factors.alpha), beta_(factors.beta) {}
  TSM_FUNCTION explicit IndexedEpilogue(const Product& product)
      : IndexedEpilogue(product, factors_of(product)) {}

  template <class Sum>
  TSM_FUNCTION void finish(i64 batch, i64 m, i64 n, const Run<Sum>& sums) const {
    finish_pieces<1>(sums, pieces_of_run(product_, batch, m, n));
  }

  static TSM_FUNCTION void close() {}

  // With the origin of each, and the bytes of its elements.
  template <class Visit>
  TSM_FUNCTION void visit_inputs_like_d(Visit visit) const {
    if (beta_ != Scalar{}) visit(product_.epilogue.c.batches.data, static_cast<int>(sizeof(Output)));
  }

  // Each has `Width` sums. Only single ones can have an activation.
  template <int Width, class Sum, Axis Along>
  TSM_FUNCTION void finish_pieces(const Pack<Sum, run_length * Width>& sums,
                                  const ScatteredPieces<run_length, Along>& pieces) const {
    using Piece = Pack<Output, Width>;
    const Epilogue& epilogue = product_.epilogue;
    Pack<Scalar, run_length * Width> values{};
    if (alpha_ != Scalar{}) {  // or it must hide even NaN sums
      TSM_UNROLL
      for (int i = 0; i < run_length * Width; ++i) values[i] = times(alpha_, convert<Scalar>(sums[i]));
    }
    if (beta_ != Scalar{}) {
      const Global<Output> c = epilogue.c.batches.data.as<Output>() + Elements{pieces.base};
      Piece old[run_length] = {};
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) {
        if (pieces.has(i)) old[i] = load((c + Elements{pieces.offsets[i]}).template as<Piece>());
      }
      TSM_UNROLL
      for (int i = 0; i < run_length * Width; ++i)
        values[i] += times(beta_, convert<Scalar>(widen(old[i / Width][i % Width])));
    }
    if constexpr (Width == 1 && !is_complex<Scalar>)
      activate(values, epilogue.activation, convert<Scalar>(epilogue.p0), convert<Scalar>(epilogue.p1));
    store_pieces<Width>(product_.indexed_d.origin.as<Output>(), pieces, values);
  }

 private:
  const IndexedProduct& product_;
  Scalar alpha_;
  Scalar beta_;
};

}  // namespace tsm
