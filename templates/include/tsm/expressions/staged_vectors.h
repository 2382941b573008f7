// An expression's scalars and vectors, for one warpgroup's tile. They are loaded before its products, and
// reach shared memory after them, so nothing waits for global memory.
#pragma once

#include "tsm/epilogue/pieces.h"
#include "tsm/expressions/leaves.h"

namespace tsm {

template <class Pieces, class Vectors>
class StagedVectors;

template <class Pieces, class... Vectors>
class StagedVectors<Pieces, LeafList<Vectors...>> {
  using Accumulators = typename Pieces::Accumulators;

  template <class Vector>
  static constexpr int length =
      Vector::along_m   ? (Pieces::is_swapped ? Accumulators::columns : Accumulators::rows) / Pieces::sides
      : Vector::along_n ? (Pieces::is_swapped ? Accumulators::rows : Accumulators::columns)
                        : 2;

  // Of the vectors before the leaf `index`, in shared memory and in a thread's registers.
  static TSM_FUNCTION constexpr int values_before([[maybe_unused]] int index) {
    return (0 + ... + (Vectors::index < index ? length<Vectors> : 0));
  }
  static TSM_FUNCTION constexpr int loads_before([[maybe_unused]] int index) {
    return (0 + ... + (Vectors::index < index ? ceil_div(length<Vectors>, warpgroup_size) : 0));
  }

 public:
  static constexpr int bytes = 4 * values_before(most_leaves);

  // As memory has them: a conversion would wait for its load.
  struct Loaded {
    u32 bits[loads_before(most_leaves) + 1];
  };

  TSM_FUNCTION explicit StagedVectors(Shared<Untyped> staging) : staged_(staging.as<f32>()) {}

  // For the tile whose corner in D is (m, n).
  static TSM_FUNCTION Loaded load_tile(const Product& product, int batch, int m, int n) {
    Loaded loaded{};
    for_each_load([&](auto vector, int own, int position) {
      const Leaf& leaf = leaf_of(product, vector.index);
      const i64 row =
          vector.along_m ? lesser<i64>(m + position, static_cast<const FusedProduct&>(product).rows - 1) : 0;
      const i64 column = vector.along_n ? lesser<i64>(n + position, product.shape.n - 1) : 0;
      const Elements offset = leaf.matrix.batches.stride * batch + Elements{row * leaf.m_step + column};
      const Global<Untyped> data = leaf.matrix.batches.data;
      loaded.bits[own] = !data                           ? same_bits<u32>(static_cast<f32>(leaf.value))
                         : leaf.type == ElementType::f32 ? load(data.as<u32>() + offset)
                                                         : load(data.as<u16>() + offset);
    });
    return loaded;
  }

  // A barrier must follow.
  TSM_FUNCTION void stage(const Product& product, const Loaded& loaded) const {
    for_each_load([&](auto vector, int own, int position) {
      const ElementType type = leaf_of(product, vector.index).type;
      const u32 bits = loaded.bits[own];
      const f32 value = type == ElementType::f16
                            ? widen(f16{static_cast<u16>(bits)})
                            : same_bits<f32>(type == ElementType::bf16 ? bits << 16 : bits);
      if (position < length<decltype(vector)>) store(staged_[values_before(vector.index) + position], value);
    });
  }

  template <class Vector>
  TSM_FUNCTION Pack<f32, Pieces::count> read(Vector /*vector*/, int piece) const {
    const auto position = [](int m, int n) { return Vector::along_m ? m : Vector::along_n ? n : 0; };
    const Shared<f32> first =
        staged_[values_before(Vector::index) + position(Pieces::first_m(), Pieces::first_n())];
    // A thread's columns come in pairs.
    constexpr bool in_pairs = !Pieces::is_gated && (Pieces::is_swapped ? Vector::along_m : Vector::along_n);
    Pack<f32, Pieces::count> values;
    TSM_UNROLL
    for (int i = 0; i < Pieces::count; ++i) {
      const int offset = position(Pieces::start_m(piece) + Pieces::offset_m(i),
                                  Pieces::start_n(piece) + Pieces::offset_n(i));
      if constexpr (in_pairs) {
        values[i] = load(first[offset - i % 2].template as<Pack<f32, 2>>())[i % 2];
      } else {
        values[i] = load(first[offset]);
      }
    }
    return values;
  }

 private:
  // Calls `visit` with a vector, the number of the load, and its position along the tile.
  template <class Visit>
  static TSM_FUNCTION void for_each_load(Visit visit) {
    LeafList<Vectors...>::for_each([&](auto vector) {
      TSM_UNROLL
      for (int first = 0; first < length<decltype(vector)>; first += warpgroup_size)
        visit(vector, loads_before(vector.index) + first / warpgroup_size, first + Accumulators::thread());
    });
  }

  Shared<f32> staged_;
};

}  // namespace tsm
