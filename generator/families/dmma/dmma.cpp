#include <fmt/core.h>

#include <bit>
#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/indexed.hpp"
#include "generator/families/parts.hpp"
#include "generator/families/wgmma/wgmma_geometry.hpp"

namespace tilesmith {
namespace {

constexpr Rule too_few_warps{"warp-parts",
                             "a tile's 4 or 8 warps need equal parts, in multiples of 16 x 8 sums"};

// Two consumer warpgroups, each a team of four warps.
class DmmaGeometry {
 public:
  static constexpr int most_stages = 8;
  static constexpr int teams = 2;
  static constexpr int threads = (1 + teams) * tsm::warpgroup_size;

  DmmaGeometry(const ProblemType& type, const Parameters& chosen)
      : left(operand_tile(type, chosen, Side::a)),
        right(operand_tile(type, chosen, Side::b)),
        ping_pong(chosen.ping_pong.value_or(false)),
        is_general(chosen.is_general()),
        is_indexed(type.indexed) {
    // The squarest part reads the least shared memory.
    for (const int down : {1, 2, 4}) {
      const Extent part{team_rows() / down, right.rows * down / 4};
      if (is_part(part.m, team_rows(), 16, left) && is_part(part.n, right.rows, 8, right) &&
          (!warp || part.m + part.n < warp->m + warp->n))
        warp = part;
    }
  }

  // A reader finds its place in a swizzled slab by XOR, so a part lies within one or starts with one.
  static bool is_part(int rows, int of, int least, const OperandTile& operand) {
    if (rows == 0 || rows % least != 0 || of % rows != 0) return false;
    return operand.k_major || std::has_single_bit<unsigned>(rows) || rows % operand.box().inner == 0;
  }

  int team_rows() const { return ping_pong ? left.rows : left.rows / teams; }
  int sum_registers() const { return warp->area() * (is_complex(left.type) ? 4 : 2) / tsm::wave_size; }
  // The longer instruction takes twice the registers. Only products of doubles are limited by power.
  int step_k() const {
    const int held = (warp->n + 16) * (is_complex(left.type) ? 2 : 1);
    return real_type(left.type) == DataType::f64 && left.depth >= 16 &&
                   held <= (ping_pong && sum_registers() > 64 ? 0 : 64)
               ? 16
               : 8;
  }
  ScatterStaging scatter_staging() const {
    return {left.type, {team_rows(), right.rows}, right.rows / warp->n};
  }
  int staging_bytes() const {
    if (is_indexed && warp) return scatter_staging().bytes();
    return 4 * 8 * (warp.value_or(Extent{}).m + tsm::run_length) * bytes_of(left.type);
  }
  int staging_offset(int stages) const { return stages * (left.bytes() + right.bytes()); }
  int barriers_offset(int stages) const { return staging_offset(stages) + teams * staging_bytes(); }
  int shared_bytes(int stages) const { return barriers_offset(stages) + 8 * (2 * stages + 3); }

  // A small tile is mostly waiting, which a second block hides. Each also takes 1 KiB that it cannot use.
  int resident_blocks(int stages) const {
    // A deeper stage unrolls into more loads.
    const int lines = left.depth * bytes_of(left.type) / 128;
    const int most_sums = lines > 2 ? 0 : lines == 2 ? 8 : is_complex(left.type) ? 16 : 32;
    const bool has_registers = warp && sum_registers() <= most_sums && is_general && !is_indexed;
    return has_registers && 2 * shared_bytes(stages) + 1024 <= wgmma_target().shared_bytes ? 2 : 1;
  }
  int usual_stages(const Target& target) const {
    for (int stages = most_stages; stages >= 4; --stages) {
      if (resident_blocks(stages) == 2) return stages;
    }
    return stages_that_fit(*this, most_stages, target);
  }

