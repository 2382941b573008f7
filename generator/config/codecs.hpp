// The kinds of value that keys take, to and from text.
#pragma once

#include <fmt/format.h>

#include "generator/config/keys.hpp"
#include "support/text.hpp"

namespace tilesmith {

template <class Value>
struct Codec {
  std::string legal;
  std::function<std::optional<Value>(std::string_view)> parse;  // nothing for an illegal value
  std::function<std::string(const Value&)> text;
};

// A whole number, exactly, however it is written: 4096, 4096.0 or 4.096E+03.
std::optional<i64> parse_whole(std::string_view text);

// Such as 4.000, which is 4 in some countries and 4000 in others.
bool may_mark_thousands(std::string_view text);

inline std::optional<i64> parse_size(std::string_view text) {
  return may_mark_thousands(text) ? std::nullopt : parse_whole(text);
}

template <class Integer>
Codec<Integer> integers(Integer least, Integer most) {
  return {most == largest_size ? fmt::format("{} to 2^46", least) : fmt::format("{} to {}", least, most),
          [=](std::string_view text) {
            const std::optional<i64> value = parse_size(text);
            const bool legal = value && *value >= least && *value <= most;
            return legal ? std::optional(static_cast<Integer>(*value)) : std::nullopt;
          },
          [](const Integer& value) { return std::to_string(value); }};
}

// Each value has spellings; the first is the one that is shown.
template <class Value>
Codec<Value> words(const std::vector<std::pair<Value, std::vector<std::string>>>& spellings) {
  std::vector<std::string> shown;
  shown.reserve(spellings.size());
  for (const auto& entry : spellings) shown.push_back(entry.second.front());
  return {fmt::format("{}", fmt::join(shown, ", ")),
          [=](std::string_view text) -> std::optional<Value> {
            for (const auto& [value, names] : spellings) {
              for (const std::string& name : names) {
                if (same_word(name, text)) return value;
              }
            }
            return std::nullopt;
          },
          [=](const Value& value) {
            return std::ranges::find_if(spellings, [&](const auto& entry) { return entry.first == value; })
                ->second[0];
          }};
}

// A name, and then its other spellings, which spaces separate.
std::vector<std::string> spellings_of(std::string_view name, std::string_view others);

template <class Enum>
Codec<Enum> names_of() {
  std::vector<std::pair<Enum, std::vector<std::string>>> spellings;
  for (const auto& [value, name] : names(Enum{})) spellings.push_back({value, {std::string(name)}});
  return words(spellings);
}

template <class Value>
Codec<std::optional<Value>> or_else(const std::string& absent, const Codec<Value>& codec) {
  using Optional = std::optional<Value>;
  return {codec.legal,
          [=](std::string_view text) -> std::optional<Optional> {
            if (same_word(text, absent)) return std::make_optional(Optional());
            const Optional value = codec.parse(text);
            return value ? std::make_optional(value) : std::nullopt;
          },
          [=](const Optional& value) { return value ? codec.text(*value) : absent; }};
}

Codec<bool> booleans();
Codec<double> reals();
Codec<DataType> data_types();
Codec<std::string> epilogue_definitions();
Codec<int> fill_modes();  // those of Tensile's that give finite sums
// "128x256": both from `step` to `most`, in steps of `step`.
Codec<Extent> extents(int step, int most);

template <class Value>
Value parse_with(const Codec<Value>& codec, std::string_view text) {
  const std::optional<Value> value = codec.parse(text);
  if (!value) throw BadValue(fmt::format("{} is not one of its values ({})", quote(text), codec.legal));
  return *value;
}

// `access` maps an owner, const or not, to the member that holds the value.
template <class Owner, class Value, class Access>
Field<Owner> field(const Codec<Value>& codec, Access access) {
  return {codec.legal,
          [=](std::string_view text) -> Setter<Owner> {
            return [=, value = parse_with(codec, text)](Owner& owner) { std::invoke(access, owner) = value; };
          },
          [=](const Owner& owner) { return codec.text(std::invoke(access, owner)); },
          std::is_same_v<Value, std::optional<Extent>>};
}

template <class Owner, class Value>
Field<Owner> field(const Codec<Value>& codec, Value Owner::*member) {
  return field<Owner, Value>(codec, std::mem_fn(member));
}

}  // namespace tilesmith
