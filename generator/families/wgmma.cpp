#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/wgmma_geometry.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

constexpr int most_stages = 8;
constexpr int instruction_registers = 28;  // what one wgmma needs beside its sums
constexpr int working_registers = 40;      // addresses, loop state and the epilogue, beside the sums

constexpr Rule sparse_is_left{"sparse-is-left",
                              "only wgmma's left operand can be 2:4, which fixes SwapOperands"};
constexpr Rule tile_size{"tile-size", "no side of a tile can be near 512 or beyond"};
constexpr Rule registers{"registers", "the tile's sums do not fit the consumers' registers"};
constexpr Rule shared_memory{"shared-memory", "the pipeline stages do not fit shared memory"};
constexpr Rule multicast_share{"multicast-share",
                               "each block of a cluster must fetch whole groups of 8 lines"};

bool prefers_swap(const ProblemType& type, Extent tile) {
  if (type.sparse != Sparsity::none) return type.sparse == Sparsity::b;
  if (tile.m % 64 != 0 || tile.n % 64 != 0) return tile.n % 64 == 0 || (tile.m % 64 != 0 && tile.m < tile.n);
  // The widest instruction reads the least shared memory for each product.
  return tile.n == 128 ? tile.m > 128 : tile.m == 192 && tile.n == 256;
}

int legal_columns(int wanted, bool k_major) {
  const int step = k_major ? 8 : 16;  // a swizzled line has at least 32 bytes
  return std::clamp((wanted + step / 2) / step * step, step, 256);
}

Json operand_values(const OperandTile& operand, bool is_a, Extent cluster) {
  // Blocks are ranked along M first. A's sharers stand along N, B's along M.
  int mask = 0;
  for (int sharer = 0; sharer < operand.sharers; ++sharer) mask |= 1 << sharer * (is_a ? cluster.m : 1);
  return {{"name", is_a ? "A" : "B"},
          {"axis", is_a ? "m" : "n"},
          {"k_major", operand.k_major},
          {"line_bytes", operand.line_bytes()},
          {"slabs", operand.bytes() / operand.slab_bytes()},
          {"slab_bytes", operand.slab_bytes()},
          {"box", {{"inner", operand.box().inner}, {"outer", operand.box().outer}}},
          {"box_bytes", operand.slab_bytes() / operand.sharers},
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
                       {"word", (band * depth + k) / tsm::sparse24::block_k},
                       {"selector", k / 32 % 2}});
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

class WgmmaFamily final : public KernelFamily {
 public:
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    const Extent tile = wanted.tile.value();
    const bool swapped = wanted.swapped.value_or(prefers_swap(type, tile));
    const int rows = nearest_legal(swapped ? tile.n : tile.m, {64, 128, 192, 256});
    const int columns =
        legal_columns(swapped ? tile.m : tile.n, swapped ? type.a_k_major() : type.b_k_major());
    wanted.swapped = swapped;
    if (std::max(tile.m, tile.n) <= 384)
      wanted.tile = swapped ? Extent{columns, rows} : Extent{rows, columns};

    const int least_depth = type.sparse == Sparsity::none ? 32 : tsm::sparse24::block_k;
    wanted.depth = nearest_legal(wanted.depth.value(), {least_depth, 64, 128, 256});

    // Clusters of more than 8 blocks are not portable.
    const int cluster_m = nearest_legal(wanted.cluster->m, {1, 2, 4});
    wanted.cluster = {cluster_m, std::min(nearest_legal(wanted.cluster->n, {1, 2, 4}), 8 / cluster_m)};

