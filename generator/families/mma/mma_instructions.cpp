#include "generator/families/mma/mma_instructions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <vector>

#include "generator/families/family.hpp"
#include "tsm/formats/mx.h"

namespace tilesmith {
namespace {

using enum tsm::ElementType;
using enum InstructionSet;

// e4m3 and e4m3fnuz stand for every pair of 8-bit floats of their kind, whose names fill the {}. Of a type's
// builtins of one side, the usual one comes first.
struct Builtin {
  std::vector<InstructionSet> sets;
  DataType element;
  bool is_sparse;
  int k;
  std::string_view call;
  int side = 16;
};

const std::vector<Builtin>& builtins() {
  static const std::vector<Builtin> all{
      {{cdna4}, f16, false, 32, "mfma_f32_16x16x32_f16($a, $b, d, 0, 0, 0)"},
      {{cdna4}, bf16, false, 32, "mfma_f32_16x16x32_bf16($a, $b, d, 0, 0, 0)"},
      {{cdna1, cdna2, cdna3, cdna4}, f16, false, 16, "mfma_f32_16x16x16f16($a, $b, d, 0, 0, 0)"},
      {{cdna2, cdna3, cdna4}, bf16, false, 16, "mfma_f32_16x16x16bf16_1k($a, $b, d, 0, 0, 0)"},
      {{cdna1}, bf16, false, 8, "mfma_f32_16x16x8bf16($a, $b, d, 0, 0, 0)"},
      {{cdna1, cdna2}, i8, false, 16, "mfma_i32_16x16x16i8($a, $b, d, 0, 0, 0)"},
      {{cdna3, cdna4}, i8, false, 32, "mfma_i32_16x16x32_i8($a, $b, d, 0, 0, 0)"},
      {{cdna4}, e4m3, false, 32, "mfma_f32_16x16x32_{}($a, $b, d, 0, 0, 0)"},
      {{cdna3}, e4m3fnuz, false, 32, "mfma_f32_16x16x32_{}($a, $b, d, 0, 0, 0)"},
      {{cdna3}, tf32, false, 8, "mfma_f32_16x16x8_xf32($a, $b, d, 0, 0, 0)"},
      {{cdna1, cdna2, cdna3, cdna4}, f32, false, 4, "mfma_f32_16x16x4f32($a, $b, d, 0, 0, 0)"},
      {{cdna2, cdna3, cdna4}, f64, false, 4, "mfma_f64_16x16x4f64($a, $b, d, 0, 0, 0)"},
      {{cdna3, cdna4}, f16, true, 32, "smfmac_f32_16x16x32_f16($a, $b, d, index, 0, 0)"},
      {{cdna3, cdna4}, bf16, true, 32, "smfmac_f32_16x16x32_bf16($a, $b, d, index, 0, 0)"},
      {{cdna3, cdna4}, i8, true, 64, "smfmac_i32_16x16x64_i8($a, $b, d, index, 0, 0)"},
      {{cdna3}, e4m3fnuz, true, 64, "smfmac_f32_16x16x64_{}($a, $b, d, index, 0, 0)"},
      {{cdna4}, e4m3, true, 64, "smfmac_f32_16x16x64_{}($a, $b, d, index, 0, 0)"},

      {{cdna4}, f16, false, 16, "mfma_f32_32x32x16_f16($a, $b, d, 0, 0, 0)", 32},
      {{cdna4}, bf16, false, 16, "mfma_f32_32x32x16_bf16($a, $b, d, 0, 0, 0)", 32},
      {{cdna1, cdna2, cdna3, cdna4}, f16, false, 8, "mfma_f32_32x32x8f16($a, $b, d, 0, 0, 0)", 32},
      {{cdna2, cdna3, cdna4}, bf16, false, 8, "mfma_f32_32x32x8bf16_1k($a, $b, d, 0, 0, 0)", 32},
      {{cdna1}, bf16, false, 4, "mfma_f32_32x32x4bf16($a, $b, d, 0, 0, 0)", 32},
      {{cdna1, cdna2}, i8, false, 8, "mfma_i32_32x32x8i8($a, $b, d, 0, 0, 0)", 32},
      {{cdna3, cdna4}, i8, false, 16, "mfma_i32_32x32x16_i8($a, $b, d, 0, 0, 0)", 32},
      {{cdna4}, e4m3, false, 16, "mfma_f32_32x32x16_{}($a, $b, d, 0, 0, 0)", 32},
      {{cdna3}, e4m3fnuz, false, 16, "mfma_f32_32x32x16_{}($a, $b, d, 0, 0, 0)", 32},
      {{cdna3}, tf32, false, 4, "mfma_f32_32x32x4_xf32($a, $b, d, 0, 0, 0)", 32},
      {{cdna1, cdna2, cdna3, cdna4}, f32, false, 2, "mfma_f32_32x32x2f32($a, $b, d, 0, 0, 0)", 32},
      {{cdna3, cdna4}, f16, true, 16, "smfmac_f32_32x32x16_f16($a, $b, d, index, 0, 0)", 32},
      {{cdna3, cdna4}, bf16, true, 16, "smfmac_f32_32x32x16_bf16($a, $b, d, index, 0, 0)", 32},
      {{cdna3, cdna4}, i8, true, 32, "smfmac_i32_32x32x32_i8($a, $b, d, index, 0, 0)", 32},
      {{cdna3}, e4m3fnuz, true, 32, "smfmac_f32_32x32x32_{}($a, $b, d, index, 0, 0)", 32},
      {{cdna4}, e4m3, true, 32, "smfmac_f32_32x32x32_{}($a, $b, d, index, 0, 0)", 32},

      {{rdna3}, f16, false, 16, "wmma_f32_16x16x16_f16_w32($a, $b, d)"},
      {{rdna3}, bf16, false, 16, "wmma_f32_16x16x16_bf16_w32($a, $b, d)"},
      {{rdna3}, i8, false, 16, "wmma_i32_16x16x16_iu8_w32(true, $a, true, $b, d, false)"},

      {{rdna4}, f16, false, 16, "wmma_f32_16x16x16_f16_w32_gfx12($a, $b, d)"},
      {{rdna4}, bf16, false, 16, "wmma_f32_16x16x16_bf16_w32_gfx12($a, $b, d)"},
      {{rdna4}, i8, false, 16, "wmma_i32_16x16x16_iu8_w32_gfx12(true, $a, true, $b, d, false)"},
      {{rdna4}, e4m3, false, 16, "wmma_f32_16x16x16_{}_w32_gfx12($a, $b, d)"},
      {{rdna4}, f16, true, 32, "swmmac_f32_16x16x32_f16_w32($a, $b, d, index)"},
      {{rdna4}, bf16, true, 32, "swmmac_f32_16x16x32_bf16_w32($a, $b, d, index)"},
      {{rdna4}, i8, true, 32, "swmmac_i32_16x16x32_iu8_w32(true, $a, true, $b, d, index, false)"},
      {{rdna4}, e4m3, true, 32, "swmmac_f32_16x16x32_{}_w32($a, $b, d, index)"},

      // No public source agrees with another on the index of its 8-bit SWMMAC, so that is left out.
      {{gfx1250}, f16, false, 32, "wmma_f32_16x16x32_f16(false, $a, false, $b, 0, d, false, false)"},
      {{gfx1250}, bf16, false, 32, "wmma_f32_16x16x32_bf16(false, $a, false, $b, 0, d, false, false)"},
      {{gfx1250}, i8, false, 64, "wmma_i32_16x16x64_iu8(true, $a, true, $b, d, false, false)"},
      {{gfx1250}, e4m3, false, 64, "wmma_f32_16x16x64_{}($a, $b, 0, d, false, false)"},
      {{gfx1250}, f32, false, 4, "wmma_f32_16x16x4_f32(false, $a, false, $b, 0, d, false, false)"},
      {{gfx1250}, f16, true, 64, "swmmac_f32_16x16x64_f16(false, $a, false, $b, d, index, false, false)"},
      {{gfx1250}, bf16, true, 64, "swmmac_f32_16x16x64_bf16(false, $a, false, $b, d, index, false, false)"},
  };
  return all;
}

std::string_view twin_of(InstructionSet set) {
  switch (set) {
    case mma_sync: return "nvidia";
    case rdna3: return "rdna3";
    case rdna4: return "rdna4";
    case gfx1250: return "gfx1250";
    default: return "cdna";
  }
}

std::optional<MatrixInstruction> amd_instruction(DataType left, DataType right, bool is_sparse,
                                                 const Target& target, InstructionShape wanted) {
  const auto likeness = [&](const Builtin& of) {
    return std::pair(of.side == wanted.side, of.k == wanted.k);
  };
  const Builtin* best = nullptr;
  for (const Builtin& builtin : builtins()) {
    if ((builtin.element != left && builtin.element != partner_of(left)) || builtin.is_sparse != is_sparse ||
        std::ranges::count(builtin.sets, target.instructions) == 0)
      continue;
    if (best == nullptr || likeness(builtin) > likeness(*best)) best = &builtin;
  }
  if (best == nullptr) return std::nullopt;
  const auto word = [&](DataType type) { return type == best->element ? "fp8" : "bf8"; };
  const std::string pair = fmt::format("{}_{}", word(left), word(right));
  const int parts = target.instructions == rdna3 ? 1 : target.wave_size / best->side;
  return MatrixInstruction{left,
                           right,
                           is_sparse,
                           best->k,
                           fmt::format(fmt::runtime(best->call), pair),
                           best->side,
                           parts,
                           twin_of(target.instructions),
                           best->side,
                           std::max(1, 16 * parts / bytes_of(left) / best->k)};
}

// The formats are numbered alike on both targets. $a and $b end with their scales.
std::optional<MatrixInstruction> mx_instruction(const ProblemType& type, const Target& target) {
  const auto format_of = [](const Coding& coding) {
    static const std::map<Codes, int> formats{{Codes::e4m3, 0}, {Codes::e5m2, 1}, {Codes::e2m1, 4}};
    const bool is_mx = formats.contains(coding.codes) && coding == tsm::quantised::mx_layout(coding.codes);
    return is_mx ? std::optional(formats.at(coding.codes)) : std::nullopt;
  };
  const std::optional<int> a = format_of(type.coding_a);
  const std::optional<int> b = format_of(type.coding_b);
  // bf16 holds their values, and f16 would round them.
  if (!a || !b || type.a != bf16 || (target.instructions != cdna4 && target.instructions != gfx1250))
    return std::nullopt;
  const std::string_view call =
      target.instructions == cdna4
          ? "mfma_scale_f32_16x16x128_f8f6f4($a, $b, d, {0}, {1}, 0, a[A - 1], 0, b[B - 1])"
          : "wmma_scale_f32_16x16x128_f8f6f4({0}, $a, {1}, $b, 0, d, 0, 0, a[A - 1], 0, 0, b[B - 1], false, "
            "false)";
  return MatrixInstruction{.left = e4m3,
                           .right = e4m3,
                           .is_sparse = false,
                           .k = tsm::quantised::block_k,
                           .call = fmt::format(fmt::runtime(call), *a, *b),
                           .columns = 16,
                           .parts = target.wave_size / 16,
                           .twin = twin_of(target.instructions),
                           .is_mx = true};
}

// Ada's instructions for 8-bit floats sum in about 14 bits, and Hopper runs them as f16 anyway. So they are
// taken as f16.
std::optional<MatrixInstruction> nvidia_instruction(DataType element, bool is_sparse) {
  if (element == f64) return MatrixInstruction{f64, f64, false, 8, "", 8, 0, twin_of(mma_sync)};
  if (!TypeList(f16, bf16, tf32, i8).contains(element)) return std::nullopt;
  const int k = (is_sparse ? 64 : 32) / bytes_of(element);
  const std::string types =
      element == i8 ? "s32.s8.s8.s32" : fmt::format("f32.{0}.{0}.f32", name_of(element));
  return MatrixInstruction{element,
                           element,
                           is_sparse,
                           k,
                           fmt::format("mma{}.sync.aligned.m16n8k{}.row.col.{}",
                                       is_sparse ? ".sp::ordered_metadata" : "", k, types),
                           8,
                           0,
                           twin_of(mma_sync)};
}

}  // namespace

std::optional<MatrixInstruction> matrix_instruction(const ProblemType& type, const Target& target,
                                                    InstructionShape wanted) {
  if (type.formats.are_quantised()) return mx_instruction(type, target);
  const Side left_side = type.formats.compressed_side();
  const DataType left = real_type(type.element(left_side));
  const DataType right = real_type(type.element(other_side(left_side)));
  // Where the f64 units match the peak of the f32 ones, they take far fewer instructions.
  const auto wider = [&](DataType element) {
    const DataType widened = row_of(element).widened;
    return widened == f64 && !target.has_fast_f64 ? element : widened;
  };
  for (const bool is_sparse : {type.is_24(), false}) {
    for (const auto& [first, second] : {std::pair{left, right}, {wider(left), wider(right)}}) {
      auto found = target.instructions == mma_sync
                       ? nvidia_instruction(first, is_sparse)
                       : amd_instruction(first, second, is_sparse, target, wanted);
      if (found) return found;
    }
  }
  return std::nullopt;
}

// Deeper stages would unroll into more loads than there are registers. A 2:4 one has whole words of metadata.
int legal_mma_depth(int wanted, const ProblemType& type, const MatrixInstruction& instruction) {
  if (type.formats.are_quantised()) return tsm::quantised::block_k;
  const int size = bytes_of(type.a);
  const int least = !type.is_24() ? std::max(instruction.step_k(), 16 / size) : size == 4 ? 32 : 64;
  return std::max(least, std::min(nearest_legal(wanted, {8, 16, 32, 64, 128, 256}), 256 / size));
}

int legal_local_splits(int wanted, int depth, const MatrixInstruction& instruction) {
  return static_cast<int>(std::bit_floor<unsigned>(std::min(wanted, depth / instruction.step_k())));
}

}  // namespace tilesmith
