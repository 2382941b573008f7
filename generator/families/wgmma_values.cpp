#include "generator/families/wgmma_values.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

namespace tilesmith {
namespace {

using Json = nlohmann::json;

constexpr int promotion_steps = 4;
constexpr int late_bytes = 128 << 10;  // a block fetches about these while the next kernel is launched

Json operand_values(const OperandTile& operand, bool is_a, Extent cluster) {
  // Blocks are ranked along M first. A's sharers stand along N, B's along M.
  int mask = 0;
  for (int sharer = 0; sharer < operand.sharers; ++sharer) mask |= 1 << sharer * (is_a ? cluster.m : 1);
  return {{"name", is_a ? "A" : "B"},
          {"type", name_of(operand.type)},
          {"axis", is_a ? "m" : "n"},
          {"k_major", operand.k_major},
          {"line_bytes", operand.line_bytes()},
          {"slabs", operand.bytes() / operand.slab_bytes()},
          {"slab_bytes", operand.slab_bytes()},
          {"box", {{"inner", operand.box().inner}, {"outer", operand.box().outer}}},
          {"box_bytes", operand.slab_bytes() / operand.sharers},
          {"stage_bytes", operand.bytes() + operand.metadata_bytes()},
          {"sharers", operand.sharers},
          {"mask", mask},
          {"mask_shift", is_a ? 1 : cluster.m}};
}

// The instructions that one consumer issues for one stage.
Json step_values(const WgmmaGeometry& geometry) {
  Json steps = Json::array();
  const int depth = geometry.left.depth;
  for (int k = 0; k < depth; k += geometry.step_k()) {
    for (int band = 0; band < geometry.bands(); ++band) {
      steps.push_back({{"band", band},
                       {"first", k == 0},
                       {"left", geometry.left.offset(64 * band, {k})},
                       {"right", geometry.right.offset(0, {k})},
                       {"word", (band * depth + k) / geometry.word_k()},
                       {"selector", k % geometry.word_k() / geometry.step_k()}});
    }
  }
  return steps;
}

Json stage_values(const WgmmaGeometry& geometry, int stages) {
  const int left = geometry.left.bytes();
  const int right = geometry.right.bytes();
  Json parts = {{"left", {{"offset", 0}, {"bytes", left}}},
                {"right", {{"offset", stages * left}, {"bytes", right}}}};
  if (geometry.left.compressed) {
    parts["metadata"] = {{"offset", stages * (left + right)}, {"bytes", geometry.left.metadata_bytes()}};
  }
  return parts;
}

// The same instructions, in the batches whose sums are promoted.
Json promotion_values(const WgmmaGeometry& geometry) {
  Json batches = Json::array();
  const Json steps = step_values(geometry);
  for (int band = 0; geometry.is_promoted && band < geometry.bands(); ++band) {
    int count = 0;
    for (const Json& step : steps) {
      if (step.at("band") != band) continue;
      if (count++ % promotion_steps == 0) batches.push_back(Json::array());
      batches.back().push_back(step);
    }
  }
  return batches;
}

// PTX's types, and the operands after scale-d: the signs of floats, and which 16-bit operands are transposed.
Json instruction_values(const WgmmaGeometry& geometry) {
  const OperandTile& left = geometry.left;
  const OperandTile& right = geometry.right;
  if (left.type == DataType::i8) return {{"types", "s32.s8.s8"}, {"immediates", ""}};
  const std::string transposes = fmt::format(", {:d}, {:d}", !left.k_major, !right.k_major);
  return {{"types", fmt::format("f32.{}.{}", name_of(left.type), name_of(right.type))},
          {"immediates", ", 1, 1" + (bytes_of(left.type) == 2 ? transposes : "")}};
}

Json register_values(const WgmmaGeometry& geometry) {
  const int held = geometry.held_pieces() * geometry.bulk_chunk() / 4;
  const bool has_enough = geometry.accumulator_registers() + held + 2 * WgmmaGeometry::working_registers <=
                          geometry.launch_registers();
  if (has_enough || geometry.consumer_registers() <= geometry.launch_registers()) return nullptr;
  // The largest tiles leave the epilogue so little room that it gets the producers' spare registers too.
  const bool is_full =
      geometry.accumulator_registers() + WgmmaGeometry::working_registers + 8 > geometry.consumer_registers();
  if (is_full && geometry.consumers == 2 && !geometry.is_grouped)
    return {{"producer", 24}, {"consumer", 240}};
  return {{"producer", geometry.producer_registers()}, {"consumer", geometry.consumer_registers()}};
}

}  // namespace

std::string wgmma_values(const Kernel& kernel, const WgmmaGeometry& geometry) {
  const Tiling& tiling = kernel.tiling.value();
  const Extent cluster = tiling.cluster;
  const int stages = tiling.stages;
  return Json{{"name", kernel.name},
              {"sum", name_of(sum_type(tiling.type.input))},
              {"output", name_of(geometry.output)},
              {"grouped", tiling.type.grouped},
              {"ping_pong", geometry.ping_pong},
              {"sparse", geometry.left.compressed},
              {"swapped", geometry.swapped},
              {"tile", {{"m", tiling.tile.m}, {"n", tiling.tile.n}}},
              {"cluster", {{"m", cluster.m}, {"n", cluster.n}, {"splits", geometry.cluster_splits}}},
              {"rows", geometry.left.rows},
              {"columns", geometry.right.rows},
              {"depth", geometry.left.depth},
              // A bound of all the threads that share a multiprocessor holds ptxas to their registers.
              {"launch_bound", geometry.threads() * kernel.tiling->resident_blocks},
              {"consumers", geometry.consumers},
              {"consumer_rows", geometry.consumer_rows()},
              {"consumer_left_bytes", geometry.left.offset(geometry.consumer_rows(), {0})},
              {"bands", geometry.bands()},
              {"registers", register_values(geometry)},
              {"left", operand_values(geometry.left, !geometry.swapped, cluster)},
              {"right", operand_values(geometry.right, geometry.swapped, cluster)},
              {"step_k", geometry.step_k()},
              {"instruction", instruction_values(geometry)},
              {"steps", step_values(geometry)},
              {"promotions", promotion_values(geometry)},
              {"metadata_words", geometry.bands() * geometry.left.depth / geometry.word_k()},
              {"stages", stages},
              {"late_slices", ceil_div(late_bytes, geometry.stage_bytes())},
              {"shared_stages", stage_values(geometry, stages)},
              {"staging", {{"offset", geometry.staging_offset(stages)}, {"bytes", geometry.staging_bytes()}}},
              {"barriers_offset", geometry.barriers_offset(stages)},
              {"bulk_chunk", geometry.bulk_chunk()},
              {"held_pieces", geometry.held_pieces()},
              {"run_chunk", geometry.run_chunk()},
              {"run_pitch", geometry.run_pitch()}}
      .dump();
}

}  // namespace tilesmith
