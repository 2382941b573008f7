// A block reads a tile in the source's order, and writes it in the target's. A thread's vectors have the same
// places in every tile, so it finds those once. The next tile's loads run under this one's stores.
//
// Shared memory: the tile
#pragma once

#include "tsm/arch/hardware.h"
#include "tsm/permutation.h"

namespace tsm {

class PermuteKernel {
  static constexpr int slots = Permutation::slots;
  static constexpr u32 first_edge_bit = 1 << 16;
  static constexpr u32 unused_bit = first_edge_bit << Permutation::edges;

  using Words = Pack<u32, Permutation::widest_vector / 4>;
  using Positions = Permutation::Positions;

  template <int Size>
  using Vector =
      Choose<(Size < 4), Choose<Size == 1, Pack<u8, 1>, Pack<u16, 1>>, Pack<u32, greater(Size / 4, 1)>>;

  template <int Size>
  struct Width {
    static constexpr int bytes = Size;
    static constexpr int words = greater(Size / 4, 1);
  };

  struct Corner {
    Global<Untyped> from;
    Global<Untyped> to;
    u32 lacking;  // the bits of the slots that the tile does not have
  };

  struct Slot {
    Bytes offset;
    u32 place;  // in shared memory, below its bits

    TSM_FUNCTION bool is_in(const Corner& tile) const { return (place & tile.lacking) == 0; }
    TSM_FUNCTION Shared<Untyped> shared() const { return shared_memory() + Bytes{place % first_edge_bit}; }
  };

 public:
  TSM_FUNCTION explicit PermuteKernel(const Permutation& job) : job_(job) {
    TSM_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      in_[slot] = slot_of(job.from, slot);
      out_[slot] = slot_of(job.to, slot);
    }
  }

  // There are no more blocks than tiles.
  TSM_FUNCTION void run() {
    u32 tile = block_index();
    Corner corner = corner_of(tile);
    wait_for_previous_kernel();
    let_next_kernel_start();
    fetch(tile, corner);
    TSM_NO_UNROLL
    while (tile < job_.tiles) {
      stash(corner);
      sync_block();
      const Corner current = corner;
      tile += block_count();
      if (tile < job_.tiles) {
        corner = corner_of(tile);
        fetch(tile, corner);
      }
      emit(current);
      sync_block();
    }
  }

 private:
  template <class Visit>
  static TSM_FUNCTION void with_width(int bytes, const Visit& visit) {
    if (bytes == 16) return visit(Width<16>{});
    if (bytes == 8) return visit(Width<8>{});
    if (bytes == 4) return visit(Width<4>{});
    if (bytes == 2) return visit(Width<2>{});
    visit(Width<1>{});
  }

  // Takes the lowest digit off a number.
  static TSM_FUNCTION u32 take_digit(u32& number, const Divisor& radix) {
    const u32 rest = number / radix;
    const u32 digit = number - rest * radix.value();
    number = rest;
    return digit;
  }

  static TSM_FUNCTION u32 vector_of(int slot) { return slot * Permutation::threads + thread_index(); }

  TSM_FUNCTION Slot slot_of(const Permutation::Side& side, int slot) const {
    u32 number = vector_of(slot);
    Slot own{{0}, number < side.vectors ? 0 : unused_bit};
    Pack<u32, Permutation::edges> along{};
    TSM_NO_UNROLL
    for (int i = 0; i < side.digit_count; ++i) {
      const Permutation::TileDigit& digit = side.digits[i];
      const u32 value = take_digit(number, digit.extent);
      own.offset.value += digit.step * value;
      own.place += digit.shared_step * value;
      TSM_UNROLL
      for (int edge = 0; edge < Permutation::edges; ++edge) along[edge] += digit.edge_steps[edge] * value;
    }
    TSM_UNROLL
    for (int edge = 0; edge < Permutation::edges; ++edge)
      own.place |= along[edge] >= job_.last_blocks[edge] ? first_edge_bit << edge : 0;
    return own;
  }

