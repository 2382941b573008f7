#include "generator/families/mma_values.hpp"

#include <nlohmann/json.hpp>

namespace tilesmith {

nlohmann::json operand_values(const MmaOperand& operand, bool is_along_m, const Target& target) {
  return {{"type", name_of(operand.type)},
          {"axis", is_along_m ? "m" : "n"},
          {"rows", operand.rows},
          {"warp_rows", operand.warp_rows},
          {"k_major", operand.k_major},
          {"is_sparse", operand.is_sparse},
          {"pitch", operand.pitch(target)},
          {"bytes", operand.bytes(target)},
          {"band", operand.band},
          {"is_moved", operand.is_moved},
          {"is_swizzled", operand.is_swizzled(target)}};
}

nlohmann::json instruction_values(const MatrixInstruction& instruction, const Target& target) {
  using enum Architecture;
  const Architecture architecture = target.architecture;
  std::string layout = "NvidiaLayout<Left, is_sparse>";
  if (target.is_amd()) {
    // A lane's sums lie in neighbouring rows, or else the lanes of a column take turns.
    const int column_lanes = target.wave_size() / 16;
    const bool take_turns = architecture == rdna3 || instruction.left == DataType::f64;
    layout = "AmdLayout<Left, is_sparse";
    for (const int value : {instruction.k, instruction.parts, take_turns ? 1 : 16 / column_lanes,
                            take_turns ? column_lanes : 1})
      layout += ", " + std::to_string(value);
    layout += ">";
  }
  const char* const unit = !target.is_amd()          ? "nvidia"
                           : architecture == rdna3   ? "rdna3"
                           : architecture == rdna4   ? "rdna4"
                           : architecture == gfx1250 ? "gfx1250"
                                                     : "cdna";
  return {{"left", name_of(instruction.left)},
          {"right", name_of(instruction.right)},
          {"sum", name_of(instruction.sum())},
          {"is_sparse", instruction.is_sparse},
          {"k", instruction.k},
          {"call", instruction.call},
          {"layout", layout},
          {"unit", unit}};
}

}  // namespace tilesmith
