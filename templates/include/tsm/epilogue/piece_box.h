// One matrix's piece in shared memory, as TMA moves it: slabs of swizzled lines that run along M.
#pragma once

#include "tsm/epilogue/pieces.h"

namespace tsm {

template <class Pieces, class T>
class PieceBox {
  static constexpr int size = sizeof(T);
  static constexpr int line_bytes = lesser(Pieces::size_m * size, 128);
  static constexpr int slab_bytes = Pieces::size_n * line_bytes;
  static constexpr int in_word = 4 / size;
  static constexpr bool has_matrices = size == 2 && !Pieces::is_gated && Pieces::chunk % 16 == 0;
  using Bits = BitsOf<T>;

 public:
  static constexpr int slabs = Pieces::size_m * size / line_bytes;
  using Values = Pack<f32, Pieces::count>;
  static constexpr int bytes = slabs * slab_bytes;
  static constexpr int room = round_up(bytes, 1024);  // so that the next box is swizzled alike
  static constexpr int words = ceil_div(Pieces::count, in_word);

  static TSM_FUNCTION constexpr u32 offset_of(u32 m, u32 n) {
    return m * size / line_bytes * slab_bytes + swizzled(n * line_bytes + m * size % line_bytes, line_bytes);
  }

  // Calls `visit` with each slab's place, and how far along M it starts.
  template <class Visit>
  static TSM_FUNCTION void for_each_slab(Shared<Untyped> box, Visit visit) {
    TSM_UNROLL
    for (int slab = 0; slab < slabs; ++slab) visit(box + Bytes{slab_bytes} * slab, slab * line_bytes / size);
  }

  // Rounds a thread's elements into `words` words.
  static TSM_FUNCTION void narrow_to(u32* to, const Values& values) {
    if constexpr (is_narrow_float(type_of<T>())) {
      TSM_UNROLL
      for (int i = 0; i < Pieces::count; i += 2) put(to, i, narrow_pair<T>(values[i], values[i + 1]));
    } else {
      TSM_UNROLL
      for (int i = 0; i < Pieces::count; ++i) put(to, i, same_bits<Bits>(narrow<T>(values[i])));
    }
  }

  static TSM_FUNCTION void write(Shared<Untyped> box, const u32* from) {
    if constexpr (has_matrices) {
      TSM_UNROLL
      for (int word = 0; word < words; word += 4) {
        store_matrices<!Pieces::is_swapped>(matrix_line(box, word / 4), from[word], from[word + 1],
                                            from[word + 2], from[word + 3]);
      }
    } else {
      TSM_UNROLL
      for (int i = 0; i < Pieces::count; ++i)
        store(place(box, i).template as<Bits>(),
              static_cast<Bits>(from[i / in_word] >> i % in_word * 8 * size));
    }
  }

  static TSM_FUNCTION Values read(Shared<Untyped> box) {
    Values values;
    if constexpr (has_matrices) {
      TSM_UNROLL
      for (int first = 0; first < Pieces::count; first += 8) {
        const auto eight =
            same_bits<Pack<T, 8>>(load_matrices<4, !Pieces::is_swapped>(matrix_line(box, first / 8)));
        TSM_UNROLL
        for (int i = 0; i < 8; ++i) values[first + i] = widen(eight[i]);
      }
    } else {
      TSM_UNROLL
      for (int i = 0; i < Pieces::count; ++i)
        values[i] = convert<f32>(widen(load(place(box, i).template as<T>())));
    }
    return values;
  }

 private:
  static TSM_FUNCTION void put(u32* to, int i, u32 bits) {
    to[i / in_word] = i % in_word == 0 ? bits : to[i / in_word] | bits << i % in_word * 8 * size;
  }

  // The two parts of an element's position share no bit, and above the swizzle nor do their offsets.
  static TSM_FUNCTION Shared<Untyped> place(Shared<Untyped> box, int i) {
    const u32 fixed = offset_of(Pieces::offset_m(i), Pieces::offset_n(i));
    return box + Bytes{(offset_of(Pieces::first_m(), Pieces::first_n()) ^ fixed % 128) + fixed / 128 * 128};
  }

  // Each lane gives stmatrix or ldmatrix one line of one of its four matrices of 8 x 8.
  static TSM_FUNCTION Shared<Untyped> matrix_line(Shared<Untyped> box, int step) {
    using Accumulators = typename Pieces::Accumulators;
    const int thread = Accumulators::thread();
    const int matrix = thread / 8 % 4;
    const int row = Accumulators::warp_row() + matrix % 2 * 8;
    const int column = matrix / 2 * 8;
    const int first_line = Pieces::is_swapped ? (row + thread % 8) * line_bytes + column * 2
                                              : (column + thread % 8) * line_bytes + row * 2;
    return box + Bytes{swizzled(first_line + 16 * step * (Pieces::is_swapped ? 2 : line_bytes), line_bytes)};
  }
};

}  // namespace tsm
