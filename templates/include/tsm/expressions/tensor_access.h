// An expression's way to tensors. Each leaf works out its own offsets.
#pragma once

#include "tsm/epilogue/scattered_pieces.h"
#include "tsm/expressions/leaf_bits.h"
#include "tsm/tensor_expression_arguments.h"

namespace tsm {

// For `Count` pieces of `Width` elements. `Sums` is a function from a side to alpha times its sums.
template <class OutputType, int Count, Axis Along, int Width, class Sums>
class TensorAccess {
 public:
  using Output = OutputType;
  using Real = ScalarOf<Output>;
  static constexpr int count = Count * Width;
  using Values = Pack<Real, count>;

  TSM_FUNCTION TensorAccess(const TensorProduct& product, const ScatteredPieces<Count, Along>& pieces,
                            const Sums& sums)
      : product_(product), pieces_(pieces), sums_(sums) {}

  TSM_FUNCTION const Product& product() const { return product_; }
  TSM_FUNCTION Values sums(int side) const { return sums_(side); }

  template <int Index, bool AlongM, bool AlongN>
  TSM_FUNCTION Values read(VectorLeaf<Index, AlongM, AlongN> /*leaf*/) const {
    const TensorLeaf& leaf = product_.leaves[Index];
    if (!AlongM && !AlongN && !leaf.origin) return filled_with<Values>(leaf.value);
    Values values;
    with_type<Real>(leaf.type,
                    [&](auto stored) { values = gather<decltype(stored), AlongM, AlongN>(leaf, Widened{}); });
    return values;
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION Values read(MatrixLeaf<Index, T, Map> /*leaf*/) const {
    return gather<T, true, true>(product_.leaves[Index], Widened{});
  }

  TSM_FUNCTION Values read_any(int index) const {
    const TensorLeaf& leaf = product_.leaves[index];
    if (!leaf.origin) return filled_with<Values>(leaf.value);
    Bits bits;
    with_size<Real>(leaf.type,
                    [&](auto stored) { bits.bits = gather<decltype(stored), true, true>(leaf, AsBits{}); });
    Values values;
    with_matrix_type<Output>(leaf.type,
                             [&](auto stored) { values = bits.template decoded<decltype(stored)>(); });
    return values;
  }

  TSM_FUNCTION void write(LeafD<Output> /*leaf*/, const Values& values) const {
    store_pieces<Width>(product_.indexed_d.origin.as<Output>(), pieces_, values);
  }

  template <int Index, class T, int Map>
  TSM_FUNCTION void write(MatrixLeaf<Index, T, Map> /*leaf*/, const Values& values) const {
    scatter<T>(product_.leaves[Index],
               [&](int piece) { return narrowed_piece<T, Width>(&values[piece * Width]); });
  }

  TSM_FUNCTION void write_any(int index, const Values& values) const {
    const TensorLeaf& leaf = product_.leaves[index];
    Bits bits;
    with_matrix_type<Output>(leaf.type, [&](auto stored) { bits.template encode<decltype(stored)>(values); });
    with_size<Real>(leaf.type, [&](auto stored) {
      using Stored = decltype(stored);
      scatter<Stored>(leaf, [&](int piece) {
        Pack<Stored, Width> own;
        TSM_UNROLL
        for (int i = 0; i < Width; ++i) own[i] = static_cast<Stored>(bits.bits[piece * Width + i]);
        return own;
      });
    });
  }

 private:
  struct Places {
    static constexpr bool is_in_runs = false;
    static constexpr int count = TensorAccess::count;
  };
  using Bits = LeafBits<Real, Places>;

  struct Widened {
    template <class T>
    TSM_FUNCTION Real operator()(T stored) const {
      return convert<Real>(widen(stored));
    }
  };
  struct AsBits {
    TSM_FUNCTION BitsOf<Real> operator()(BitsOf<Real> stored) const { return stored; }
  };

  template <class T>
  using Part = Pack<T, lesser<int>(Width, 16 / sizeof(T))>;  // that one instruction moves

  // Where the pieces start, for a leaf that varies along these axes.
  template <class T, bool AlongM, bool AlongN>
  TSM_FUNCTION auto places_in(const TensorLeaf& leaf) const {
    constexpr bool varies = Along == Axis::m ? AlongM : AlongN;
    Pack<Global<T>, varies ? Count : 1> places;
    if (AlongM && AlongN && leaf.is_like_d) {
      TSM_UNROLL
      for (int piece = 0; piece < (varies ? Count : 1); ++piece)
        places[piece] = leaf.origin.as<T>() + Elements{pieces_.base} + Elements{pieces_.offsets[piece]};
      return places;
    }
    int shared = leaf.batches.offset_of(pieces_.batch);
    if (Along == Axis::m ? AlongN : AlongM)
      shared += (Along == Axis::m ? leaf.columns : leaf.rows).offset_of(pieces_.shared);
    TSM_UNROLL
    for (int piece = 0; piece < (varies ? Count : 1); ++piece) {
      const int own =
          varies ? (Along == Axis::m ? leaf.rows : leaf.columns).offset_of(pieces_.own[piece]) : 0;
      places[piece] = leaf.origin.as<T>() + Elements{shared} + Elements{own};
    }
    return places;
  }

  template <class T, bool AlongM, bool AlongN, class Decode>
  TSM_FUNCTION auto gather(const TensorLeaf& leaf, Decode decode) const {
    const auto places = places_in<T, AlongM, AlongN>(leaf);
    Pack<decltype(decode(T{})), count> values;
    if (Width == 1 || !AlongM || leaf.step == 0) {
      load_parts<1, 1>(places, 0, decode, values);
    } else if (leaf.is_together) {
      constexpr int length = sizeof(Part<T>) / sizeof(T);
      load_parts<length, Width / length>(places, length, decode, values);
    } else {
      load_parts<1, Width>(places, leaf.step, decode, values);
    }
    return values;
  }

  // All loads are under way before the first is decoded. What is not loaded is repeated.
  template <int Length, int Parts, class T, int Distinct, class Decode, class Decoded>
  TSM_FUNCTION void load_parts(const Pack<Global<T>, Distinct>& places, int apart, Decode decode,
                               Decoded& values) const {
    Pack<T, Length> loaded[Distinct * Parts] = {};
    TSM_UNROLL
    for (int i = 0; i < Distinct * Parts; ++i) {
      const Global<T> from = places[i / Parts] + Elements{apart * (i % Parts)};
      if (!pieces_.has(i / Parts)) continue;
      if constexpr (Length == 1) {
        loaded[i][0] = load(from);  // GCC 12 crashes on a pack of one
      } else {
        loaded[i] = load(from.template as<Pack<T, Length>>());
      }
    }
    TSM_UNROLL
    for (int i = 0; i < count; ++i)
      values[i] = decode(loaded[i / Width % Distinct * Parts + i / Length % Parts][i % Length]);
  }

  template <class T, class Encode>
  TSM_FUNCTION void scatter(const TensorLeaf& leaf, Encode encoded) const {
    constexpr int parts = sizeof(Pack<T, Width>) / sizeof(Part<T>);
    const auto places = places_in<T, true, true>(leaf);
    TSM_UNROLL
    for (int piece = 0; piece < Count; ++piece) {
      if (!pieces_.has(piece)) continue;
      const Global<T> to = places[piece];
      const Pack<T, Width> own = encoded(piece);
      if (Width == 1 || leaf.is_together) {
        TSM_UNROLL
        for (int part = 0; part < parts; ++part)
          store((to + Elements{part * Width / parts}).template as<Part<T>>(),
                same_bits<Pack<Part<T>, parts>>(own)[part]);
      } else {
        TSM_UNROLL
        for (int i = 0; i < Width; ++i) store(to + Elements{leaf.step * i}, own[i]);
      }
    }
  }

  const TensorProduct& product_;
  const ScatteredPieces<Count, Along>& pieces_;
  const Sums& sums_;
};

}  // namespace tsm
