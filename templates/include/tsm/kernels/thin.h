// A GEMM kernel in which each thread, or each few lanes, multiplies and finishes a tile of its own.
#pragma once

#include "tsm/epilogue/general.h"
#include "tsm/epilogue/partial_sums.h"
#include "tsm/schedules/by_lanes.h"

namespace tsm {

template <class Gemm>
TSM_FUNCTION void thin_gemm(const Product& product) {
  using Tile = typename Gemm::Tile;
  using Output = typename Gemm::Finish::Output;
  constexpr int columns = Tile::size(Axis::n);

  typename Gemm::Scheduler scheduler(product.schedule);
  wait_for_previous_kernel();
  let_next_kernel_start();
  typename Gemm::Finish epilogue(product);
  for (Work work; scheduler.next(work);) {
    typename Gemm::MainLoop::Accumulators acc;
    Gemm::MainLoop::run(product, work, acc);
    if (work.is_empty()) continue;
    const i64 m = Tile::wide_start(Axis::m, work);
    const i64 n = Tile::wide_start(Axis::n, work);

    // With a short K, the general epilogue would take longer than the products.
    if constexpr (is_same<typename Gemm::Finish, GeneralEpilogue<Output>> && Gemm::lanes == 1) {
      if (product.plain.applies && epilogue.alpha() != ScalarOf<Output>{}) {
        const Global<Output> corner = product.epilogue.d.template at<Output>(work.batch, m, n);
        const int rows = static_cast<int>(lesser<i64>(run_length, product.shape.m - m));
        TSM_UNROLL
        for (int j = 0; j < columns; ++j) {
          Run<ScalarOf<Output>> run;
          TSM_UNROLL
          for (int i = 0; i < run_length; ++i)
            run[i] = times(epilogue.alpha(), convert<ScalarOf<Output>>(acc.runs[j][i]));
          if (n + j < product.shape.n) store_run(corner + product.epilogue.d.column_stride * j, run, rows);
        }
        continue;
      }
    }
    TSM_NO_UNROLL
    for (int j = Gemm::MainLoop::lane(); j < columns; j += Gemm::lanes)
      store_sums(epilogue, product, work, m, n + j, acc.get(j));
  }
  epilogue.close();
}

}  // namespace tsm
