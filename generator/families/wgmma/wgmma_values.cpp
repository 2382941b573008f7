#include "generator/families/wgmma/wgmma_values.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

Part operand_part(const Tiling& tiling, const OperandTile& operand, Side side, Gating gating) {
  if (tiling.type.indexed) return {"IndexedOperand", "tsm/operands/indexed/by_producers.h"};
  if (operand.row_step != 0) {
    return operand.is_quantised() ? Part{"RoutedByBulkCopy", "tsm/operands/routed_bulk.h"}
                                  : Part{"RoutedByTma", "tsm/operands/routed_tma.h"};
  }
  if (operand.is_quantised()) return {"QuantisedByBulkCopy", "tsm/operands/quantised_bulk.h"};
  if (operand.is_split())
    return {operand.is_by_lanes ? "SplitByLanes" : "SplitInStage", "tsm/operands/dense_split.h"};
  if (operand.is_by_lanes) return {"Tf32ByLanes", "tsm/operands/tf32_by_lanes.h"};
  if (tiling.family == Family::transposing) return {"DenseTransposed", "tsm/operands/dense_transposed.h"};
  if (side == Side::a && gating == Gating::halves && !operand.compressed)
    return {"HalvesByTma", "tsm/operands/halves_tma.h"};
  return operand_parts(tiling.type.formats.of(side)).by_copy_engine;
}

Part main_loop_part(const WgmmaGeometry& geometry) {
  if (geometry.right.is_quantised()) return {"BlockScaledLoop", "tsm/mainloops/wgmma_block_scaled.h"};
  if (geometry.left.is_quantised()) return {"DequantisingWgmmaLoop", "tsm/mainloops/wgmma_dequantising.h"};
  if (geometry.left.is_split()) return {"SplitWgmmaLoop", "tsm/mainloops/wgmma_split.h"};
  if (geometry.left.is_by_lanes) return {"LaneLoadedWgmmaLoop", "tsm/mainloops/wgmma_by_lanes.h"};
  if (geometry.is_promoted) return {"PromotedWgmmaLoop", "tsm/mainloops/wgmma_promoted.h"};
  return {"WgmmaLoop", "tsm/mainloops/wgmma.h"};
}

Json main_loop_values(const WgmmaGeometry& geometry) {
  Json values = main_loop_part(geometry);
  // Beside finishers, ptxas serialises a loop that has more registers in flight.
  const bool commits_single_steps = geometry.finishers() != 0 && geometry.accumulator_registers() > 72;
  values["further"] = geometry.recent_sets() == 2 ? ", 2" : commits_single_steps ? ", 1" : "";
  return values;
}

// Those after the four that every operand has.
std::string further_arguments(const OperandTile& operand) {
  const Coding& of = operand.coding;
  if (!operand.is_quantised()) return operand.is_split() && operand.has_patches ? ", Left" : "";
  return fmt::format(", quantised::FixedLayout<quantised::Codes::{}, quantised::Scale::{}, {}, {}, {}>",
                     name_of(of.codes), name_of(of.scale), of.group_k, of.is_by_band, of.has_zeros);
}

Json consumer_values(const WgmmaGeometry& geometry, int stages) {
  if (geometry.ping_pong) return Part{"PingPong", "tsm/mainloops/ping_pong.h"};
  if (geometry.left.is_split()) return Part{"Alternating", "tsm/mainloops/alternating.h"};
  const std::string turns = geometry.local_splits == 1 ? ""
                                                       : fmt::format(", {}, {}", geometry.local_splits,
                                                                     geometry.team_sums_offset(stages));
  return Part{fmt::format("Cooperative<{}{}>", geometry.teams, turns), "tsm/mainloops/cooperative.h"};
}

Json producer_values(const WgmmaGeometry& geometry, int stages) {
  Json values = geometry.has_patches() ? Part{"PreparingProducers", "tsm/mainloops/preparing_producers.h"}
                : geometry.is_routed   ? Part{"RoutedProducers", "tsm/mainloops/routed_producers.h"}
                : geometry.is_indexed  ? Part{"GatheringProducers", "tsm/mainloops/gathering_producers.h"}
                                       : Part{"ThreadProducers", "tsm/mainloops/thread_producers.h"};
  values["arguments"] = {"Tile", "Left", "Right"};
  if (geometry.has_patches()) values["arguments"].push_back(stages);
  return values;
}

Json operand_values(const Tiling& tiling, const OperandTile& operand, Side side, Gating gating) {
  Json values = operand_part(tiling, operand, side, gating);
  const bool pairs_bands =
      side == Side::a && gating == Gating::halves && (operand.compressed || operand.is_quantised());
  const std::string last =
      operand.row_step != 0 ? fmt::format(", Widths<{}, {}, {}>", operand.row_step,
                                          tiling.swapped ? operand.row_step
                                                         : round_up(tiling.least_columns(), operand.row_step),
                                          operand.rows)
      : pairs_bands         ? ", true"
                            : "";
  values.update({{"type", name_of(operand.type)},
                 {"axis", side == Side::a ? "m" : "n"},
                 {"k_major", operand.k_major},
                 {"further", further_arguments(operand) + last}});
  return values;
}

