#include "generator/families/wgmma/wgmma_values.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

Json operand_values(const ProblemType& type, const OperandTile& operand, Side side, Gating gating) {
  Json values = side == Side::a && gating == Gating::halves
                    ? Part{"HalvesByTma", "tsm/operands/halves_tma.h"}
                    : operand_parts(type.formats.of(side)).by_copy_engine;
  values.update(
      {{"type", name_of(operand.type)}, {"axis", side == Side::a ? "m" : "n"}, {"k_major", operand.k_major}});
  return values;
}

// The immediates follow scale-d: the signs of floats, and which 16-bit operands are transposed.
Json instruction_values(const WgmmaGeometry& geometry) {
  const OperandTile& left = geometry.left;
  const OperandTile& right = geometry.right;
  const bool is_integer = tsm::is_integer(left.type);
  const std::string types =
      is_integer ? "s32.s8.s8" : fmt::format("f32.{}.{}", name_of(left.type), name_of(right.type));
  const std::string transposes = fmt::format(", {:d}, {:d}", !left.k_major, !right.k_major);
  return {{"name", fmt::format("wgmma.mma_async{}.sync.aligned.m64n{}k{}.{}", left.compressed ? ".sp" : "",
                               right.rows, geometry.step_k(), types)},
          {"columns", right.rows},
          {"k", geometry.step_k()},
          {"is_sparse", left.compressed},
          {"sum", name_of(sum_type(left.type))},
          {"constraint", is_integer ? "+r" : "+f"},
          {"immediates", is_integer ? "" : ", 1, 1" + (is_float16(left.type) ? transposes : "")}};
}

Json register_values(const WgmmaGeometry& geometry) {
  const auto split = [](int producer, int consumer) {
    return Json{{"producer", producer}, {"consumer", consumer}};
  };
  const bool has_enough = geometry.is_general && geometry.accumulator_registers() +
                                                         geometry.deferred_registers() +
                                                         2 * WgmmaGeometry::working_registers <=
                                                     geometry.launch_registers();
  if (has_enough || geometry.consumer_registers() <= geometry.launch_registers()) return split(0, 0);
  // The largest tiles leave the epilogue so little room that it gets the producers' spare registers too.
  const bool is_full =
      (!geometry.is_general && geometry.cluster_splits == 1) ||
      geometry.accumulator_registers() + WgmmaGeometry::working_registers + 8 > geometry.consumer_registers();
  if (is_full && geometry.consumers == 2 && !geometry.is_grouped) return split(24, 240);
  return split(geometry.producer_registers(), geometry.consumer_registers());
}

}  // namespace

std::string wgmma_values(const Kernel& kernel, const WgmmaGeometry& geometry, Gating gating) {
  const Tiling& tiling = kernel.tiling.value();
  const int stages = tiling.stages;
  return Json{
      {"name", kernel.name},
      {"tile", {{"m", tiling.tile.m}, {"n", tiling.tile.n}}},
      {"depth", tiling.depth},
      {"cluster", {{"m", tiling.cluster.m}, {"n", tiling.cluster.n}, {"k", geometry.cluster_splits}}},
      {"groups", tiling.type.grouped ? wgmma_target().most_groups() : 1},
      {"left", operand_values(tiling.type, geometry.left, geometry.swapped ? Side::b : Side::a, gating)},
      {"right", operand_values(tiling.type, geometry.right, geometry.swapped ? Side::a : Side::b, gating)},
      {"instruction", instruction_values(geometry)},
      {"main_loop", geometry.is_promoted
                        ? Part{geometry.recent_sets() == 2 ? "OverlappedPromotionLoop" : "PromotedWgmmaLoop",
                               "tsm/mainloops/wgmma_promoted.h"}
                        : Part{"WgmmaLoop", "tsm/mainloops/wgmma.h"}},
      {"stages", stages},
      {"ping_pong", geometry.ping_pong},
      {"consumers", geometry.consumers},
      {"bands", geometry.bands()},
      {"output", name_of(geometry.output)},
      {"staging",
       {{"chunk", geometry.run_chunk()},
        {"pitch", geometry.run_pitch()},
        {"offset", geometry.staging_offset(stages)},
        {"stride", geometry.staging_bytes()}}},
      {"store", geometry.store ? geometry.store->values(geometry.deferred_pieces())
                               : general_store_values(geometry.tma_chunk(), geometry.deferred_pieces())},
      {"barriers_offset", geometry.barriers_offset(stages)},
      {"registers", register_values(geometry)},
      // A bound of all the threads that share a multiprocessor holds ptxas to their registers.
      {"launch_bound", geometry.threads() * tiling.resident_blocks}}
      .dump();
}

}  // namespace tilesmith
