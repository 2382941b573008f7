#include "generator/config/codecs.hpp"

#include <cmath>
#include <limits>

namespace tilesmith {

Codec<bool> booleans() {
  return words<bool>({{false, {"false", "0", "no", "off"}}, {true, {"true", "1", "yes", "on"}}});
}

Codec<double> reals() {
  return {"a finite f32 number",
          [](std::string_view text) {
            const std::optional<double> value = parse_real(text);
            return value && std::abs(*value) <= std::numeric_limits<float>::max() ? value : std::nullopt;
          },
          [](const double& value) { return fmt::format("{}", value); }};
}

Codec<DataType> data_types() {
  Codec<DataType> codec =
      words<DataType>({{DataType::f16, {"f16", "h", "half", "fp16", "float16", "4"}},
                       {DataType::bf16, {"bf16", "b", "bfloat16", "7"}},
                       {DataType::f32, {"f32", "s", "single", "float", "fp32", "float32", "0"}}});
  codec.parse = [parse = codec.parse](std::string_view text) {
    static const std::vector<std::string> known_elsewhere = split(
        "d double f64 fp64 c complexSingle complexFloat c32 z complexDouble c64 4xi8 int8x4 i int32 i32 i8 "
        "int8 "
        "i64 x xfloat32 tf32 f8 b8 fp8 f8b8 b8f8 f8n b8n f8b8n b8f8n e4m3 e5m2 f6 b6 f4 "
        "1 2 3 5 6 8 9 10 11 12 13 14 15 16 17 18",
        " ");
    for (const std::string& name : known_elsewhere) {
      if (same_word(name, text)) throw UnsupportedValue(name);
    }
    return parse(text);
  };
  return codec;
}

Codec<Extent> extents(int step, int most) {
  const std::string multiples = step > 1 ? fmt::format(" in steps of {}", step) : "";
  return {fmt::format("MxN or [M, N], each {} to {}{}", step, most, multiples),
          [=, side = integers(step, most)](std::string_view text) -> std::optional<Extent> {
            const std::vector<std::string> parts = split(text, "xX");
            if (parts.size() != 2) return std::nullopt;
            const std::optional<int> m = side.parse(trimmed(parts[0]));
            const std::optional<int> n = side.parse(trimmed(parts[1]));
            if (!m || !n || *m % step != 0 || *n % step != 0) return std::nullopt;
            return Extent{*m, *n};
          },
          [](const Extent& extent) { return fmt::format("{}x{}", extent.m, extent.n); }};
}

}  // namespace tilesmith