// The immediates follow scale-d: the signs of floats, and which 16-bit operands are transposed.
Json instruction_values(const WgmmaGeometry& geometry, int columns) {
  const OperandTile& left = geometry.left;
  const OperandTile& right = geometry.right;
  const bool is_integer = tsm::is_integer(left.type);
  const std::string types =
      is_integer ? "s32.s8.s8"
                 : fmt::format("f32.{}.{}", name_of(left.multiplied()), name_of(right.multiplied()));
  const std::array k_major{left.k_major || left.has_patches || left.is_by_lanes,
                           right.k_major || right.has_patches};
  const std::string transposes =
      left.is_by_lanes ? ", 0" : fmt::format(", {:d}, {:d}", !k_major[0], !k_major[1]);
  return {{"template", left.is_by_lanes ? "instructions/wgmma_from_registers.j2" : "instructions/wgmma.j2"},
          {"name", fmt::format("wgmma.mma_async{}.sync.aligned.m64n{}k{}.{}", left.compressed ? ".sp" : "",
                               columns, geometry.step_k(), types)},
          {"types", Json::array({name_of(left.multiplied()), name_of(right.multiplied())})},
          {"k_major", k_major},
          {"columns", columns},
          {"k", geometry.step_k()},
          {"is_sparse", left.compressed},
          {"sum", name_of(sum_type(left.type))},
          {"constraint", is_integer ? "+r" : "+f"},
          {"immediates", is_integer ? "" : ", 1, 1" + (is_float16(left.multiplied()) ? transposes : "")}};
}

Json narrower_instructions(const Tiling& tiling, const WgmmaGeometry& geometry) {
  Json instructions = Json::array();
  for (int columns = tiling.least_columns(); columns < tiling.tile.n; columns += tiling.column_step())
    instructions.push_back(instruction_values(geometry, columns));
  return instructions;
}

Json own_store_values(const WgmmaGeometry& geometry) {
  if (geometry.store) return geometry.store->values(geometry.deferred_pieces());
  if (!geometry.is_indexed) return general_store_values(geometry.tma_chunk(), geometry.deferred_pieces());
  Json values = Part{"ScatterStore", "tsm/epilogue/scatter_store.h"};
  values["item"] = "Finish::Item";
  values["arguments"] = {"WarpgroupSums<Accumulators>", geometry.scatter_staging().chunk()};
  return values;
}

Json register_values(const WgmmaGeometry& geometry) {
  const auto split = [](int producer, int consumer) {
    return Json{{"producer", producer}, {"consumer", consumer}};
  };
  if (geometry.finishers() != 0) {
    const int own = geometry.registers_beside_finisher();
    return split(geometry.producer_registers_beside_finishers(), own > geometry.launch_registers() ? own : 0);
  }
  const bool has_enough = geometry.is_general && !geometry.left.is_split() &&
                          geometry.accumulator_registers() + geometry.deferred_registers() +
                                  2 * WgmmaGeometry::working_registers <=
                              geometry.launch_registers();
  if (has_enough || geometry.consumer_registers() <= geometry.launch_registers()) return split(0, 0);
  // The largest tiles leave the epilogue so little room that it gets the producers' spare registers too.
  const bool is_full =
      (!geometry.is_general && geometry.cluster_splits == 1) ||
      geometry.accumulator_registers() + WgmmaGeometry::working_registers + 8 > geometry.consumer_registers();
  if (is_full && geometry.consumers == 2 && !geometry.is_grouped && !geometry.is_routed &&
      !geometry.has_patches() && !geometry.is_indexed)
    return split(24, 240);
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
      {"scheduler", scheduler_values(tiling.type, wgmma_target(),
                                     geometry.is_routed ? fmt::format(", {}", tiling.column_step()) : "")},
      {"left", operand_values(tiling, geometry.left, geometry.swapped ? Side::b : Side::a, gating)},
      {"right", operand_values(tiling, geometry.right, geometry.swapped ? Side::a : Side::b, gating)},
      {"instruction", instruction_values(geometry, geometry.right.rows)},
      {"may_idle", geometry.is_routed && geometry.swapped && geometry.is_promoted && !geometry.ping_pong},
      {"narrower", narrower_instructions(tiling, geometry)},
      {"producers", producer_values(geometry, stages)},
      {"lanes_read", geometry.left.compressed || geometry.left.is_by_lanes || geometry.left.is_quantised()},
      {"main_loop", main_loop_values(geometry)},
      {"stages", stages},
      {"consumer", consumer_values(geometry, stages)},
      {"teams", geometry.teams},
      {"landed_offset", geometry.team_sums_offset(stages) - 8},
      {"bands", geometry.bands()},
      {"output", name_of(geometry.output)},
      {"staging",
       {{"chunk", geometry.run_chunk()},
        {"pitch", geometry.run_pitch()},
        {"offset", geometry.staging_offset(stages)},
        {"stride", geometry.staging_bytes()}}},
      {"ring", geometry.is_indexed ? "FencedPipeline" : "Pipeline"},
      {"store", own_store_values(geometry)},
      {"barriers_offset", geometry.barriers_offset(stages)},
      {"registers", register_values(geometry)},
      // A bound of all the threads that share a multiprocessor holds ptxas to their registers.
      {"launch_bound", geometry.threads() * tiling.resident_blocks}}
      .dump();
}

}  // namespace tilesmith