  TSM_FUNCTION Corner corner_of(u32 tile) const {
    Corner corner{job_.from.origin, job_.to.origin, unused_bit};
    TSM_NO_UNROLL
    for (int i = 0; i < job_.digit_count; ++i) {
      const Permutation::Digit& digit = job_.digits[i];
      const u32 block = take_digit(tile, digit.blocks);
      corner.from = corner.from + Bytes{digit.from_step} * block;
      corner.to = corner.to + Bytes{digit.to_step} * block;
      if (block + 1 == digit.blocks.value()) corner.lacking |= digit.edge_bit * first_edge_bit;
    }
    return corner;
  }

  static TSM_FUNCTION void advance(Positions& at, const Positions& steps, u32 count) {
    TSM_UNROLL
    for (int window = 0; window < Permutation::most_windows; ++window) at[window] += steps[window] * count;
  }

  // A bit for each slot that lies outside a window.
  TSM_FUNCTION u32 padding_in(u32 tile) const {
    const Permutation::Windows& windows = job_.windows;
    Positions corner = windows.origin;
    TSM_NO_UNROLL
    for (int i = 0; i < job_.digit_count; ++i)
      advance(corner, windows.steps[i], take_digit(tile, job_.digits[i].blocks));
    u32 padding = 0;
    TSM_NO_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      Positions at = corner;
      u32 number = vector_of(slot);
      TSM_NO_UNROLL
      for (int i = 0; i < job_.from.digit_count; ++i)
        advance(at, windows.tile_steps[i], take_digit(number, job_.from.digits[i].extent));
      TSM_UNROLL
      for (int window = 0; window < Permutation::most_windows; ++window)
        padding |= at[window] < 0 || at[window] >= windows.lengths[window] ? 1 << slot : 0;
    }
    return padding;
  }

  TSM_FUNCTION void fetch(u32 tile, const Corner& corner) {
    const u32 padding = job_.windows.count != 0 ? padding_in(tile) : 0;
    with_width(job_.from.vector_bytes, [&](auto width) {
      using Own = decltype(width);
      TSM_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        Vector<Own::bytes> vector{};
        if (in_[slot].is_in(corner) && (padding >> slot & 1) == 0)
          vector = load((corner.from + in_[slot].offset).template as<Vector<Own::bytes>>());
        TSM_UNROLL
        for (int word = 0; word < Own::words; ++word) held_[slot][word] = vector[word];
      }
    });
  }

  template <class Own>
  static TSM_FUNCTION Vector<Own::bytes> narrowed(const Words& words) {
    Vector<Own::bytes> vector;
    TSM_UNROLL
    for (int word = 0; word < Own::words; ++word) vector[word] = words[word];
    return vector;
  }

  TSM_FUNCTION void stash(const Corner& corner) const {
    with_width(job_.from.vector_bytes, [&](auto width) {
      using Own = decltype(width);
      TSM_UNROLL
      for (int slot = 0; slot < slots; ++slot) {
        if (in_[slot].is_in(corner))
          store(in_[slot].shared().template as<Vector<Own::bytes>>(), narrowed<Own>(held_[slot]));
      }
    });
  }

  template <class Own, class Piece>
  TSM_FUNCTION void emit_as(const Corner& corner) const {
    TSM_UNROLL
    for (int slot = 0; slot < slots; ++slot) {
      if (!out_[slot].is_in(corner)) continue;
      Words words{};
      TSM_UNROLL
      for (int at = 0; at < Own::bytes; at += Piece::bytes) {
        const Shared<Untyped> place = out_[slot].shared() + Bytes{job_.piece_step} * (at / Piece::bytes);
        const Vector<Piece::bytes> piece = load(place.template as<Vector<Piece::bytes>>());
        TSM_UNROLL
        for (int word = 0; word < Piece::words; ++word)
          words[at / 4 + word] |= u32{piece[word]} << at % 4 * 8;
      }
      store((corner.to + out_[slot].offset).template as<Vector<Own::bytes>>(), narrowed<Own>(words));
    }
  }

  TSM_FUNCTION void emit(const Corner& corner) const {
    with_width(job_.to.vector_bytes, [&](auto width) {
      with_width(job_.piece_bytes, [&](auto piece) {
        using Own = decltype(width);
        using Piece = decltype(piece);
        if constexpr (Piece::bytes <= Own::bytes) emit_as<Own, Piece>(corner);
      });
    });
  }

  const Permutation& job_;
  Slot in_[slots];
  Slot out_[slots];
  Words held_[slots] = {};
};

}  // namespace tsm