    if (!wanted.stages && std::max(tile.m, tile.n) <= 384) {
      const WgmmaGeometry geometry(type, wanted);
      int stages = most_stages;
      while (stages > 2 && geometry.shared_bytes(stages) > target.shared_bytes) --stages;
      wanted.stages = stages;
    }
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    if (std::max(chosen.tile->m, chosen.tile->n) > 256) return &tile_size;
    const WgmmaGeometry geometry(type, chosen);
    if (geometry.right.compressed) return &sparse_is_left;
    if (geometry.accumulator_registers() + working_registers > geometry.consumer_registers())
      return &registers;
    // ptxas holds a single instruction to the registers of the launch, whatever setmaxnreg grants.
    if (geometry.right.rows / 2 + instruction_registers > geometry.launch_registers()) return &registers;
    if (geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes) return &shared_memory;
    for (const OperandTile& operand : {geometry.left, geometry.right}) {
      if (operand.lines_per_slab() % (8 * operand.sharers) != 0) return &multicast_share;
    }
    return nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    const WgmmaGeometry geometry(type, chosen);
    const bool swapped = geometry.swapped;
    const int chunk = geometry.bulk_chunk();
    return {Family::wgmma,
            type.as_stored(),
            chosen.tile.value(),
            chosen.depth.value(),
            chosen.stages.value(),
            chosen.cluster.value(),
            swapped,
            (swapped ? geometry.right : geometry.left).box(),
            (swapped ? geometry.left : geometry.right).box(),
            chunk == 0 ? Box{}
            : swapped  ? Box{chunk, 64}
                       : Box{64, chunk}};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen) const override {
    const WgmmaGeometry geometry(type, chosen);
    const int stages = chosen.stages.value();
    const Extent cluster = chosen.cluster.value();
    const bool needs_registers =
        geometry.accumulator_registers() + 2 * working_registers > geometry.launch_registers() &&
        geometry.consumer_registers() > geometry.launch_registers();
    KernelPlan plan;
    plan.kernel.name = kernel_name(type, chosen);
    plan.kernel.threads = geometry.threads();
    plan.kernel.shared_bytes = geometry.shared_bytes(stages);
    plan.kernel.tiling = tiling(type, chosen);
    plan.template_file = "wgmma.cu.j2";
    plan.values =
        Json{{"name", plan.kernel.name},
             {"input", name_of(type.input)},
             {"output", name_of(type.output)},
             {"sparse", geometry.left.compressed},
             {"swapped", geometry.swapped},
             {"tile", {{"m", chosen.tile->m}, {"n", chosen.tile->n}}},
             {"cluster", {{"m", cluster.m}, {"n", cluster.n}}},
             {"rows", geometry.left.rows},
             {"columns", geometry.right.rows},
             {"depth", geometry.left.depth},
             {"threads", geometry.threads()},
             {"consumers", geometry.consumers},
             {"consumer_rows", geometry.consumer_rows()},
             {"consumer_left_bytes", geometry.left.offset(geometry.consumer_rows(), {0})},
             {"bands", geometry.bands()},
             {"registers", needs_registers ? Json{{"producer", geometry.producer_registers()},
                                                  {"consumer", geometry.consumer_registers()}}
                                           : Json()},
             {"left", operand_values(geometry.left, !geometry.swapped, cluster)},
             {"right", operand_values(geometry.right, geometry.swapped, cluster)},
             {"step_k", geometry.step_k()},
             {"steps", step_values(geometry)},
             {"metadata_words", geometry.bands() * geometry.left.depth / tsm::sparse24::block_k},
             {"stages", stages},
             {"stage_bytes", geometry.stage_bytes()},
             {"shared_stages", stage_values(geometry, stages)},
             {"staging", {{"offset", geometry.staging_offset(stages)}, {"bytes", geometry.staging_bytes()}}},
             {"barriers_offset", geometry.barriers_offset(stages)},
             {"bulk_chunk", geometry.bulk_chunk()},
             {"run_chunk", geometry.run_chunk()},
             {"run_pitch", geometry.run_pitch()}}
            .dump();
    return plan;
  }
};

}  // namespace

const KernelFamily& wgmma_family() {
  static const WgmmaFamily family;
  return family;
}

}  // namespace tilesmith
