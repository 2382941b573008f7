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

  TSM_FUNCTION explicit IndexedEpilogue(const Product& product)
      : product_(static_cast<const IndexedProduct&>(product)),
        alpha_(scaled_alpha<Output>(product.epilogue)),
        beta_(scaled_factor<Output>(product.epilogue.beta, {})) {}

  template <class Sum>
  TSM_FUNCTION void finish(i64 batch, i64 m, i64 n, const Run<Sum>& sums) const {
    const IndexedMatrix& d = product_.indexed_d;
    const int column = d.batches.offset_of(static_cast<u32>(batch)) + d.columns.offset_of(static_cast<u32>(n));
    Pack<int, run_length> offsets;
    TSM_UNROLL
    for (int i = 0; i < run_length; ++i) offsets[i] = column + d.rows.offset_of(static_cast<u32>(m + i));
    finish_pieces<1>(sums, offsets, static_cast<int>(lesser<i64>(run_length, product_.shape.m - m)));
  }

  static TSM_FUNCTION void close() {}

  // Pieces of `Width` sums, of which the first `count` lie in D at these offsets.
  template <int Width, class Sum, int Pieces, int Count>
  TSM_FUNCTION void finish_pieces(const Pack<Sum, Count>& sums, const Pack<int, Pieces>& offsets,
                                  int count) const {
    using Piece = Pack<Output, Width>;
    Pack<Scalar, Count> values;
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) values[i] = times(alpha_, convert<Scalar>(sums[i]));
    if (alpha_ == Scalar{} || beta_ != Scalar{} || product_.epilogue.activation != Activation::none) {
      if (alpha_ == Scalar{}) values = {};  // it must hide even NaN sums
      if (beta_ != Scalar{}) add_c<Width>(values, offsets, count);
      if constexpr (!is_complex<Scalar>) activate_all(values);
    }
    const Global<Output> d = product_.indexed_d.origin.as<Output>();
    TSM_UNROLL
    for (int piece = 0; piece < Pieces; ++piece) {
      Piece narrowed;
      if constexpr (sizeof(Output) == 2 && Width > 1) {
        Pack<u32, Width / 2> pairs;
        TSM_UNROLL
        for (int i = 0; i < Width; i += 2)
          pairs[i / 2] = narrow_pair<Output>(values[piece * Width + i], values[piece * Width + i + 1]);
        narrowed = same_bits<Piece>(pairs);
      } else {
        TSM_UNROLL
        for (int i = 0; i < Width; ++i) narrowed[i] = narrow<Output>(values[piece * Width + i]);
      }
      if (piece < count) store((d + Elements{offsets[piece]}).template as<Piece>(), narrowed);
    }
  }

 private:
  template <int Width, int Pieces, int Count>
  TSM_FUNCTION void add_c(Pack<Scalar, Count>& values, const Pack<int, Pieces>& offsets, int count) const {
    const Global<Output> c = product_.epilogue.c.batches.data.as<Output>();
    Pack<Output, Width> old[Pieces] = {};
    TSM_UNROLL
    for (int piece = 0; piece < Pieces; ++piece) {
      if (piece < count) old[piece] = load((c + Elements{offsets[piece]}).template as<Pack<Output, Width>>());
    }
    TSM_UNROLL
    for (int i = 0; i < Count; ++i) values[i] += times(beta_, convert<Scalar>(widen(old[i / Width][i % Width])));
  }

  // The values rotate through one copy of the activations' code.
  template <int Count>
  TSM_FUNCTION void activate_all(Pack<Scalar, Count>& values) const {
    const Epilogue& epilogue = product_.epilogue;
    if (epilogue.activation == Activation::none) return;
    TSM_NO_UNROLL
    for (int done = 0; done < Count; done += run_length) {
      Run<Scalar> run{{values[0], values[1], values[2], values[3]}};
      activate(run, epilogue.activation, convert<Scalar>(epilogue.p0), convert<Scalar>(epilogue.p1));
      TSM_UNROLL
      for (int i = 0; i < Count; ++i)
        values[i] = i + run_length < Count ? values[(i + run_length) % Count] : run[i % run_length];
    }
  }

  const IndexedProduct& product_;
  Scalar alpha_;
  Scalar beta_;
};

}  // namespace tsm
