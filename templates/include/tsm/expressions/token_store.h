// The store of a warp-specialised kernel that quantises D as tokens. The results of its compiled expression
// are rounded to D's type and staged, 128 rows of a few columns at a time, and leave as lines of codes. The
// members are those of WarpgroupStore.
//
// With two `Partners`, each team has half of those rows. A team's staging: its pieces | the vectors
#pragma once

#include "tsm/epilogue/paired_pieces.h"
#include "tsm/epilogue/piece_box.h"
#include "tsm/expressions/staged_vectors.h"
#include "tsm/operands/token_lines.h"
#include "tsm/schedules/work.h"

namespace tsm {

template <class Finish, class Pieces, int Partners, int StagingStride>
class TokenStore {
  using Output = typename Finish::Output;
  using Expression = typename Finish::Expression;
  using Accumulators = typename Pieces::Accumulators;
  using Box = PieceBox<Pieces, Output>;
  using Vectors = StagedVectors<Pieces, typename Expression::Vectors>;
  using Line = quantised::TokenLine;

  static constexpr int own_rows = quantised::block_k / Partners;  // of a line
  static constexpr int threads = warpgroup_size * Partners;
  static constexpr int partners_barrier = 8;  // past those of the teams

 public:
  struct Ahead {
    f32 alpha;
    typename Vectors::Loaded vectors;
  };

  TSM_FUNCTION TokenStore(Shared<Untyped> staging, int team)
      : staging_(staging), team_(team), vectors_(staging + Bytes{own_rows / Pieces::size_m * Box::room}) {}

  static TSM_FUNCTION void prefetch_descriptor(const Product& /*product*/) {}
  static TSM_FUNCTION void meanwhile(const Product& /*product*/, const Work& /*work*/, int /*k_block*/) {}
  static TSM_FUNCTION void join_barriers() {}

  static TSM_FUNCTION Ahead look_ahead(const Product& product, const Work& work, int m, int n, bool stores) {
    if (!stores) return {};
    return {scaled_alpha<Output>(product.epilogue),
            Vectors::load_tile(product, work.batch, m / Pieces::sides, n)};
  }

  TSM_FUNCTION void store_tile(Accumulators& acc, const Ahead& ahead, const Product& product,
                               const Work& work, int m, int n) {
    if (ahead.alpha == 0) acc.clear();  // it hides even NaN
    vectors_.stage(product, ahead.vectors);
    TSM_UNROLL
    for (int first = 0; first < Pieces::total; ++first) {
      const int round_m = Pieces::start_m(first);
      const int round_n = Pieces::start_n(first);
      if (round_m % own_rows != 0 || n + round_n >= work.end_n(product.shape.n)) continue;
      sync();  // the vectors are staged, and the last lines have left
      TSM_UNROLL
      for (int number = first; number < Pieces::total; ++number) {
        const int row = Pieces::start_m(number) - round_m;
        if (Pieces::start_n(number) != round_n || row < 0 || row >= own_rows) continue;
        Access io{vectors_, number, Pieces::scaled(Pieces::sums_of(acc, number), ahead.alpha), {}};
        Expression::evaluate(io);
        Box::write(staging_ + Bytes{row / Pieces::size_m * Box::room}, io.words);
      }
      sync();  // the pieces are staged
      write_lines(static_cast<const TokenProduct&>(product), work, m / Pieces::sides + round_m, n + round_n);
    }
  }

  // No tile has the header, or the rows that pad each k-block.
  TSM_FUNCTION void finish(const Product& product) const {
    if (team_ != 0) return;
    const TokenBuffer& buffer = static_cast<const TokenProduct&>(product).buffer;
    const u32 thread = block_index() * warpgroup_size + Accumulators::thread();
    quantised::write_header(buffer, thread);
    const u32 rows = static_cast<u32>(product.shape.n);
    const u32 padding = buffer.lines.padded_rows - rows;
    TSM_NO_UNROLL
    for (u32 i = thread / Line::lanes; i < padding * buffer.k_blocks.value() * buffer.batches;
         i += block_count() * (warpgroup_size / Line::lanes)) {
      Line().write(buffer.lines, i / buffer.k_blocks / padding, rows + i / buffer.k_blocks % padding,
                   i % buffer.k_blocks);
    }
  }

 private:
  // What the expression sees of one piece.
  struct Access {
    using Values = Pack<f32, Pieces::count>;

    TSM_FUNCTION Values sums(int side) const { return sides[side]; }
    template <class Vector>
    TSM_FUNCTION Values read(Vector vector) const {
      return vectors.read(vector, number);
    }
    TSM_FUNCTION void write(LeafD<Output> /*d*/, const Values& values) { Box::narrow_to(words, values); }

    const Vectors& vectors;
    int number;
    Pack<Values, 2> sides;
    u32 words[Box::words];
  };

  TSM_FUNCTION void sync() const { sync_threads<threads>(Partners == 1 ? 1 + team_ : partners_barrier); }

  // Those that are staged. This team's part of the first starts at (m, n) of D.
  TSM_FUNCTION void write_lines(const TokenProduct& product, const Work& work, int m, int n) const {
    const int partner = team_ % Partners;
    const int k_block = m / quantised::block_k;
    const int rows_left = static_cast<int>(product.rows) - k_block * quantised::block_k - Line::first_k();
    const Shared<Untyped> pieces = staging_ + Bytes{StagingStride} * (Line::first_k() / own_rows - partner);
    TSM_NO_UNROLL
    for (int column = (partner * warpgroup_size + Accumulators::thread()) / Line::lanes;
         column < Pieces::size_n; column += threads / Line::lanes) {
      typename Line::Values values;
      TSM_UNROLL
      for (int first = 0; first < Line::length; first += 8) {
        const u32 row = (Line::first_k() + first) % own_rows;
        const Bytes place{row / Pieces::size_m * Box::room + Box::offset_of(row % Pieces::size_m, column)};
        const auto eight = load((pieces + place).template as<Pack<Output, 8>>());
        TSM_UNROLL
        for (int i = 0; i < 8; ++i) values[first + i] = widen(eight[i]);
      }
      if (rows_left < Line::length) {
        TSM_UNROLL
        for (int i = 0; i < Line::length; ++i) values[i] = i < rows_left ? values[i] : 0;
      }
      const Line line(values);
      if (n + column < work.end_n(product.shape.n) &&
          k_block < static_cast<int>(product.buffer.k_blocks.value()))
        line.write(product.buffer.lines, work.is_routed ? 0 : work.batch, n + column, k_block);
    }
  }

  Shared<Untyped> staging_;
  int team_;
  Vectors vectors_;
};

}  // namespace tsm
