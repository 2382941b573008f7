#pragma once

#include <vector>

#include "runtime/model/problem_type.hpp"

namespace tilesmith {

// The kernels that are not GEMMs.
enum class Helper {
  reduce,
  interpret,  // the same, with any expression
  scatter,    // as reduce, to a tensor
  interpret_indexed,
  interpret_wide,  // as interpret, for a large D with few splits
  clear,
  realign,
  convert,
  sum_rows,
  compress24,
  decompress24,
  prune24,
  pack,
  inspect_packed,
  unpack,
  find_ranges,
  pack_codes,
  quantise_tokens,
  dequantise,
  checksum,
  gather_rows,
  sort_choices,
  mix_experts,
  mirror,
  solve_small,
  solve_wide,
  solve_narrow,
  multiply_small,
  multiply_wide,
  permute
};

constexpr Names<Helper, 30> names(Helper /*tag*/) {
  return {{{Helper::reduce, "reduce"},
           {Helper::interpret, "interpret"},
           {Helper::scatter, "scatter"},
           {Helper::interpret_indexed, "interpret_indexed"},
           {Helper::interpret_wide, "interpret_wide"},
           {Helper::clear, "clear"},
           {Helper::realign, "realign"},
           {Helper::convert, "convert"},
           {Helper::sum_rows, "sum_rows"},
           {Helper::compress24, "compress24"},
           {Helper::decompress24, "decompress24"},
           {Helper::prune24, "prune24"},
           {Helper::pack, "pack"},
           {Helper::inspect_packed, "inspect_packed"},
           {Helper::unpack, "unpack"},
           {Helper::find_ranges, "find_ranges"},
           {Helper::pack_codes, "pack_codes"},
           {Helper::quantise_tokens, "quantise_tokens"},
           {Helper::dequantise, "dequantise"},
           {Helper::checksum, "checksum"},
           {Helper::gather_rows, "gather_rows"},
           {Helper::sort_choices, "sort_choices"},
           {Helper::mix_experts, "mix_experts"},
           {Helper::mirror, "mirror"},
           {Helper::solve_small, "solve_small"},
           {Helper::solve_wide, "solve_wide"},
           {Helper::solve_narrow, "solve_narrow"},
           {Helper::multiply_small, "multiply_small"},
           {Helper::multiply_wide, "multiply_wide"},
           {Helper::permute, "permute"}}};
}

// Those that write and read the format.
std::vector<Helper> converters_of(OperandFormat format);

// Types that a helper treats alike share one kernel. Those that convert one matrix go by `type.a`.
std::string helper_name(Helper helper, const ProblemType& type);

}  // namespace tilesmith
