// An expression's input matrices, for one warpgroup's tile. Under its last k-blocks, TMA brings the first
// pieces to `Slots` slots of shared memory, and the others to L2. Those follow as the slots are read.
#pragma once

#include "tsm/epilogue/piece_box.h"
#include "tsm/expressions/leaves.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Pieces, class Inputs, int Slots>
class StagedMatrices {
  static constexpr int pieces = Inputs::count > 0 ? Pieces::total : 0;
  static constexpr int slot_bytes = Inputs::template room_before<Pieces>();
  static_assert(pieces == 0 || pieces % Slots == 0);

 public:
  static constexpr int staging_bytes = Slots * slot_bytes;
  static constexpr int barrier_bytes = Slots * static_cast<int>(sizeof(Mbarrier));

  TSM_FUNCTION StagedMatrices(Shared<Untyped> slots, Shared<Untyped> barriers)
      : slots_(slots), barriers_(barriers.as<Mbarrier>()) {}

  // The tile whose corner in D is (m, n) is next. The warpgroup must pass a barrier before it waits for a
  // piece.
  TSM_FUNCTION void move_to(int batch, int m, int n) {
    if (pieces == 0) return;
    if (parity_ < 0) {
      if (is_leader()) {
        for (int slot = 0; slot < Slots; ++slot) mbarrier_init(barriers_[slot], 1);
        publish_mbarriers();
      }
      sync_warp();  // racecheck takes the writes as the whole warp's, since their instruction is uniform
    }
    parity_ = greater(parity_, 0);
    batch_ = batch;
    m_ = m;
    n_ = n;
    requested_ = 0;
  }

  // One piece under each k-block, so that the main loop's own loads never queue behind many.
  TSM_FUNCTION void request_some(const Product& product, int k_blocks_left) {
    constexpr int lead = 4;
    TSM_NO_UNROLL
    for (; requested_ < lesser(pieces, pieces + lead - k_blocks_left); ++requested_) {
      if (is_leader()) requested_ < Slots ? fetch(product, requested_) : prefetch(product, requested_);
    }
  }

  TSM_FUNCTION void wait_for(int piece) const {
    if constexpr (pieces > 0) mbarrier_wait(barriers_[piece % Slots], parity_);
  }

  template <class Matrix>
  TSM_FUNCTION Pack<f32, Pieces::count> read(Matrix /*matrix*/, int piece) const {
    return Box<Matrix>::read(box_of(Matrix::index, piece));
  }

  // After the piece is read.
  TSM_FUNCTION void release([[maybe_unused]] const Product& product, [[maybe_unused]] int piece,
                            [[maybe_unused]] int barrier) {
    if constexpr (pieces > 0) {
      if (piece % Slots == Slots - 1) parity_ ^= 1;
      const bool is_refilled = piece + Slots < pieces;
      if (is_refilled || piece == pieces - 1) sync_threads<warpgroup_size>(barrier);
      if (is_refilled && is_leader()) fetch(product, piece + Slots);
    }
  }

 private:
  template <class Matrix>
  using Box = PieceBox<Pieces, typename Matrix::Element>;

  static TSM_FUNCTION bool is_leader() { return Pieces::Accumulators::thread() == 0; }

  TSM_FUNCTION Shared<Untyped> box_of(int leaf, u32 piece) const {
    return slots_ + Bytes{slot_bytes} * (piece % greater(Slots, 1)) +
           Bytes{Inputs::template room_before<Pieces>(leaf)};
  }

  template <class Visit>
  TSM_FUNCTION void for_each_slab(const Product& product, u32 piece, Visit visit) const {
    Inputs::for_each([&](auto matrix) {
      const int batch = leaf_of(product, matrix.index).matrix.batches.stride.value != 0 ? batch_ : 0;
      Box<decltype(matrix)>::for_each_slab(box_of(matrix.index, piece), [&](Shared<Untyped> slab, int m) {
        visit(slab, matrix.map(product), m_ + Pieces::start_m(piece) + m, n_ + Pieces::start_n(piece), batch);
      });
    });
  }

  TSM_FUNCTION void fetch(const Product& product, u32 piece) const {
    const Shared<Mbarrier> barrier = barriers_[static_cast<int>(piece % greater(Slots, 1))];
    mbarrier_expect(barrier, Bytes{Inputs::template bytes<Pieces>()});
    for_each_slab(product, piece, [&](Shared<Untyped> slab, const TensorMap& map, int m, int n, int batch) {
      tensor_load(slab, map, product.plain.hint, m, n, batch, barrier);
    });
  }

  TSM_FUNCTION void prefetch(const Product& product, u32 piece) const {
    for_each_slab(product, piece,
                  [](Shared<Untyped> /*slab*/, const TensorMap& map, int m, int n, int batch) {
                    tensor_prefetch(map, m, n, batch);
                  });
  }

  Shared<Untyped> slots_;
  Shared<Mbarrier> barriers_;
  int parity_ = -1;  // until the barriers are made
  int requested_ = pieces;
  int batch_ = 0;
  int m_ = 0;
  int n_ = 0;
};

}  // namespace tsm
