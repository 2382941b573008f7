// The store of a warp-specialised kernel whose expression is compiled in. It is straight-line code on the
// accumulators: inputs arrive under the tile's products, and outputs leave under the next tile's. The members
// are those of WarpgroupStore.
//
// A team's staging: two pieces of the outputs | `Slots` pieces of the inputs | their barriers | the vectors
#pragma once

#include "tsm/epilogue/direct_store.h"
#include "tsm/epilogue/tma_store.h"
#include "tsm/expressions/rolled_pieces.h"
#include "tsm/expressions/staged_matrices.h"
#include "tsm/expressions/staged_vectors.h"

namespace tsm {

// A tile that is not aligned goes straight to global memory, in `SmallPieces`.
template <class Finish, class Pieces, class SmallPieces, int Slots, int Deferred>
class FusedStore {
  using Output = typename Finish::Output;
  using Expression = typename Finish::Expression;
  using Accumulators = typename Pieces::Accumulators;
  using Tma = TmaStore<Pieces, typename Expression::Outputs, Deferred>;
  using Matrices = StagedMatrices<Pieces, typename Expression::Matrices, Slots>;
  using Vectors = StagedVectors<Pieces, typename Expression::Vectors>;

  static constexpr int barriers_offset = Tma::staging_bytes + Matrices::staging_bytes;
  static constexpr int vectors_offset = barriers_offset + Matrices::barrier_bytes;

 public:
  static constexpr int staging_bytes = vectors_offset + Vectors::bytes;

  struct Ahead {
    f32 alpha;  // 0 unless the tile takes the short way
    typename Vectors::Loaded vectors;
  };

  TSM_FUNCTION FusedStore(Shared<Untyped> staging, int team)
      : barrier_(1 + team),
        tma_(staging, barrier_),
        matrices_(staging + Bytes{Tma::staging_bytes}, staging + Bytes{barriers_offset}),
        vectors_(staging + Bytes{vectors_offset}) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& product) {
    if (product.plain.m_limit == 0) return;
    const auto prefetch = [&](auto matrix) { prefetch_map(matrix.map(product)); };
    Expression::Matrices::for_each(prefetch);
    Expression::Outputs::for_each(prefetch);
  }

  TSM_FUNCTION Ahead look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    if (!stores || work.is_partial() || !may_leave_aligned<Accumulators>(product, m)) return {};
    const Ahead ahead{scaled_alpha<Output>(product.epilogue),
                      Vectors::load_tile(product, work.batch, m / Pieces::sides, n)};
    if (ahead.alpha != 0) matrices_.move_to(work.batch, m / Pieces::sides, n);
    return ahead;
  }

  TSM_FUNCTION void meanwhile(const Product& product, const Work& work, int k_block) {
    tma_.send_some(product, work, k_block);
    matrices_.request_some(product, work.end_k_block - k_block);
  }

  TSM_FUNCTION void store_tile(const Accumulators& acc, const Ahead& ahead, const Product& product,
                               const Work& work, int m, int n) {
    tma_.send_all(product);
    if (ahead.alpha != 0) return store_fused(acc, ahead, product, work, m / Pieces::sides, n);
    if (work.is_partial()) {
      store_partial_sums(acc, product, work, m, n);
    } else {
      finish_directly<Finish, SmallPieces>(acc, product, work, m / Pieces::sides, n);
    }
    tma_.forget();
  }

  static TSM_FUNCTION void join_barriers() {}

  TSM_FUNCTION void finish(const Product& product) {
    tma_.send_all(product);
    tma_.wait();
  }

 private:
  // What the expression sees of one piece.
  struct Access {
    using Values = Pack<f32, Pieces::count>;

    TSM_FUNCTION Values sums(int side) const { return sides[side]; }

    template <int Index, bool AlongM, bool AlongN>
    TSM_FUNCTION Values read(VectorLeaf<Index, AlongM, AlongN> vector) const {
      return store.vectors_.read(vector, number);
    }
    template <int Index, class T, int Map>
    TSM_FUNCTION Values read(MatrixLeaf<Index, T, Map> matrix) const {
      return store.matrices_.read(matrix, number);
    }

    template <class Matrix>
    TSM_FUNCTION void write(Matrix matrix, Values values) {
      if constexpr (Matrix::index == 0) {
        scaled.apply(values, [&](int i) {
          return Pieces::start_m(number) + Pieces::offset_m(i) < corner.m_left &&
                 Pieces::start_n(number) + Pieces::offset_n(i) < corner.n_left;
        });
      }
      piece.set(matrix, values);
    }

    const FusedStore& store;
    typename Finish::Scaled& scaled;
    const Corner& corner;
    int number;
    Pack<Values, 2> sides;
    typename Tma::Piece piece;
  };

  // The tile whose corner in D is (m, n).
  TSM_FUNCTION void store_fused(const Accumulators& acc, const Ahead& ahead, const Product& product,
                                const Work& work, int m, int n) {
    matrices_.request_some(product, 0);
    // The last tile's pieces past its expert's end read the vectors too, but were not sent, and met no
    // barrier.
    if (Vectors::bytes != 0 && work.is_routed) sync_threads<warpgroup_size>(barrier_);
    vectors_.stage(product, ahead.vectors);
    typename Finish::Scaled scaled(product.epilogue);
    const Corner corner = corner_at(product, work, m + Pieces::first_m(), n + Pieces::first_n());
    sync_threads<warpgroup_size>(barrier_);  // the vectors are staged
    tma_.move_to(work, m, n);
    tma_.start(product, [&](int number) {
      Access io{*this, scaled, corner, number, Pieces::scaled(Pieces::sums_of(acc, number), ahead.alpha), {}};
      matrices_.wait_for(number);
      Expression::evaluate(io);
      matrices_.release(product, number, barrier_);
      return io.piece;
    });
    scaled.close();
  }

  int barrier_;
  Tma tma_;
  Matrices matrices_;
  Vectors vectors_;
};

}  // namespace tsm
