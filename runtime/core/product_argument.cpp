#include "runtime/core/product_argument.hpp"

namespace tilesmith {
namespace {

// A large matrix that passes through once should not push out of L2 what will be used again.
tsm::CacheHint hint_for(const Matrix& matrix, bool passes_once) {
  constexpr i64 large_bytes = 24 << 20;
  const bool is_reused = !passes_once || (matrix.batch > 1 && matrix.stride == 0);
  return is_reused || matrix.span() * bytes_of(matrix.type) <= large_bytes ? tsm::CacheHint::normal
                                                                           : tsm::CacheHint::evict_first;
}

tsm::Operand operand_argument(Device& device, const GemmCall& call, const Tiling& tiling, Sparsity side,
                              bool passes_once) {
  const bool is_a = side == Sparsity::a;
  const Matrix& matrix = is_a ? call.a : call.b;
  if (call.type.sparse == side) return {.sparse = call.compressed};
  const bool k_major = is_a ? call.type.a_k_major() : call.type.b_k_major();
  if (tiling.family == Family::simt) return {.stored = matrix.as_stored(k_major)};
  if (tiling.family == Family::mma) return {.dense = matrix.as_operand(k_major)};
  return {.tiled = {device.encode(matrix.as_tensor(is_a ? tiling.a_box : tiling.b_box)),
                    matrix.is_shared_by_batches() ? 0 : 1, hint_for(matrix, passes_once)}};
}

tsm::PlainOutput plain_output(Device& device, const GemmCall& call, const Tiling& tiling,
                              const Choice& choice) {
  const bool in_bulk = tiling.d_box.inner != 0;
  const bool directly = tiling.family == Family::wgmma && call.type.output == sum_type(call.type.input);
  if (!(in_bulk || directly) || choice.division.splits > 1 || !call.only_scales_product() ||
      !call.d.suits_tma())
    return {};
  // Both ways store whole 16 bytes, so a ragged last row of tiles is stored by runs.
  const bool clips_exactly = call.shape.m * bytes_of(call.type.output) % 16 == 0;
  return {in_bulk ? device.encode(call.d.as_tensor(tiling.d_box)) : tsm::TensorMap{},
          clips_exactly ? std::numeric_limits<i64>::max() : call.shape.m,
          hint_for(call.d, choice.solution.cache_hints)};
}

// Of two constant operands, the larger is fetched early.
tsm::Side constant_side(const GemmCall& call, const Tiling& tiling) {
  if (!call.a.is_constant && !call.b.is_constant) return tsm::Side::neither;
  const bool is_a = call.a.is_constant && (!call.b.is_constant || call.shape.m >= call.shape.n);
  return is_a != tiling.swapped ? tsm::Side::left : tsm::Side::right;
}

}  // namespace

tsm::Product product_argument(Library& library, const GemmCall& call, const Choice& choice) {
  const auto& [solution, division] = choice;
  const Tiling& tiling = library.selector().tiling_of(solution);
  const WorkPlan plan(tiling, call.shape);
  const tsm::Schedule schedule = plan.schedule(division, solution.band);

  // An operand passes once if all the tiles that need a part of it run side by side.
  const bool a_once = schedule.band == schedule.tiles_n;
  const bool b_once =
      i64{schedule.tiles_m} * schedule.band <= library.loaded(solution.kernel).resident_clusters();
  Device& device = library.device();
  const tsm::Operand a = operand_argument(device, call, tiling, Sparsity::a, a_once && solution.cache_hints);
  const tsm::Operand b = operand_argument(device, call, tiling, Sparsity::b, b_once && solution.cache_hints);
  return {tiling.swapped ? b : a,
          tiling.swapped ? a : b,
          plain_output(device, call, tiling, choice),
          schedule,
          call.epilogue(),
          plan.partial_sums(division, call.workspace),
          constant_side(call, tiling)};
}

}  // namespace tilesmith
