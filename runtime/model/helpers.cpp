#include "runtime/model/helpers.hpp"

namespace tilesmith {

std::vector<Helper> converters_of(OperandFormat format) {
  switch (format) {
    case OperandFormat::sparse24: return {Helper::compress24, Helper::decompress24, Helper::prune24};
    case OperandFormat::packed: return {Helper::pack, Helper::inspect_packed, Helper::unpack};
    case OperandFormat::quantised:
      return {Helper::find_ranges, Helper::pack_codes, Helper::quantise_tokens, Helper::dequantise,
              Helper::checksum};
    case OperandFormat::dense: break;
  }
  return {};
}

std::string helper_name(Helper helper, const ProblemType& type) {
  const std::string bits = std::to_string(bits_of(type.a));
  switch (helper) {
    case Helper::clear:
    case Helper::find_ranges:
    case Helper::pack_codes:
    case Helper::quantise_tokens:
    case Helper::dequantise:
    case Helper::checksum:
    case Helper::gather_rows:
    case Helper::sort_choices:
    case Helper::mix_experts:
    case Helper::permute:
    case Helper::sum_rows: return name_of(helper);
    case Helper::mirror:
    case Helper::solve_small:
    case Helper::solve_wide:
    case Helper::solve_narrow:
    case Helper::multiply_small:
    case Helper::multiply_wide:
    case Helper::convert: return name_of(helper) + "_" + name_of(type.a);
    case Helper::reduce:
    case Helper::interpret:
    case Helper::interpret_indexed:
    case Helper::interpret_wide:
    case Helper::scatter: return name_of(helper) + "_" + name_of(type.sum()) + "_" + name_of(type.output);
    case Helper::compress24:
    case Helper::prune24:
      return name_of(helper) + (is_integer(type.a) ? "_i" : is_fnuz(type.a) ? "_fnuz" : "_f") + bits;
    default: return name_of(helper) + "_b" + bits;
  }
}

}  // namespace tilesmith
