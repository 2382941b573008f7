#include "runtime/gemm/product_argument.hpp"

#include "runtime/gemm/traffic.hpp"

namespace tilesmith {
namespace {

tsm::Operand operand_argument(Device& device, const GemmCall& call, const Tiling& tiling, Side side) {
  if (call.compressed(side)) return call.compressed(side).argument();
  const Matrix& matrix = call.operand(side);
  const bool k_major = call.type.k_major(side);
  if (tiling.family == Family::simt) return {.stored = matrix.as_stored(k_major)};
  if (tiling.box(side).inner == 0) return {.dense = matrix.as_operand(k_major)};
  if (call.indexing && call.indexing->operand(side).piece_bytes != 0)
    return {.tiled = {{}, 0, matrix.conjugated}};
  if (side == Side::a && tiling.interleaves_halves(call.type.epilogue))
    return {.tiled = {device.encode(matrix.as_halves(tiling.a_box)), matrix.lines_per_batch(), false, true}};
  return {.tiled = {device.encode(matrix.as_tensor(tiling.box(side))), matrix.is_shared_by_batches() ? 0 : 1,
                    matrix.conjugated}};
}

tsm::PlainOutput plain_output(const Library& library, const GemmCall& call, const Tiling& tiling,
                              const Choice& choice) {
  const bool in_bulk = tiling.d_box.inner != 0;
  const bool directly = tiling.has_matrix_instructions() && call.type.output == call.type.sum();
  const bool applies = call.epilogue_kind == EpilogueKind::plain;
  const bool adds_bias =
      call.epilogue_kind == EpilogueKind::bias && tiling.adds_bias_in_place() && call.stores_in_bulk(call.d);
  if (!tiling.is_general() || tiling.type.indexed || choice.division.is_split() || !(applies || adds_bias))
    return {};
  if (!(in_bulk || directly) || !call.stores_in_bulk(call.d)) return {.applies = true};
  // Both ways store whole 16 bytes, so a ragged last row of tiles is stored singly.
  const bool clips_exactly = call.shape.m * bytes_of(call.type.output) % 16 == 0;
  return {in_bulk ? library.device().encode(call.stored_tensor(call.d, tiling.d_box)) : tsm::TensorMap{},
          clips_exactly ? std::numeric_limits<i64>::max() : call.shape.m,
          hint_for(library.selector().card(), call.d, choice.solution.cache_hints), applies, adds_bias};
}

}  // namespace

tsm::Product product_argument(Library& library, const GemmCall& call, const Choice& choice) {
  const auto& [solution, division] = choice;
  const Tiling& tiling = library.selector().tiling_of(solution);
  const WorkPlan plan(tiling, call.shape, call.type.pattern);
  const int clusters = library.loaded(solution.kernel).resident_clusters();
  tsm::Schedule schedule = plan.schedule(division, solution.raster_width, clusters);
  schedule.has_real_diagonal = call.has_real_diagonal;
  const TrafficPlan traffic =
      plan_traffic(library.selector().card(), call, tiling, solution, schedule, clusters);

  Device& device = library.device();
  const tsm::Operand a = operand_argument(device, call, tiling, Side::a);
  const tsm::Operand b = operand_argument(device, call, tiling, Side::b);
  return {tiling.swapped ? b : a,
          tiling.swapped ? a : b,
          plain_output(library, call, tiling, choice),
          tiling.swapped ? traffic.b : traffic.a,
          tiling.swapped ? traffic.a : traffic.b,
          schedule,
          {call.shape.m, call.shape.n, call.shape.k},
          traffic.early_k_blocks,
          call.epilogue(),
          plan.partial_sums(division, call.workspace),
          call.routing_argument(tiling.gathers(call))};
}

}  // namespace tilesmith
