// What selects a kernel apart from the size.
#pragma once

#include "runtime/model/epilogues/epilogue.hpp"
#include "runtime/model/operand_formats.hpp"
#include "runtime/model/quantisation.hpp"

namespace tilesmith {

// "f16, bf16 or f32"
std::string list_of(const TypeList& types);

struct ProblemType {
  DataType a = DataType::f16;  // as it is multiplied, and so is B
  DataType b = a;
  DataType output = DataType::f16;
  bool trans_a = false;
  bool trans_b = false;
  OperandFormats formats = {};
  bool fast_sums = false;  // sums of 8-bit floats need not be promoted
  bool grouped = false;    // several products share a launch
  int zero_tenths = 0;     // if a format varies with them. Tuned shapes differ by them, but kernels do not
  Epilogue epilogue = {};  // a kernel's type has one only if it is compiled in
  Coding coding_a = {};    // of a quantised operand. A simt kernel reads any, and has none
  Coding coding_b = {};
  bool routed = false;  // its batches are experts, whose columns of one B and one D only the device knows
  bool quantises_d = false;  // as tokens. A second pass does it for a kernel whose type does not say so
  Pattern pattern = Pattern::whole;  // a launch argument: tuned shapes differ by it, but kernels do not
  bool indexed = false;              // its dimensions each run over several indices of tensors

  DataType element(Side side) const { return side == Side::a ? a : b; }
  const Coding& coding(Side side) const { return side == Side::a ? coding_a : coding_b; }
  double bytes_per_element(Side side, int tenths_of_zeros = usual_zero_tenths) const;
  void quantise(Side side, const Quantisation& quantisation);
  DataType sum() const { return sum_type(a); }
  bool has_one_rectangle() const { return !grouped && !routed; }  // of tiles, for each launch
  bool may_be_indexed() const;
  ProblemType without_indices() const;
  bool admits(Pattern some) const;
  bool is_24() const { return formats.has(OperandFormat::sparse24); }
  bool is_promoted() const { return is_fp8(a) && !fast_sums; }

  // As the caller has it, but that compression leaves an operand K-major.
  bool k_major(Side side) const {
    return formats.is_compressed(side) || (side == Side::a ? trans_a : !trans_b);
  }

  // As kernels see it. wgmma transposes only 16-bit floats, so operands of the other low precisions are first
  // copied K-major, unless the kernel is a transposing one. So is one beside a quantised operand.
  bool stored_k_major(Side side) const {
    return k_major(side) || formats.are_quantised() ||
           (is_low_precision(element(side)) && !is_float16(element(side)));
  }
  ProblemType as_stored() const;
  ProblemType as_laid_out() const;  // with the transposes of k_major()
  ProblemType of_kernel() const;    // as stored, at any share of zeros, with no epilogue and no pattern

  // Without the quantised operands that a kernel of this family cannot decode. Those are decoded into the
  // workspace first, and are dense from there on.
  ProblemType as_read_by(Family family) const;

  // Without what only some families care about.
  ProblemType elements() const {
    return {.a = a, .b = b, .output = output, .formats = formats, .routed = routed, .indexed = indexed};
  }

  std::string transposes() const { return {trans_a ? 'T' : 'N', trans_b ? 'T' : 'N'}; }
  std::string inputs() const { return name_of(a) + (b != a ? name_of(b) : ""); }
  std::string describe() const;

  // Why no kernel can be made for it; empty if one can.
  std::string objection() const;

  auto operator<=>(const ProblemType&) const = default;
};

}  // namespace tilesmith
