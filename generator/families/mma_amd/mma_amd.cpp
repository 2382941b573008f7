// The mma and mx families on AMD's GPUs, whose main loop is written in the order of its instructions.
#include <nlohmann/json.hpp>

#include "generator/config/keys.hpp"
#include "generator/families/family.hpp"
#include "generator/families/indexed.hpp"
#include "generator/families/mma/mma_values.hpp"
#include "generator/families/mma_amd/amd_geometry.hpp"
#include "generator/families/parts.hpp"

namespace tilesmith {
namespace {

bool is_moved(const Parameters& chosen, Side side, const Target& target) {
  return route_of(chosen, side, target) == AmdOperand::Route::data_mover;
}

// Only the Tensor Data Mover multicasts, and to at most 5 blocks.
std::optional<Extent> legal_cluster(const Parameters& wanted, const Target& target) {
  constexpr int most_side = 4;
  constexpr int most_blocks = 8;
  if (!wanted.cluster || !(is_moved(wanted, Side::a, target) || is_moved(wanted, Side::b, target)))
    return std::nullopt;
  const int m = std::min(wanted.cluster->m, most_side);
  const Extent cluster{m, std::min({wanted.cluster->n, most_side, most_blocks / m})};
  return cluster.area() > 1 ? std::optional(cluster) : std::nullopt;
}

// A name says only what differs from what the other values imply, so that one kernel has one name.
void leave_out_implied(const ProblemType& type, Parameters& chosen, const AmdParameters& in_effect,
                       const Target& target) {
  const auto is_alike = [&](const Parameters& shorter) {
    if (amd_matrix_instruction(type, shorter, target).step_k() * shorter.local_splits.value_or(1) >
        shorter.depth)
      return false;
    const std::optional<AmdGeometry> geometry = AmdGeometry::of(type, shorter, target);
    return geometry && geometry->in_effect() == in_effect;
  };
  chosen.amd = {.moved_operands = in_effect.moved_operands};
  if (is_alike(chosen)) return;
  chosen.amd = in_effect;
  for (auto key = amd_keys().rbegin(); key != amd_keys().rend(); ++key) {
    Parameters shorter = chosen;
    key->field.parse("auto")(shorter);
    if (shorter != chosen && is_alike(shorter)) chosen = shorter;
  }
}

Parameters legal_parameters(const ProblemType& type, Parameters wanted, const Target& target) {
  if (type.indexed) wanted = as_indexed_by_threads(type, wanted);
  const auto in_sixteens = [](int side) { return std::clamp((side + 8) / 16 * 16, 16, 512); };
  wanted.tile = {in_sixteens(wanted.tile->m), in_sixteens(wanted.tile->n)};
  wanted.cluster = legal_cluster(wanted, target);
  wanted.swapped.reset();
  wanted.ping_pong.reset();
  wanted.cluster_splits.reset();

  const MatrixInstruction instruction = amd_matrix_instruction(type, wanted, target);
  wanted.depth = legal_mma_depth(wanted.depth.value(), type, instruction);
  // The Tensor Data Mover copies whole blocks of a 2:4 operand.
  if (type.is_24() && is_moved(wanted, type.formats.compressed_side(), target))
    wanted.depth = std::max<int>(*wanted.depth, tsm::sparse24::Layout{bytes_of(type.a)}.block().value);
  wanted.local_splits = legal_local_splits(wanted.local_splits.value_or(1), *wanted.depth, instruction);
  std::optional<AmdGeometry> geometry = AmdGeometry::of(type, wanted, target);
  while (!(geometry && geometry->fits_registers()) && wanted.local_splits > 1) {
    *wanted.local_splits /= 2;
    geometry = AmdGeometry::of(type, wanted, target);
  }
  wanted.stages = geometry ? geometry->stages : wanted.stages.value_or(2);
  if (geometry && wanted.amd != AmdParameters{})
    leave_out_implied(type, wanted, geometry->in_effect(), target);
  return wanted;
}

Part reader_of(const AmdOperand& operand) {
  switch (operand.reader) {
    case AmdOperand::Reader::mn_major: return {"MnMajorReader", "tsm/operands/amd/mn_major_reader.h"};
    case AmdOperand::Reader::transposing:
      return {"TransposingReader", "tsm/operands/amd/transposing_reader.h"};
    case AmdOperand::Reader::sparse24: return {"Sparse24Reader", "tsm/operands/amd/sparse24_reader.h"};
    case AmdOperand::Reader::mx: return {"MxReader", "tsm/operands/amd/mx_reader.h"};
    case AmdOperand::Reader::k_major: break;
  }
  return {"KMajorReader", "tsm/operands/amd/k_major_reader.h"};
}

nlohmann::json lines_values(const tsm::SwizzledLines& lines) {
  return {{"kind", "SwizzledLines"}, {"sizes", {lines.length, lines.bank_bytes}}};
}
nlohmann::json lines_values(const tsm::PitchedLines& lines) {
  return {{"kind", "PitchedLines"}, {"sizes", {lines.pitch, lines.gap_lines, lines.gap}}};
}
nlohmann::json lines_values(const tsm::BlockedLines& lines) {
  return {{"kind", "BlockedLines"}, {"sizes", {lines.length}}};
}

nlohmann::json staged_values(const AmdOperand& operand) {
  const OperandParts& parts = operand_parts(operand.format);
  const bool by_data_mover = operand.route == AmdOperand::Route::data_mover;
  const nlohmann::json load_options{operand.load_bytes, operand.route == AmdOperand::Route::direct};
  const bool is_mx = operand.reader == AmdOperand::Reader::mx;
  return {
      {"type", is_mx ? "Mx<quantised::Codes::" + name_of(operand.coding.codes) + ">" : name_of(operand.type)},
      {"axis", operand.side == Side::a ? "m" : "n"},
      {"k_major", operand.k_major},
      {"wave_rows", operand.wave_rows},
      {"vector_width", operand.vector_width},
      {"bytes", operand.bytes()},
      {"lines", std::visit([](const auto& lines) { return lines_values(lines); }, operand.lines)},
      {"copies", by_data_mover ? parts.by_data_mover : parts.by_buffer_loads},
      {"copy_options", by_data_mover ? nlohmann::json::array() : load_options},
      {"reader", reader_of(operand)}};
}

class AmdMmaFamily : public KernelFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return has_parts(type, &OperandParts::by_buffer_loads) && matrix_instruction(type, target).has_value();
  }

