// The store of a warp-specialised kernel whose expression is interpreted, or one that TMA cannot serve.
// Inputs come straight from global memory. The members are those of WarpgroupStore.
#pragma once

#include "tsm/epilogue/direct_store.h"
#include "tsm/epilogue/tma_store.h"
#include "tsm/expressions/rolled_pieces.h"

namespace tsm {

// With `SendsD`, an aligned D leaves by TMA.
template <class Finish, class Pieces, bool SendsD>
class RolledStore {
  using Output = typename Finish::Output;
  using Accumulators = typename Pieces::Accumulators;
  using Tma = TmaStore<Pieces, LeafList<LeafD<Choose<SendsD, Output, f32>>>, 0>;

 public:
  static constexpr int staging_bytes = SendsD ? Tma::staging_bytes : 0;

  TSM_FUNCTION RolledStore(Shared<Untyped> staging, int team) : tma_(staging, 1 + team) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& product) {
    if (SendsD && product.plain.m_limit != 0) prefetch_map(product.plain.map);
  }

  // Brings the tile's part of each input matrix to L2.
  static TSM_FUNCTION int look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    u32 inputs = stores && !work.is_partial() ? static_cast<const FusedProduct&>(product).input_matrices : 0;
    TSM_NO_UNROLL
    for (int index = 0; inputs != 0; ++index, inputs >>= 1) {
      if (inputs % 2 != 0) prefetch(leaf_of(product, index), corner_at(product, work, m / Pieces::sides, n));
    }
    return 0;
  }
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION void join_barriers() {}
  static TSM_FUNCTION void finish(const Product& /*product*/) { Tma::wait(); }

  TSM_FUNCTION void store_tile(const Accumulators& acc, int /*ahead*/, const Product& product,
                               const Work& work, int m, int n) {
    if (work.is_partial()) return store_partial_sums(acc, product, work, m, n);
    const bool is_aligned = may_leave_aligned<Accumulators>(product, m);
    tma_.move_to(work, m / Pieces::sides, n);
    for_each_piece<Finish, Pieces>(acc, product, work, m / Pieces::sides, n,
                                   [&](int piece, const Corner& corner, auto sums, auto& scaled) {
                                     Access<DirectAccess<Finish, Pieces, decltype(sums)>> io{
                                         {product, corner, sums, scaled}, is_aligned ? piece : -1, tma_};
                                     Finish::Expression::evaluate(io);
                                   });
  }

 private:
  static TSM_FUNCTION void prefetch(const Leaf& leaf, const Corner& corner) {
    constexpr int size_m = Pieces::start_m(Pieces::total - 1) + Pieces::size_m;
    constexpr int size_n = Pieces::start_n(Pieces::total - 1) + Pieces::size_n;
    with_size<typename Finish::Scalar>(leaf.type, [&](auto stored) {
      TSM_NO_UNROLL
      for (int n = Accumulators::thread(); n < lesser(size_n, corner.n_left); n += warpgroup_size) {
        TSM_NO_UNROLL
        for (int m = 0; m < lesser(size_m, corner.m_left); m += 64 / sizeof(stored)) {
          const auto at =
              leaf.matrix.at<decltype(stored)>(corner.batch, (corner.m + m) * leaf.m_step, corner.n + n);
          prefetch_line(at.template as<Untyped>());
        }
      }
    });
  }

  template <class Direct>
  struct Access : Direct {
    using Direct::write;

    TSM_FUNCTION void write(LeafD<Output> d, const typename Direct::Values& values) const {
      const auto scaled = Direct::scaled(values);
      if constexpr (SendsD) {
        if (number >= 0) {
          typename Tma::Piece piece;
          piece.set(d, scaled);
          return tma.send(piece, number, Direct::product());
        }
      }
      Direct::template write_as<Output>(0, scaled);
    }

    int number;  // of the piece, if it leaves by TMA
    Tma& tma;
  };

  Tma tma_;
};

}  // namespace tsm
