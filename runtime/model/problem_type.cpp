#include "runtime/model/problem_type.hpp"

namespace tilesmith {

std::string list_of(const TypeList& types) {
  std::string text;
  for (const DataType type : types)
    text += (text.empty() ? "" : type == *std::prev(types.end()) ? " or " : ", ") + name_of(type);
  return text;
}

double ProblemType::bytes_per_element(Side side, int tenths_of_zeros) const {
  if (!formats.is_quantised(side))
    return row_of(formats.of(side)).bytes_per_element(element(side), tenths_of_zeros);
  return coding(side).codes == Codes::none ? 1 : bytes_per_value(coding(side));
}

void ProblemType::quantise(Side side, const Quantisation& quantisation) {
  if (!quantisation) return;
  (side == Side::a ? formats.a : formats.b) = OperandFormat::quantised;
  (side == Side::a ? coding_a : coding_b) = quantisation.coding();
}

bool ProblemType::admits(Pattern some) const {
  if (some == Pattern::whole) return true;
  const bool has_type =
      !is_low_precision(a) || (tsm::is_triangle(some) && is_float16(a) && bits_of(output) >= 16);
  return has_type && formats.are_dense() && has_one_rectangle() && !quantises_d && !indexed;
}

// Threads cannot round tf32 as they copy it, and kernels take 8-bit types only K-major.
bool ProblemType::may_be_indexed() const {
  return a != DataType::tf32 && bits_of(output) >= 16 && (bits_of(a) > 8 || (trans_a && !trans_b)) &&
         formats.are_dense() && has_one_rectangle() && !quantises_d;
}

ProblemType ProblemType::without_indices() const {
  ProblemType plain = *this;
  plain.indexed = false;
  return plain;
}

ProblemType ProblemType::as_read_by(Family family) const {
  // e4m3 would not hold the values.
  if (!formats.are_quantised() || family == Family::simt || family == Family::mx || is_fp8(a)) return *this;
  ProblemType read = *this;
  const bool decodes_one = family == Family::quantised;
  if (formats.is_quantised(Side::a) && !decodes_one) {
    std::tie(read.formats.a, read.trans_a, read.coding_a) = std::tuple(OperandFormat::dense, true, Coding{});
  }
  if (formats.is_quantised(Side::b) && (!decodes_one || formats.is_quantised(Side::a))) {
    std::tie(read.formats.b, read.trans_b, read.coding_b) = std::tuple(OperandFormat::dense, false, Coding{});
  }
  return read;
}

ProblemType ProblemType::as_stored() const {
  ProblemType stored = *this;
  stored.trans_a = stored_k_major(Side::a);
  stored.trans_b = !stored_k_major(Side::b);
  return stored;
}

ProblemType ProblemType::as_laid_out() const {
  ProblemType laid_out = *this;
  laid_out.trans_a = k_major(Side::a);
  laid_out.trans_b = !k_major(Side::b);
  return laid_out;
}

ProblemType ProblemType::of_kernel() const {
  ProblemType stored = as_stored();
  stored.zero_tenths = 0;
  stored.epilogue = {};
  stored.pattern = Pattern::whole;
  return stored;
}

std::string ProblemType::describe() const {
  std::string text =
      name_of(a) + (b != a ? " x " + name_of(b) : "") + " to " + name_of(output) + ", " + transposes();
  if (formats.sparsity().code != 0) text += ", " + std::string(formats.sparsity().label);
  for (const Side side : both_sides) {
    if (!formats.is_quantised(side)) continue;
    text += ", " + (coding(side).codes == Codes::none ? "quantised" : tag_of(coding(side))) +
            (side == Side::a ? " A" : " B");
  }
  return text + (routed ? ", routed" : "") + (indexed ? ", indexed" : "") +
         (quantises_d ? ", quantised D" : "") + (pattern != Pattern::whole ? ", " + name_of(pattern) : "");
}

std::string ProblemType::objection() const {
  const TypeList& outputs = output_types(a);
  if (outputs.empty()) return name_of(a) + " input";
  if (b != math_type_of_b(b, a)) return name_of(a) + " input with " + name_of(b);
  if (!outputs.contains(output))
    return name_of(a) + " input with " + name_of(output) + " output (it takes " + list_of(outputs) + ")";
  for (const Side side : both_sides) {
    const FormatRow& format = row_of(formats.of(side));
    if (!format.holds(element(side)))
      return std::string(format.noun) + " with " + name_of(element(side)) + " input";
    const bool has_other_codes = coding(side).codes != Codes::none && !is_block_scaled_fp8(coding(side));
    if (formats.are_quantised() && is_fp8(a) && (!formats.is_quantised(side) || has_other_codes))
      return "e4m3 input with quantised operands other than two of e4m3 with f32 scales for multiples of 128 "
             "k";
  }
  if (quantises_d && !is_float16(output) && output != DataType::f32)
    return "a quantised D with " + name_of(output) + " output";
  if (routed && (!k_major(Side::b) || formats.has(OperandFormat::packed) ||
                 (formats.is_compressed(Side::b) && !formats.is_quantised(Side::a))))
    return "routing with a packed A, or with a B that is transposed, sparse, or quantised alone";
  if (indexed && !may_be_indexed())
    return "indices with tf32, an 8-bit D, 8-bit inputs other than TN, or other than one dense product";
  if (!admits(pattern)) {
    return "the pattern " + name_of(pattern) + " with other than one dense product in f32, f64, c32" +
           (tsm::is_triangle(pattern) ? ", c64, f16 or bf16" : " or c64");
  }
  return {};
}

}  // namespace tilesmith