  // A sweep asks the same for each of its sizes, and each answer takes a dozen searches among the layouts of
  // waves.
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    constexpr std::size_t most_remembered = 1 << 16;
    thread_local std::map<std::tuple<std::string, ProblemType, Parameters>, Parameters> known;
    if (known.size() == most_remembered) known.clear();
    const std::tuple key{target.name, type, wanted};
    if (const auto found = known.find(key); found != known.end()) return found->second;
    return known.emplace(key, legal_parameters(type, wanted, target)).first->second;
  }

  Parameters spelled_out(const ProblemType& type, const Parameters& chosen,
                         const Target& target) const override {
    Parameters whole = chosen;
    whole.amd = AmdGeometry::of(type, chosen, target).value().in_effect();
    if (whole.amd.moved_operands > 0) whole.cluster = chosen.cluster.value_or(Extent{1, 1});
    return whole;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    const std::optional<AmdGeometry> geometry = AmdGeometry::of(type, chosen, target);
    if (!geometry || !geometry->fits_registers()) return &registers_rule;
    return geometry->shared_bytes() > target.shared_bytes ? &shared_memory_rule : nullptr;
  }

  bool only_spills(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const std::optional<AmdGeometry> geometry = AmdGeometry::of(type, chosen, target);
    return geometry && !geometry->fits_registers() && geometry->shared_bytes() <= target.shared_bytes;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    return mma_family().tiling(type, chosen);
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen, const Target& target) const override {
    const AmdGeometry geometry = AmdGeometry::of(type, chosen, target).value();
    const Kernel kernel{kernel_name(type, chosen), geometry.threads(), geometry.shared_bytes(),
                        tiling(type, chosen)};
    const Extent cluster = kernel.tiling->cluster;
    nlohmann::json values{
        {"name", kernel.name},
        {"is_indexed", type.indexed},
        {"threads", kernel.threads},
        {"tile", {{"m", chosen.tile->m}, {"n", chosen.tile->n}}},
        {"depth", chosen.depth.value()},
        {"cluster", {{"m", cluster.m}, {"n", cluster.n}}},
        {"scheduler",
         scheduler_values(type, target, type.routed ? "" : ", " + std::to_string(geometry.chiplets))},
        {"left", staged_values(geometry.left)},
        {"right", staged_values(geometry.right)},
        {"instruction", instruction_values(geometry.instruction, target)},
        {"holds_sums", geometry.holds_sums()},
        {"stages", geometry.stages},
        {"loads_ahead", geometry.loads_ahead},
        {"reads_ahead", geometry.reads_ahead},
        {"local_splits", geometry.local_splits},
        {"sum", name_of(type.sum())},
        {"output", name_of(type.output)}};
    for (const char* side : {"left", "right"}) {
      if (!type.indexed) continue;
      values[side].update({{"copies", Part{"IndexedByLoads", "tsm/operands/amd/indexed_loaded.h"}},
                           {"copy_options", nlohmann::json::array()}});
    }
    return {kernel, "gemm/mma_amd.cu.j2", values.dump()};
  }

  const Searches& searches(bool is_refining) const override {
    static const Searches at_first{
        {"MacroTile", {"256x256", "256x224", "224x256", "256x192", "192x256", "256x128", "128x256", "192x192",
                       "192x128", "128x192", "160x128", "128x160", "128x128", "128x96",  "96x128",  "96x96",
                       "256x64",  "64x256",  "128x64",  "64x128",  "96x64",   "64x96",   "128x32",  "32x128",
                       "64x64",   "64x32",   "32x64",   "128x16",  "16x128",  "64x16",   "16x64",   "32x32"}},
        {"ClusterDim", {"1x1"}},
        {"PingPong", {"false"}},
        {"ClusterSplitU", {"1"}}};
    static const Searches on_the_fastest{{"Stages", {"1", "2", "3"}}, {"ClusterDim", {"2x1", "1x2", "2x2"}}};
    return is_refining ? on_the_fastest : at_first;
  }
};

// The same loop, on the instructions that take two MX operands as they are.
class MxFamily final : public AmdMmaFamily {
 public:
  // A routed tile may start within a unit of scales.
  bool takes(const ProblemType& type, const Target& target) const override {
    return type.formats.are_quantised() && !type.routed && AmdMmaFamily::takes(type, target);
  }

  // 4-bit codes are rearranged on their way to the stage.
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.amd.moved_operands = wanted.amd.direct_operands = std::nullopt;
    return AmdMmaFamily::legalise(type, wanted, target);
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    Tiling own = AmdMmaFamily::tiling(type, chosen);
    own.family = Family::mx;
    return own;
  }
};

}  // namespace

const KernelFamily& mx_family() {
  static const MxFamily family;
  return family;
}

const KernelFamily& amd_mma_family() {
  static const AmdMmaFamily family;
  return family;
}

}  // namespace tilesmith
