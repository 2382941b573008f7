// Unstructured-sparse weights: on Hopper through wgmma, elsewhere through the mma family's instructions.
#include <algorithm>

#include "generator/families/bitmap/bitmap_geometry.hpp"
#include "generator/families/family.hpp"

namespace tilesmith {
namespace {

using tsm::bitmap::packet_side;

constexpr int most_bitmap_stages = 12;

bool is_warp_specialised(const Parameters& chosen) { return chosen.cluster.has_value(); }

Parameters legal_warp_specialised(const ProblemType& type, Parameters wanted, const Target& target) {
  // A swizzled line has at least 32 bytes.
  const int step = type.k_major(Side::b) ? 8 : 16;
  wanted.tile = {nearest_legal(wanted.tile->m, {packet_side, 2 * packet_side}),
                 std::clamp((wanted.tile->n + step / 2) / step * step, step, 256)};
  wanted.cluster = {1, 1};
  wanted.local_splits = nearest_legal(wanted.local_splits.value_or(1), {1, 2, 4});
  if (!wanted.stages) {
    wanted.stages = most_bitmap_stages;
    wanted.stages = std::min(most_bitmap_stages, BitmapGeometry(type, wanted, target).sparse_stages());
  }
  wanted.stages =
      std::max({2, *wanted.local_splits, *wanted.stages / *wanted.local_splits * *wanted.local_splits});
  return wanted;
}

Parameters legal_portable(const ProblemType& type, Parameters wanted, const Target& target) {
  wanted.tile = {packet_side, nearest_legal(wanted.tile->n, {16, 32, 64})};
  wanted.cluster.reset();
  wanted.cluster_splits.reset();
  wanted.local_splits.reset();
  wanted.prefetch_mib.reset();
  if (!wanted.stages)
    wanted.stages = 2 * PortableBitmap(type, wanted, target).stage_bytes() <= target.shared_bytes ? 2 : 1;
  return wanted;
}

class BitmapFamily final : public KernelFamily {
 public:
  bool takes(const ProblemType& type, const Target& /*target*/) const override {
    return type.formats.a == OperandFormat::packed;
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.depth = packet_side;
    wanted.swapped.reset();
    wanted.ping_pong.reset();
    wanted.amd = {};
    return target.runs_warp_specialised() ? legal_warp_specialised(type, wanted, target)
                                          : legal_portable(type, wanted, target);
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    if (!is_warp_specialised(chosen)) {
      const int bytes = chosen.stages.value() * PortableBitmap(type, chosen, target).stage_bytes();
      return bytes > target.shared_bytes ? &shared_memory_rule : nullptr;
    }
    const BitmapGeometry geometry(type, chosen, target);
    if (geometry.consumers() == 4 && geometry.own_bands() * chosen.tile->n > 64) return &registers_rule;
    return geometry.fits() ? nullptr : &shared_memory_rule;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    Tiling tiling{Family::bitmap, type.of_kernel(), chosen.tile.value(), packet_side, chosen.stages.value()};
    if (!is_warp_specialised(chosen)) return tiling;
    const BitmapGeometry geometry(type, chosen, wgmma_target());
    tiling.b_box = geometry.right.box();
    if (geometry.tma_chunk() != 0) tiling.d_box = {tsm::bitmap::band_rows, geometry.tma_chunk()};
    if (geometry.store) tiling.d_box = geometry.store->piece();
    tiling.cluster_splits = geometry.cluster_splits;
    tiling.local_splits = geometry.local_splits;
    return tiling;
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const std::string name = kernel_name(type, chosen);
    if (!is_warp_specialised(chosen)) {
      const PortableBitmap portable(type, chosen, target);
      return {
          {name, portable.threads(), chosen.stages.value() * portable.stage_bytes(), tiling(type, chosen)},
          "gemm/bitmap_mma.cu.j2",
          portable.values(name)};
    }
    const BitmapGeometry geometry(type, chosen, target);
    return {{name, geometry.threads(), geometry.shared_bytes(), tiling(type, chosen)},
            "gemm/bitmap.cu.j2",
            geometry.values(name)};
  }

  const Searches& searches(bool /*is_refining*/) const override {
    static const Searches own{{"MacroTile",
                               {"128x8", "128x16", "128x32", "128x64", "128x96", "128x128", "128x192",
                                "128x256", "256x8", "256x16", "256x32", "256x64"}},
                              {"DepthU", {"128"}},
                              {"Stages", {}},
                              {"ClusterSplitU", {"1", "2", "4"}},
                              {"ClusterDim", {"1x1"}},
                              {"PingPong", {"false"}},
                              {"LocalSplitU", {"1", "2", "4"}}};
    return own;
  }
};

}  // namespace

const KernelFamily& bitmap_family() {
  static const BitmapFamily family;
  return family;
}

}  // namespace tilesmith
