#include "generator/config/codecs.hpp"

#include <cmath>
#include <limits>

#include "runtime/model/epilogues/definition.hpp"

namespace tilesmith {

std::optional<i64> parse_whole(std::string_view text) {
  if (const std::optional<i64> plain = parse_integer(text)) return plain;
  if (!parse_real(text)) return std::nullopt;
  // A double would round 4096.0000000000001, so the point is moved among the digits.
  const std::size_t letter = std::min(text.find_first_of("eE"), text.size());
  std::string digits(text.substr(0, letter));
  const std::optional<i64> exponent = letter < text.size() ? parse_integer(text.substr(letter + 1)) : 0;
  if (!exponent || *exponent < -400 || *exponent > 400) return std::nullopt;
  i64 zeros = *exponent;
  if (const std::size_t point = digits.find('.'); point != std::string::npos)
    zeros -= std::ssize(digits.erase(point, 1)) - static_cast<i64>(point);
  if (digits.find_first_of("123456789") == std::string::npos) return 0;
  for (; zeros < 0 && digits.back() == '0'; ++zeros) digits.pop_back();
  return zeros < 0 ? std::nullopt : parse_integer(digits + std::string(zeros, '0'));
}

bool may_mark_thousands(std::string_view text) {
  const std::size_t point = text.find('.');
  return point >= 1 && point <= 3 && text.size() == point + 4 && text[0] != '0' &&
         text.find_first_not_of("0123456789.") == std::string_view::npos;
}

std::vector<std::string> spellings_of(std::string_view name, std::string_view others) {
  return split(others.empty() ? std::string(name) : fmt::format("{} {}", name, others), " ");
}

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
  std::vector<std::pair<DataType, std::vector<std::string>>> spellings;
  spellings.reserve(all_types.size());
  for (const DataType type : all_types)
    spellings.emplace_back(type, spellings_of(row_of(type).name, row_of(type).spellings));
  Codec<DataType> codec = words(spellings);
  codec.parse = [parse = codec.parse](std::string_view text) -> std::optional<DataType> {
    if (const std::optional<DataType> type = parse(text)) return type;
    // Tensile's codes above 8 differ by version.
    static const std::vector<std::string> known_elsewhere =
        split("4xi8 int8x4 i64 f6 b6 f4 5 9 10 11 12 13 14 15 16 17 18", " ");
    for (const std::string& name : known_elsewhere) {
      if (same_word(name, text)) throw UnsupportedValue(name);
    }
    return std::nullopt;
  };
  return codec;
}

Codec<std::string> epilogue_definitions() {
  return {"`Name`, `Inputs` and `Outputs`, or all of them on one line",
          [](std::string_view text) -> std::optional<std::string> {
            try {
              return same_word(text, "none") ? "" : EpilogueDefinition::parse(text).line();
            } catch (const BadEpilogue& error) {
              throw BadValue(error.what());
            }
          },
          [](const std::string& line) { return line.empty() ? "none" : line; }};
}

Codec<int> fill_modes() {
  Codec<int> codec = integers(0, 26);
  codec.legal = "0 to 3, 8 to 17, 21 or 23 to 26";
  codec.parse = [parse = codec.parse](std::string_view text) -> std::optional<int> {
    const int mode = parse(text).value_or(-1);
    if (mode < 0 || (mode >= 4 && mode <= 7) || (mode >= 18 && mode <= 22 && mode != 21)) return std::nullopt;
    return mode;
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
