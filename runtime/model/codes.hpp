// The names of a quantised operand's codes and scales.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "tsm/arguments.h"

namespace tilesmith {

using tsm::quantised::Codes;
using ScaleType = tsm::quantised::Scale;
using Coding = tsm::quantised::Layout;

constexpr std::array<std::pair<Codes, std::string_view>, 8> names(Codes /*tag*/) {
  return {{{Codes::none, "none"},
           {Codes::int4, "int4"},
           {Codes::int8, "int8"},
           {Codes::e2m1, "e2m1"},
           {Codes::e4m3, "e4m3"},
           {Codes::e5m2, "e5m2"},
           {Codes::e2m3, "e2m3"},
           {Codes::e3m2, "e3m2"}}};
}

constexpr std::array<std::pair<ScaleType, std::string_view>, 5> names(ScaleType /*tag*/) {
  return {{{ScaleType::f32, "f32"},
           {ScaleType::f16, "f16"},
           {ScaleType::bf16, "bf16"},
           {ScaleType::e8m0, "e8m0"},
           {ScaleType::e4m3, "e4m3"}}};
}

}  // namespace tilesmith
