// The epilogue of an indexed product: the activation of alpha * sums + beta * C, where D is a tensor.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/indexed_arguments.h"

namespace tsm {

// It has the members of GeneralEpilogue.
template <class OutputType>
class IndexedEpilogue {
 public:
  using Output = OutputType;
  using Scalar = ScalarOf<Output>;
  using Item = IndexedProduct;
  static constexpr int nowhere = -0x7FFFFFFF - 1;  // the offset of what lies outside D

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
    const IndexedMatrix& d = product_.indexed_d;
    const int column =
        d.batches.offset_of(static_cast<u32>(batch)) + d.columns.offset_of(static_cast<u32>(n));
    Run<int> offsets;
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i)
      offsets[i] = m + i < product_.shape.m ? d.rows.offset_of(static_cast<u32>(m + i)) : nowhere;
    finish_pieces<1>(sums, column, offsets);
  }

  static TSM_FUNCTION void close() {}

  // Pieces of `Width` sums, which lie so far from `base`. Only single sums can have an activation.
  template <int Width, class Sum>
  TSM_FUNCTION void finish_pieces(const Pack<Sum, run_length * Width>& sums, int base,
                                  const Run<int>& offsets) const {
    using Piece = Pack<Output, Width>;
    const Epilogue& epilogue = product_.epilogue;
    Pack<Scalar, run_length * Width> values{};
    if (alpha_ != Scalar{}) {  // or it must hide even NaN sums
      TSM_UNROLL
      for (int i = 0; i < run_length * Width; ++i) values[i] = times(alpha_, convert<Scalar>(sums[i]));
    }
    if (beta_ != Scalar{}) {
      const Global<Output> c = epilogue.c.batches.data.as<Output>() + Elements{base};
      Piece old[run_length] = {};
      TSM_UNROLL
      for (int i = 0; i < run_length; ++i) {
        if (offsets[i] != nowhere) old[i] = load((c + Elements{offsets[i]}).template as<Piece>());
      }
      TSM_UNROLL
      for (int i = 0; i < run_length * Width; ++i)
        values[i] += times(beta_, convert<Scalar>(widen(old[i / Width][i % Width])));
    }
    if constexpr (Width == 1 && !is_complex<Scalar>)
      activate(values, epilogue.activation, convert<Scalar>(epilogue.p0), convert<Scalar>(epilogue.p1));
    const Global<Output> d = opaque(product_.indexed_d.origin.as<Output>() + Elements{base});
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) {
      const Piece piece = narrowed<Width>(&values[i * Width]);
      if (offsets[i] != nowhere) store((d + Elements{offsets[i]}).template as<Piece>(), piece);
    }
  }

 private:
  template <int Width>
  static TSM_FUNCTION Pack<Output, Width> narrowed(const Scalar* values) {
    constexpr bool has_pairs = sizeof(Output) == 2 && Width > 1;
    Pack<Choose<has_pairs, u32, Output>, has_pairs ? Width / 2 : Width> piece;
    TSM_UNROLL
    for (int i = 0; i < Width; i += has_pairs ? 2 : 1) {
      if constexpr (has_pairs) {
        piece[i / 2] = narrow_pair<Output>(values[i], values[i + 1]);
      } else {
        piece[i] = narrow<Output>(values[i]);
      }
    }
    return same_bits<Pack<Output, Width>>(piece);
  }

  const IndexedProduct& product_;
  Scalar alpha_;
  Scalar beta_;
};

}  // namespace tsm
