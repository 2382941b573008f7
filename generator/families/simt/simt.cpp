#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

class SimtFamily final : public KernelFamily {
 public:
  bool takes(const ProblemType& /*type*/, const Target& /*target*/) const override { return true; }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.tile = {nearest_legal(wanted.tile->m, {64, 128}), nearest_legal(wanted.tile->n, {64, 128})};
    // Wider sums would not fit the registers.
    if (bits_of(type.sum()) > 32) wanted.tile = {64, 64};
    wanted.depth = nearest_legal(wanted.depth.value(), {8, 16, 32});
    // Two k-blocks of c64 pass 64 KiB.
    if (2 * (64 + tsm::run_length) * *wanted.depth * bytes_of(type.sum()) > target.shared_bytes)
      wanted.depth = 16;
    wanted.stages.reset();
    wanted.cluster.reset();
    wanted.swapped.reset();
    wanted.ping_pong.reset();
    wanted.cluster_splits.reset();
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& /*type*/, const Parameters& /*chosen*/,
                          const Target& /*target*/) const override {
    return nullptr;
  }

  bool interleaves_halves(const ProblemType& /*type*/, const Parameters& /*wanted*/) const override {
    return true;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    Tiling tiling;
    tiling.type = type.elements();
    tiling.tile = chosen.tile.value();
    tiling.depth = chosen.depth.value();
    return tiling;
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const Extent tile = chosen.tile.value();
    const auto operand = [&](Side side) {
      nlohmann::json values = operand_parts(type.formats.of(side)).by_element;
      values["type"] = name_of(type.element(side));
      return values;
    };

    KernelPlan plan;
    plan.kernel.name = kernel_name(type, chosen);
    plan.kernel.threads = 256;
    plan.kernel.shared_bytes =
        (tile.m + tile.n + 2 * tsm::run_length) * chosen.depth.value() * bytes_of(type.sum());
    plan.kernel.tiling = tiling(type, chosen);
    plan.template_file = "gemm/simt.cu.j2";
    plan.values =
        nlohmann::json{{"name", plan.kernel.name},
                       {"scheduler", scheduler_values(type.elements(), target)},
                       {"sum", name_of(type.sum())},
                       {"output", name_of(type.output)},
                       {"tile", {{"m", tile.m}, {"n", tile.n}}},
                       {"depth", chosen.depth.value()},
                       {"a", operand(Side::a)},
                       {"b", operand(Side::b)},
                       {"interleaves_halves", compiled_epilogue(type, chosen).gating() == Gating::halves}}
            .dump();
    return plan;
  }
};

}  // namespace

const KernelFamily& simt_family() {
  static const SimtFamily family;
  return family;
}

}  // namespace tilesmith
