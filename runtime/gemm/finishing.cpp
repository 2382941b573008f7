#include "runtime/gemm/finishing.hpp"

#include "runtime/gemm/expression_argument.hpp"

namespace tilesmith {
namespace {

// Up to so many slots are added by one thread, and so in one order whichever kernel does it.
constexpr int thread_slots = 4;

i64 runs_of(const GemmCall& call) {
  return ceil_div<i64>(call.shape.m, tsm::run_length) * call.shape.n * call.d_batches();
}

void reduce(const Library& library, const Enqueue& enqueue, const GemmCall& call,
            const tsm::InterpretedProduct& product, const Division& division, const Tiling* tiling) {
  const int kernel = library.helper(finisher_of(call), call.type);
  // A bitmap kernel fills its multiprocessor, so the next one can only set itself up under the reduction.
  const bool is_eager = tiling != nullptr && tiling->family == Family::bitmap;
  // So many rows of a gate's two halves take turns in the sums, unless single ones do.
  const i64 half_rows = call.type.epilogue.gating() != Gating::halves || tiling == nullptr ? 0
                        : tiling->is_general()                                             ? call.d.inner
                        : tiling->pairs_bands()                                            ? tsm::band_rows
                                                                                           : 0;
  const int stream_k_tiles = division.stream_k_tiles;
  const int slots = stream_k_tiles == 0 ? division.splits : ceil_div(division.workers, stream_k_tiles);
  const i64 runs = stream_k_tiles == 0
                       ? runs_of(call)
                       : stream_k_tiles * product.partials.slot_stride.value / tsm::run_length;
  // Enough threads to hide the latency of loads. The count is fixed, so that no bit depends on the GPU.
  constexpr i64 busy_threads = 1 << 16;
  const int most_ways = std::min(16, library.table().kernels[kernel].threads);
  int ways = 1;
  while (ways < most_ways && ways * thread_slots < slots && ways * runs < busy_threads) ways *= 2;
  enqueue.over(kernel, runs * ways, product, runs, ways, is_eager, half_rows);
}

bool suits_wide_pass(const Library& library, const Enqueue& enqueue, const GemmCall& call,
                     const Division& division, const Tiling& tiling) {
  const bool has_rows_in_order = tiling.is_general() || call.type.epilogue.gating() != Gating::halves;
  if (!has_rows_in_order || division.workers > 0 || division.splits > thread_slots) return false;
  // The reduction's threads have a quarter as much to do, and so end sooner while all of them run at once.
  const int kernel = library.helper(Helper::interpret, call.type);
  const i64 blocks = ceil_div<i64>(runs_of(call), library.table().kernels[kernel].threads);
  return enqueue.cluster_count(kernel, blocks) < blocks;
}

}  // namespace

Helper finisher_of(const GemmCall& call) {
  if (call.epilogue_kind == EpilogueKind::custom)
    return call.type.indexed ? Helper::interpret_indexed : Helper::interpret;
  return call.type.indexed ? Helper::scatter : Helper::reduce;
}

void finish_sums(const Library& library, const Enqueue& enqueue, const GemmCall& call,
                 tsm::InterpretedProduct& product, const Division& division, const Tiling* tiling) {
  const bool interprets = finisher_of(call) == Helper::interpret;
  if (interprets) add_expression(product, call, true);
  if (!interprets || tiling == nullptr || !suits_wide_pass(library, enqueue, call, division, *tiling))
    return reduce(library, enqueue, call, product, division, tiling);
  const i64 patches = ceil_div<i64>(call.d.inner, tsm::run_length) *
                      ceil_div<i64>(call.shape.n, tsm::second_pass_lines) * call.d_batches();
  enqueue.over(library.helper(Helper::interpret_wide, call.type), patches, product, patches);
}

}  // namespace tilesmith
