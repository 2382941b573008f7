// Sends a warpgroup's results to global memory by TMA, a piece of all the `Outputs` at a time. A tile's last
// `Deferred` pieces wait in registers, and leave one by one under the next tile's products.
#pragma once

#include "tsm/epilogue/leaf_list.h"
#include "tsm/epilogue/piece_box.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Pieces, class Outputs, int Deferred>
class TmaStore {
  static constexpr int buffer_bytes = Outputs::template room_before<Pieces>();
  static constexpr int pieces = Pieces::total;

  template <class Leaf>
  using Box = PieceBox<Pieces, typename Leaf::Element>;

 public:
  static constexpr int staging_bytes = 2 * buffer_bytes;

  // A thread's results of one piece, rounded.
  struct Piece {
    template <class Leaf>
    TSM_FUNCTION void set(Leaf /*leaf*/, const Pack<f32, Pieces::count>& values) {
      Box<Leaf>::narrow_to(words + Outputs::template words_before<Pieces>(Leaf::index), values);
    }

    u32 words[Outputs::template words_before<Pieces>()];
  };

  TSM_FUNCTION TmaStore(Shared<Untyped> staging, int barrier) : staging_(staging), barrier_(barrier) {}

  // The pieces that follow are of the tile whose corner in D is (m, n). Nothing may be waiting.
  TSM_FUNCTION void move_to(const Work& work, int m, int n) {
    is_routed_ = work.is_routed;
    batch_ = is_routed_ ? work.columns.end : work.batch;
    m_ = m;
    n_ = is_routed_ ? n - work.columns.end + window_columns : n;
  }

  // The whole tile. `make(number)` gives each piece in turn.
  template <class Make>
  TSM_FUNCTION void start(const Product& product, Make make) {
    TSM_UNROLL
    for (int number = 0; number < pieces; ++number) {
      const Piece piece = make(number);
      if (number < pieces - Deferred) {
        send(piece, number, product);
      } else {
        deferred_[number - (pieces - Deferred)] = piece;
      }
    }
    next_ = pieces - Deferred;
  }

  // Under the products of each k-block of the next tile. Where there is time, pieces leave apart, so that
  // none waits for the last.
  TSM_FUNCTION void send_some(const Product& product, const Work& work, int k_block) {
    if (!has_deferred()) return;
    if (k_block % 4U == 0 || work.k_blocks() < 4 * Deferred) send_next(product);
  }

  TSM_FUNCTION void send_all([[maybe_unused]] const Product& product) {
    if constexpr (Deferred != 0) {
      TSM_NO_UNROLL
      while (has_deferred()) send_next(product);
    }
  }

  // Shows the compiler that the registers were free since send_all().
  TSM_FUNCTION void forget() {
    TSM_UNROLL
    for (Piece& piece : deferred_) piece = {};
  }

  // Shared memory must outlive the stores that read it.
  static TSM_FUNCTION void wait() {
    if (Pieces::Accumulators::thread() == 0) tensor_store_wait<0>();
  }

  // Two buffers alternate. A piece is written and sent while TMA still reads the one before.
  TSM_FUNCTION void send(const Piece& piece, u32 number, const Product& product) {
    if (is_routed_ && n_ + Pieces::start_n(number) >= window_columns) return;
    const Shared<Untyped> buffer = staging_ + Bytes{buffer_bytes} * buffer_;
    const auto box_of = [&](int leaf) { return buffer + Bytes{Outputs::template room_before<Pieces>(leaf)}; };
    buffer_ ^= 1;
    if (Pieces::Accumulators::thread() == 0) tensor_store_wait<Outputs::template slabs<Pieces>()>();
    sync_threads<warpgroup_size>(barrier_);  // the buffer is free
    Outputs::for_each([&](auto leaf) {
      Box<decltype(leaf)>::write(box_of(leaf.index),
                                 piece.words + Outputs::template words_before<Pieces>(leaf.index));
    });
    fence_async_proxy();
    sync_threads<warpgroup_size>(barrier_);  // the piece is written
    if (Pieces::Accumulators::thread() != 0) return;
    Outputs::for_each([&](auto leaf) {
      Box<decltype(leaf)>::for_each_slab(box_of(leaf.index), [&](Shared<Untyped> slab, int m) {
        tensor_store(leaf.map(product), product.plain.hint, m_ + Pieces::start_m(number) + m,
                     n_ + Pieces::start_n(number), batch_, slab);
      });
    });
  }

 private:
  TSM_FUNCTION bool has_deferred() const { return Deferred > 0 && next_ < pieces; }

  TSM_FUNCTION void send_next(const Product& product) {
    send(deferred_[0], next_++, product);
    // Registers can only be indexed by constants.
    TSM_UNROLL
    for (int i = 1; i < Deferred; ++i) deferred_[i - 1] = deferred_[i];
  }

  Shared<Untyped> staging_;
  int barrier_;
  int buffer_ = 0;
  bool is_routed_ = false;
  int batch_ = 0;
  int m_ = 0;
  int n_ = 0;
  int next_ = pieces;
  Piece deferred_[Deferred > 0 ? Deferred : 1] = {};
};

}  // namespace tsm
