#include "generator/families/mma/mma_values.hpp"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/families/parts.hpp"

namespace tilesmith {

nlohmann::json operand_values(const MmaOperand& operand, const Target& target) {
  nlohmann::json values = operand_parts(operand.format).by_threads;
  values.update(
      {{"type", name_of(operand.type)},
       {"axis", operand.side == Side::a ? "m" : "n"},
       {"warp_rows", operand.warp_rows},
       {"lines",
        {operand.k_major, operand.pitch(target), operand.is_swizzled(target), operand.bytes(target)}}});
  return values;
}

nlohmann::json instruction_values(const MatrixInstruction& instruction, const Target& target) {
  const bool lanes_take_turns = instruction.parts == 1 || instruction.left == DataType::f64;
  const int sum_run = lanes_take_turns ? 1 : 256 / target.wave_size;
  const std::string layout = target.is_amd()
                                 ? fmt::format("AmdLayout<is_sparse, {}, {}, {}, {}, {}>", instruction.rows,
                                               instruction.k, instruction.parts, instruction.repeats, sum_run)
                                 : "NvidiaLayout<Left, is_sparse>";
  return {{"template", instruction.is_mx                    ? "instructions/mx_amd.j2"
                       : target.is_amd()                    ? "instructions/mma_amd.j2"
                       : instruction.sum() == DataType::f64 ? "instructions/mma_f64.j2"
                                                            : "instructions/mma_nvidia.j2"},
          {"left", name_of(instruction.left)},
          {"right", name_of(instruction.right)},
          {"sum", name_of(instruction.sum())},
          {"is_sparse", instruction.is_sparse},
          {"k", instruction.k},
          {"call", instruction.call},
          {"layout", layout},
          {"unit", instruction.twin}};
}

}  // namespace tilesmith
