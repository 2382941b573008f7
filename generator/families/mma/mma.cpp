#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/indexed.hpp"
#include "generator/families/mma/mma_values.hpp"
#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

constexpr int usual_stages = 4;

Extent legal_tile(Extent wanted, const ProblemType& type) {
  if (is_low_precision(type.a))
    return {nearest_legal(wanted.m, {16, 32, 64, 128, 256}), nearest_legal(wanted.n, {16, 32, 64, 128, 256})};
  return {nearest_legal(wanted.m, {32, 64, 128}), nearest_legal(wanted.n, {16, 32, 64, 128})};
}

Part main_loop_of(const MmaGeometry& geometry) {
  if (geometry.prefetches()) return {"PrefetchingMmaLoop", "tsm/mainloops/mma_prefetching.h"};
  if (geometry.staggers()) return {"StaggeredMmaLoop", "tsm/mainloops/mma_staggered.h"};
  return {geometry.unrolls_steps() ? "UnrolledMmaLoop" : "MmaLoop", "tsm/mainloops/mma.h"};
}

// In tsm/epilogue/warp_store.h.
const char* short_way_of(const MmaGeometry& geometry, DataType output) {
  if (geometry.stores_plainly()) return "FromStaging";
  return geometry.staggers() && output == geometry.sum ? "FromRegisters" : "NoShortWay";
}

class MmaFamily final : public KernelFamily {
 public:
  // Where there is wgmma, the low precisions are left to it.
  bool takes(const ProblemType& type, const Target& target) const override {
    return !(target.has_wgmma && is_low_precision(type.a)) && has_parts(type, &OperandParts::by_threads) &&
           matrix_instruction(type, target).has_value();
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    if (type.indexed) wanted = as_indexed_by_threads(type, wanted);
    wanted.tile = legal_tile(wanted.tile.value(), type);
    const MatrixInstruction instruction = matrix_instruction(type, target).value();
    wanted.depth = legal_mma_depth(wanted.depth.value(), type, instruction);
    if (wanted.stages == 1) wanted.stages = 2;
    wanted.local_splits = legal_local_splits(wanted.local_splits.value_or(1), *wanted.depth, instruction);
    while (wanted.local_splits > 1 && !MmaGeometry(type, wanted, target).fits_registers())
      *wanted.local_splits /= 2;
    wanted.cluster.reset();
    wanted.swapped.reset();
    wanted.ping_pong.reset();
    wanted.cluster_splits.reset();
    if (!wanted.stages)
      wanted.stages = stages_that_fit(MmaGeometry(type, wanted, target), usual_stages, target);
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    const MmaGeometry geometry(type, chosen, target);
    if (!geometry.fits_registers()) return &registers_rule;
    return geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes ? &shared_memory_rule : nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    return {Family::mma,
            type.as_stored(),
            chosen.tile.value(),
            chosen.depth.value(),
            chosen.stages.value(),
            chosen.cluster.value_or(Extent{1, 1}),
            type.formats.compressed_side() == Side::b};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const MmaGeometry geometry(type, chosen, target);
    const Kernel kernel{kernel_name(type, chosen), target.wave_size * geometry.warps(),
                        geometry.shared_bytes(chosen.stages.value()), tiling(type, chosen)};
    nlohmann::json values{
        {"name", kernel.name},
        {"is_indexed", type.indexed},
        {"tile", {{"m", chosen.tile->m}, {"n", chosen.tile->n}}},
        {"depth", chosen.depth.value()},
        {"scheduler", scheduler_values(type, target)},
        {"left", operand_values(geometry.left, target)},
        {"right", operand_values(geometry.right, target)},
        {"instruction", instruction_values(geometry.instruction, target)},
        {"main_loop", main_loop_of(geometry)},
        {"stages", chosen.stages.value()},
        {"local_splits", geometry.local_splits},
        {"sum", name_of(geometry.sum)},
        {"output", name_of(type.output)},
        {"short_way", chosen.is_general() ? short_way_of(geometry, type.output) : "NoShortWay"}};
    for (const char* side : {"left", "right"}) {
      if (type.indexed) values[side].update(Part{"IndexedByThreads", "tsm/operands/indexed/by_threads.h"});
    }
    return {kernel, "gemm/mma.cu.j2", values.dump()};
  }
};

}  // namespace

const KernelFamily& mma_family() {
  static const MmaFamily family;
  return family;
}

}  // namespace tilesmith
