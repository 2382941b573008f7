// The problem keys of quantised operands.
#include "generator/config/problem_keys.hpp"

namespace tilesmith {
namespace {

// The names of whole formats set the scales' type too.
Field<Problem> codes_field(QuantisedKeys Problem::*operand) {
  Field<Problem> codes = field<Problem>(
      names_of<Codes>(), [=](auto& p) -> auto& { return (p.*operand).codes; });
  codes.legal += ", mxfp4, nvfp4";
  codes.parse = [=, single = codes.parse](std::string_view text) -> Setter<Problem> {
    if (!same_word(text, "mxfp4") && !same_word(text, "nvfp4")) return single(text);
    return [=, scale = same_word(text, "mxfp4") ? ScaleType::e8m0 : ScaleType::e4m3](Problem& p) {
      (p.*operand).codes = Codes::e2m1;
      (p.*operand).scale = scale;
    };
  };
  return codes;
}

Codec<ScaleBlock> scale_blocks() {
  return {"such as 1x128, 128x128 or 1xall",
          [](std::string_view text) -> std::optional<ScaleBlock> {
            const auto side = [](std::string_view size) {
              return same_word(size, "all") ? std::optional<i64>(0)
                                            : integers<i64>(1, largest_size).parse(size);
            };
            const std::size_t middle = text.find_first_of("xX");
            if (middle == std::string_view::npos) return std::nullopt;
            const std::optional<i64> rows = side(trimmed(text.substr(0, middle)));
            const std::optional<i64> k = side(trimmed(text.substr(middle + 1)));
            return rows && k ? std::optional(ScaleBlock{*rows, *k}) : std::nullopt;
          },
          &ScaleBlock::text};
}

bool is_reordered(const Problem& problem) {
  return problem.quantised_a.is_reordered || problem.quantised_b.is_reordered;
}

// The decoders differ far more, but each is crossed with few things: configs/regression/quantised.yaml has
// them.
std::string codes_feature(const Problem& problem, Side side) {
  if (!problem.quantisation(side) || (side == Side::b && is_fp8(problem.input))) return "";
  if (is_fp8(problem.input)) return "block-scaled e4m3";
  if (side == Side::b) return problem.quantisation(Side::a) ? "both quantised" : "";
  return problem.quantisation(Side::b) ? "" : "quantised weights";
}

}  // namespace

std::vector<ProblemKey> quantisation_keys(Side side) {
  const std::string name = side == Side::a ? "A" : "B";
  const auto operand = side == Side::a ? &Problem::quantised_a : &Problem::quantised_b;
  const auto meaning = [&](const char* of_a) { return side == Side::a ? of_a : "Likewise for B"; };
  const auto member = [=](const auto& codec, auto own) {
    return field<Problem>(
        codec, [=](auto& p) -> auto& { return p.*operand.*own; });
  };
  Field<Problem> block = member(or_else("auto", scale_blocks()), &QuantisedKeys::block);
  block.is_pair = true;
  return {
      {"Codes" + name,
       meaning("Makes A [a quantised operand](quantised.md), whose values are multiplied as `DataType`"),
       codes_field(operand),
       {},
       named([=](const Problem& p) { return codes_feature(p, side); })},
      {"Block" + name,
       meaning("The rows and the k that share a scale. `auto` is 1x32 for e8m0 scales, 1x16 for e4m3 ones, "
               "and else 1x128"),
       block,
       {},
       nullptr},
      {"ScaleType" + name,
       meaning("`auto` is `DataType` for integers, f32 for 8-bit floats, and else e8m0"),
       member(or_else("auto", names_of<ScaleType>()), &QuantisedKeys::scale),
       {},
       nullptr},
      {"ZeroPoints" + name,
       meaning("Each block of integers has a zero point of its own"),
       member(booleans(), &QuantisedKeys::has_zeros),
       {},
       nullptr},
      {"Reordered" + name,
       meaning("A block's k lie anywhere, as GPTQ's `g_idx` says"),
       member(booleans(), &QuantisedKeys::is_reordered),
       {},
       side == Side::a ? when(is_reordered, "reordered K") : nullptr},
  };
}

ProblemKey quantised_output_key() {
  return {"CodesD",
          "D is rounded to its type, and then [quantised as tokens](quantised.md#quantised-results)",
          field(words<Codes>({{Codes::none, {"none"}}, {Codes::e4m3, {"e4m3"}}}), &Problem::codes_d),
          {},
          nullptr};
}

}  // namespace tilesmith