  OperandTile left;
  OperandTile right;
  bool ping_pong;
  bool is_general;
  bool is_indexed;
  std::optional<Extent> warp;  // its part of the tile
};

nlohmann::json part_values(const DmmaGeometry& geometry) {
  if (!geometry.is_indexed) {
    return {{"operand", "DenseByTma"},
            {"producers", Part{"ThreadProducers", "tsm/mainloops/thread_producers.h"}},
            {"store", Part{"WideStore", "tsm/epilogue/wide_store.h"}},
            {"store_arguments", "Tile, Block, MainLoop::Accumulators"}};
  }
  return {{"operand", "IndexedOperand"},
          {"producers", Part{"GatheringProducers", "tsm/mainloops/gathering_producers.h"}},
          {"store", Part{"ScatterStore", "tsm/epilogue/scatter_store.h"}},
          {"store_arguments", fmt::format("WarpGridSums<Block, MainLoop::Accumulators>, {}",
                                          geometry.scatter_staging().chunk())}};
}

class DmmaFamily final : public KernelFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return target.runs_warp_specialised() && !is_low_precision(type.a) && type.formats.are_dense() &&
           type.has_one_rectangle();
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    const int size = bytes_of(type.a);
    if (type.indexed) wanted = as_indexed(type, wanted);
    wanted.depth = std::min(nearest_legal(wanted.depth.value() * size, {128, 256, 512}) / size, 64);
    const Extent usual{nearest_legal(wanted.tile->m, {32, 64, 128}),
                       nearest_legal(wanted.tile->n, {16, 32, 64, 128})};
    wanted.cluster = legal_cluster(wanted.cluster.value());
    wanted.swapped.reset();
    wanted.cluster_splits = wanted.local_splits = std::nullopt;
    // A side in between stays if it is whole lines of a stage, and the warps can share it.
    const auto side = [&](int rows, int nearest) {
      return rows > 32 && rows < 128 && rows % 16 == 0 && rows * size % 128 == 0 ? rows : nearest;
    };
    wanted.tile = {side(wanted.tile->m, usual.m), side(wanted.tile->n, usual.n)};
    if (!DmmaGeometry(type, wanted).warp) wanted.tile = usual;
    if (wanted.stages == 1) wanted.stages = 2;
    if (!wanted.stages) wanted.stages = DmmaGeometry(type, wanted).usual_stages(target);
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    const DmmaGeometry geometry(type, chosen);
    if (!geometry.warp) return &too_few_warps;
    // An interpreter in f64 needs room, and so do the loads of a deep complex stage.
    const bool is_crowded =
        is_complex(type.a) ? geometry.ping_pong || geometry.left.depth * bytes_of(type.a) > 128
                           : chosen.epilogue_kernel == EpilogueKernel::interpreted && type.a == DataType::f64;
    if (geometry.sum_registers() > (is_crowded ? 64 : 128)) return &registers_rule;
    if (geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes) return &shared_memory_rule;
    return geometry.left.may_be_shared() && geometry.right.may_be_shared() ? nullptr : &multicast_share;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    const DmmaGeometry geometry(type, chosen);
    return {.family = Family::dmma,
            .type = type.as_stored(),
            .tile = chosen.tile.value(),
            .depth = chosen.depth.value(),
            .stages = chosen.stages.value(),
            .cluster = chosen.cluster.value(),
            .a_box = geometry.left.box(),
            .b_box = geometry.right.box(),
            .ping_pong = geometry.ping_pong,
            .resident_blocks = geometry.resident_blocks(chosen.stages.value())};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const DmmaGeometry geometry(type, chosen);
    const int stages = chosen.stages.value();
    const Kernel kernel{kernel_name(type, chosen), DmmaGeometry::threads, geometry.shared_bytes(stages),
                        tiling(type, chosen)};
    const auto both = [](Extent extent) { return nlohmann::json{{"m", extent.m}, {"n", extent.n}}; };
    nlohmann::json values{
        {"name", kernel.name},
        {"scheduler", scheduler_values(type, target)},
        {"launch_bound", kernel.threads * geometry.resident_blocks(stages)},
        {"producer_registers", type.indexed ? 56 : 24},
        {"consumer_registers", type.indexed                            ? 224
                               : geometry.resident_blocks(stages) == 2 ? 104
                                                                       : 240},
        {"tile", both(chosen.tile.value())},
        {"depth", chosen.depth.value()},
        {"cluster", both(chosen.cluster.value())},
        {"step_k", geometry.step_k()},
        {"team_rows", geometry.team_rows()},
        {"warp", both(geometry.warp.value())},
        {"output", name_of(type.output)},
        {"left_k_major", geometry.left.k_major},
        {"right_k_major", geometry.right.k_major},
        {"stages", stages},
        {"ping_pong", geometry.ping_pong},
        {"staging", {{"offset", geometry.staging_offset(stages)}, {"stride", geometry.staging_bytes()}}},
        {"barriers_offset", geometry.barriers_offset(stages)}};
    values.update(part_values(geometry));
    return {kernel, "gemm/dmma.cu.j2", values.dump()};
  }

  const Searches& searches(bool is_refining) const override {
    static const Searches first{
        {"MacroTile",
         {"128x128", "128x64", "64x128", "64x64", "128x32", "64x32", "32x64", "32x32", "64x16", "32x16"}},
        {"ClusterSplitU", {"1"}}};
    static const Searches then{{"ClusterSplitU", {"1"}}};
    return is_refining ? then : first;
  }
};

}  // namespace

const KernelFamily& dmma_family() {
  static const DmmaFamily family;
  return family;
}

}  // namespace tilesmith
