#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/parts.hpp"
#include "generator/families/wgmma/wgmma_geometry.hpp"

namespace tilesmith {
namespace {

constexpr Rule too_few_warps{"warp-parts", "each of a tile's 4 or 8 warps needs 16 x 8 sums"};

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
        is_general(chosen.is_general()) {
    // The squarest part reads the least shared memory.
    for (const int down : {1, 2, 4}) {
      const Extent part{team_rows() / down, right.rows * down / 4};
      if (part.m >= 16 && part.n >= 8 && (!warp || part.m + part.n < warp->m + warp->n)) warp = part;
    }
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
  int staging_bytes() const {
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
    const bool has_registers = warp && sum_registers() <= most_sums && is_general;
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
  std::optional<Extent> warp;  // its part of the tile
};

class DmmaFamily final : public KernelFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return target.runs_warp_specialised() && !is_low_precision(type.a) && type.formats.are_dense() &&
           type.has_one_rectangle();
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    const int size = bytes_of(type.a);
    wanted.tile = {nearest_legal(wanted.tile->m, {32, 64, 128}),
                   nearest_legal(wanted.tile->n, {16, 32, 64, 128})};
    wanted.depth = std::min(nearest_legal(wanted.depth.value() * size, {128, 256, 512}) / size, 64);
    wanted.cluster = legal_cluster(wanted.cluster.value());
    wanted.swapped.reset();
    wanted.cluster_splits = wanted.local_splits = std::nullopt;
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
    const nlohmann::json values{
        {"name", kernel.name},
        {"scheduler", scheduler_values(type, target)},
        {"launch_bound", kernel.threads * geometry.resident_blocks(stages)},
        {"consumer_registers", geometry.resident_blocks(stages) == 2 ? 104 : 240},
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
