#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "tsm/arguments.h"

namespace tilesmith {

using tsm::Pattern;

constexpr std::array<std::pair<Pattern, std::string_view>, 7> names(Pattern /*tag*/) {
  return {{{Pattern::whole, "whole"},
           {Pattern::lower_d, "LowerD"},
           {Pattern::upper_d, "UpperD"},
           {Pattern::rising_a, "RisingA"},
           {Pattern::falling_a, "FallingA"},
           {Pattern::rising_b, "RisingB"},
           {Pattern::falling_b, "FallingB"}}};
}

}  // namespace tilesmith
