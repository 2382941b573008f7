// Moves a warp's accumulators out through staging and the epilogue, unless a short way takes them.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/epilogue/partial_sums.h"
#include "tsm/epilogue/warp_staging.h"

namespace tsm {

// The short ways are for D = alpha * sums, where the rows run along M. Each returns false if the warp's part,
// whose corner is (m, n), may not take it.
struct NoShortWay {
  template <class Output, class Block, class Accumulators>
  static TSM_FUNCTION bool take(const Accumulators& /*acc*/, const Product& /*product*/, const Work& /*work*/,
                                i64 /*m*/, i64 /*n*/) {
    return false;
  }
};

// Straight from registers, for an output of the sums' own type.
struct FromRegisters {
  template <class Output, class Block, class Accumulators>
  static TSM_FUNCTION bool take(const Accumulators& acc, const Product& product, const Work& work, i64 m,
                                i64 n) {
    using Layout = typename Accumulators::Layout;
    const OutputMatrix& d = product.epilogue.d;
    if (work.is_partial() || m + Block::warp_rows > lesser(product.plain.m_limit, product.shape.m) ||
        n + Block::warp_columns > work.end_n(product.shape.n))
      return false;
    const Output alpha = scaled_alpha<Output>(product.epilogue);
    if (alpha == 0) return false;  // it must hide even NaN sums
    TSM_UNROLL
    for (int q = 0; q < Layout::sums; ++q) {
      const Spot spot = Layout::sum(lane_index(), q);
      Global<Output> line = d.at<Output>(work.batch, m + spot.row, n + spot.along);
      TSM_UNROLL
      for (int j = 0; j < Accumulators::across;
           ++j, line = opaque(line + d.column_stride * Layout::columns)) {
        TSM_UNROLL
        for (int i = 0; i < Accumulators::down; ++i) store(line + Elements{16 * i}, alpha * acc.get(i, j, q));
      }
    }
    return true;
  }
};

// Through staging, for an output of any size. A warp's lanes take whole lines.
struct FromStaging {
  template <class Output, class Block, class Accumulators>
  static TSM_FUNCTION bool take(const Accumulators& acc, const Product& product, const Work& work, i64 m,
                                i64 n) {
    using Staging = WarpStaging<Block, Accumulators>;
    constexpr int pass_lines = wave_size / Staging::line_runs;
    static_assert(pass_lines > 0 && Staging::lines % pass_lines == 0);
    const Staging staging;
    const OutputMatrix& d = product.epilogue.d;
    if (!product.plain.applies || work.is_partial() || m + Block::warp_rows > product.shape.m ||
        n + Block::warp_columns > work.end_n(product.shape.n))
      return false;
    const int line = lane_index() / Staging::line_runs;
    const int offset = lane_index() % Staging::line_runs * run_length;
    Global<Output> to = d.at<Output>(work.batch, m, n);
    const ScalarOf<Output> alpha = scaled_alpha<Output>(product.epilogue);
    if (alpha == 0 || !to.is_aligned(alignof(Run<Output>)) || d.column_stride.value % run_length != 0)
      return false;
    to = to + (d.column_stride * line + Elements{offset});
    TSM_UNROLL
    for (int piece = 0; piece < Staging::pieces; ++piece) {
      staging.write(acc, piece);
      Staging::sync();
      TSM_UNROLL
      for (int first = 0; first < Staging::lines;
           first += pass_lines, to = opaque(to + d.column_stride * pass_lines)) {
        const auto sums = staging.total(first + line, offset);
        Run<Output> run;
        TSM_UNROLL
        for (int i = 0; i < run_length; ++i)
          run[i] = narrow<Output>(alpha * convert<ScalarOf<Output>>(sums[i]));
        store(to.template as<Run<Output>>(), run);
      }
      Staging::sync();
    }
    return true;
  }
};

template <class Finish, class Block, class Accumulators, class ShortWay>
struct WarpStore {
  // The warp's part, whose corner is (m, n).
  static TSM_FUNCTION void store_tile(const Accumulators& acc, const Product& product, const Work& work,
                                      i64 m, i64 n, Shared<Untyped> memory = shared_memory()) {
    using Staging = WarpStaging<Block, Accumulators>;
    if (ShortWay::template take<typename Finish::Output, Block>(acc, product, work, m, n)) return;
    const Staging staging(memory);
    Finish epilogue(product);
    TSM_NO_UNROLL
    for (int piece = 0; piece < Staging::pieces; ++piece) {
      staging.write_any(acc, piece);
      Staging::sync();
      TSM_NO_UNROLL
      for (int run = Block::split() * wave_size + lane_index(); run < Staging::lines * Staging::line_runs;
           run += Block::splits * wave_size) {
        const int line = run / Staging::line_runs;
        const int offset = run % Staging::line_runs * run_length;
        store_sums(epilogue, product, work, m + offset, n + Staging::column(piece, line),
                   staging.total(line, offset));
      }
      Staging::sync();
    }
    epilogue.close();
  }
};

}  // namespace tsm
