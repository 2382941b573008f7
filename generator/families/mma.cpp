#include <bit>
#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"
#include "generator/families/mma_values.hpp"

namespace tilesmith {
namespace {

constexpr int nvidia_stages = 4;
constexpr int amd_stages = 2;  // registers hold the slice after them

Extent legal_tile(Extent wanted, const ProblemType& type, const Target& target) {
  const auto in_sixteens = [](int side) { return std::clamp((side + 8) / 16 * 16, 16, 512); };
  if (target.is_amd()) return {in_sixteens(wanted.m), in_sixteens(wanted.n)};
  if (suits_wgmma(type.input))
    return {nearest_legal(wanted.m, {16, 32, 64, 128, 256}), nearest_legal(wanted.n, {16, 32, 64, 128, 256})};
  return {nearest_legal(wanted.m, {32, 64, 128}), nearest_legal(wanted.n, {16, 32, 64, 128})};
}

// Deeper stages would unroll into more loads than there are registers. A 2:4 one has whole words of metadata.
int legal_depth(int wanted, const ProblemType& type, const MatrixInstruction& instruction) {
  const int size = bytes_of(type.input);
  const int least = type.sparse == Sparsity::none ? instruction.step_k() : size == 4 ? 32 : 64;
  return std::max(least, std::min(nearest_legal(wanted, {8, 16, 32, 64, 128, 256}), 256 / size));
}

class MmaFamily final : public KernelFamily {
 public:
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.tile = legal_tile(wanted.tile.value(), type, target);
    const MatrixInstruction instruction = matrix_instruction(type, target).value();
    if (target.architecture != Architecture::gfx1250) wanted.moved_operands.reset();
    wanted.depth = legal_depth(wanted.depth.value(), type, instruction);
    // The Tensor Data Mover copies whole blocks of a 2:4 operand.
    if (is_moved(wanted, type.sparse))
      wanted.depth = std::max<int>(*wanted.depth, tsm::sparse24::Layout{bytes_of(type.input)}.block().value);
    // A single stage needs registers to hold the next slice.
    if (wanted.stages == 1 && (!target.is_amd() || wanted.moved_operands > 0)) wanted.stages = 2;
    wanted.local_splits = std::bit_floor<unsigned>(
        std::min(wanted.local_splits.value_or(1), *wanted.depth / instruction.step_k()));
    while (wanted.local_splits > 1 && !MmaGeometry(type, wanted, target).fits_registers())
      *wanted.local_splits /= 2;
    wanted.cluster.reset();
    wanted.swapped.reset();
    wanted.ping_pong.reset();
    wanted.cluster_splits.reset();
    if (!wanted.stages)
      wanted.stages = stages_that_fit(MmaGeometry(type, wanted, target),
                                      target.is_amd() ? amd_stages : nvidia_stages, target);
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    const MmaGeometry geometry(type, chosen, target);
    if (!geometry.fits_registers()) return &registers_rule;
    return geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes ? &shared_memory_rule : nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    return {Family::mma,           type.as_stored(), chosen.tile.value(),       chosen.depth.value(),
            chosen.stages.value(), {1, 1},           type.sparse == Sparsity::b};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const MmaGeometry geometry(type, chosen, target);
    const Kernel kernel{kernel_name(type, chosen), target.wave_size() * geometry.warps(),
                        geometry.shared_bytes(chosen.stages.value()), tiling(type, chosen)};
    const nlohmann::json values{
        {"name", kernel.name},
        {"is_amd", target.is_amd()},
        {"instruction", instruction_values(geometry.instruction, target)},
        {"sum", name_of(geometry.sum)},
        {"output", name_of(type.output)},
        {"is_crowded", geometry.is_crowded},
        {"moves", geometry.left.is_moved || geometry.right.is_moved},
        {"is_complex", is_complex(type.input)},
        {"is_expanded", geometry.is_expanded()},
        {"unrolls_steps", geometry.unrolls_steps()},
        {"preloads", geometry.preloads()},
        {"stores_plainly", geometry.stores_plainly()},
        {"staggers", geometry.staggers()},
        {"groups", !type.grouped     ? 1
                   : target.is_amd() ? tsm::most_hip_groups
                                     : tsm::most_groups},
        {"warps", geometry.warps()},
        {"local_splits", geometry.local_splits},
        {"stages", chosen.stages.value()},
        {"depth", chosen.depth.value()},
        {"tile", {{"m", chosen.tile->m}, {"n", chosen.tile->n}}},
        {"left", operand_values(geometry.left, !geometry.swapped, target)},
        {"right", operand_values(geometry.right, geometry.swapped, target)},
        {"staging", {{"lines", geometry.staging_lines()}, {"pitch", geometry.staging_pitch()}}}};
    return {kernel, "mma.cu.j2", values.dump()};
  }
};

}  // namespace

const KernelFamily& mma_family() {
  static const MmaFamily family;
  return family;
}

}  // namespace tilesmith
