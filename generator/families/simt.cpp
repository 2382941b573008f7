#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"

namespace tilesmith {
namespace {

class SimtFamily final : public KernelFamily {
 public:
  Parameters legalise(const ProblemType& /*type*/, Parameters wanted,
                      const Target& /*target*/) const override {
    wanted.tile = {nearest_legal(wanted.tile->m, {64, 128}), nearest_legal(wanted.tile->n, {64, 128})};
    wanted.depth = nearest_legal(wanted.depth.value(), {8, 16, 32});
    wanted.stages.reset();
    wanted.cluster.reset();
    wanted.swapped.reset();
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& /*type*/, const Parameters& /*chosen*/,
                          const Target& /*target*/) const override {
    return nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    Tiling tiling;
    tiling.type = {type.input, type.output, false, false, type.sparse};
    tiling.tile = chosen.tile.value();
    tiling.depth = chosen.depth.value();
    return tiling;
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen) const override {
    const Extent tile = chosen.tile.value();
    // Padded by one run, so that threads which walk along K write to different banks.
    const Extent pitch{tile.m + tsm::run_length, tile.n + tsm::run_length};
    const auto operand = [&](Sparsity side) {
      return type.sparse == side ? "Sparse24Operand" : "DenseOperand";
    };

    KernelPlan plan;
    plan.kernel.name = kernel_name(type, chosen);
    plan.kernel.threads = 256;
    plan.kernel.shared_bytes = (pitch.m + pitch.n) * chosen.depth.value() * bytes_of(DataType::f32);
    plan.kernel.tiling = tiling(type, chosen);
    plan.template_file = "simt.cu.j2";
    plan.values = nlohmann::json{{"name", plan.kernel.name},
                                 {"input", name_of(type.input)},
                                 {"output", name_of(type.output)},
                                 {"tile", {{"m", tile.m}, {"n", tile.n}}},
                                 {"depth", chosen.depth.value()},
                                 {"pitch", {{"a", pitch.m}, {"b", pitch.n}}},
                                 {"operand", {{"a", operand(Sparsity::a)}, {"b", operand(Sparsity::b)}}}}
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
