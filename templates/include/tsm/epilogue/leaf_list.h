// What an epilogue reads or writes, as types.
#pragma once

#include "tsm/arguments.h"

namespace tsm {

template <class Pieces, class T>
class PieceBox;

// Each has an `index`. A matrix also has an `Element` and a `map(product)`.
template <class... Leaves>
struct LeafList {
  static constexpr int count = sizeof...(Leaves);

  template <class Visit>
  static TSM_FUNCTION void for_each([[maybe_unused]] Visit visit) {
    (visit(Leaves{}), ...);
  }

  // Matrices' pieces follow each other. These say where that of the leaf `index` starts, or where all end.
  template <class Pieces>
  static TSM_FUNCTION constexpr int room_before([[maybe_unused]] int index = 1 << 30) {
    return (0 + ... + (Leaves::index < index ? PieceBox<Pieces, typename Leaves::Element>::room : 0));
  }
  template <class Pieces>
  static TSM_FUNCTION constexpr int words_before([[maybe_unused]] int index = 1 << 30) {
    return (0 + ... + (Leaves::index < index ? PieceBox<Pieces, typename Leaves::Element>::words : 0));
  }
  template <class Pieces>
  static TSM_FUNCTION constexpr int bytes() {
    return (0 + ... + PieceBox<Pieces, typename Leaves::Element>::bytes);
  }
  template <class Pieces>
  static TSM_FUNCTION constexpr int slabs() {
    return (0 + ... + PieceBox<Pieces, typename Leaves::Element>::slabs);
  }
};

template <class T>
struct LeafD {
  using Element = T;
  static constexpr int index = 0;

  static TSM_FUNCTION const TensorMap& map(const Product& product) { return product.plain.map; }
};

}  // namespace tsm
