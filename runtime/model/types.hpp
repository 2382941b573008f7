// The words that the generator, the table and the runtime share.
#pragma once

#include <algorithm>
#include <array>
#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "runtime/model/activations.hpp"
#include "runtime/model/codes.hpp"
#include "runtime/model/element_types.hpp"
#include "runtime/model/patterns.hpp"

namespace tilesmith {

using tsm::ceil_div;
using tsm::i64;
using tsm::round_up;
using tsm::u64;

// No size, stride or span of memory may pass this. Products of such numbers are checked in floating point.
constexpr i64 largest_size = i64{1} << 46;

// An operand of a product.
enum class Side { a, b };
inline constexpr std::array both_sides{Side::a, Side::b};
constexpr Side other_side(Side side) { return side == Side::a ? Side::b : Side::a; }
inline Side stair_side(Pattern pattern) { return tsm::has_stairs_in_a(pattern) ? Side::a : Side::b; }

// A selection tries them in this order.
enum class Family { wgmma, transposing, bf16x6, quantised, dmma, mx, mma, bitmap, thin, simt };

// Each type has a usual family on a target. These stand beside it, for the calls on which they are faster.
inline constexpr std::array companion_families{Family::transposing, Family::bf16x6, Family::dmma,
                                               Family::thin};

constexpr bool is_companion(Family family) { return std::ranges::count(companion_families, family) != 0; }
constexpr bool runs_wgmma_from_stages(Family family) { return family <= Family::quantised; }
constexpr bool is_only_for_hopper(Family family) {
  return runs_wgmma_from_stages(family) || family == Family::dmma;
}
constexpr bool is_multistage(Family family) { return family == Family::mma || family == Family::mx; }
constexpr bool reads_codes(Family family) { return family == Family::quantised || family == Family::mx; }
constexpr bool has_matrix_instructions(Family family) {
  return family != Family::thin && family != Family::simt;
}

template <class Enum, std::size_t Count>
using Names = std::array<std::pair<Enum, std::string_view>, Count>;

constexpr Names<Family, 10> names(Family /*tag*/) {
  return {{{Family::wgmma, "wgmma"},
           {Family::transposing, "transposing"},
           {Family::bf16x6, "bf16x6"},
           {Family::quantised, "quantised"},
           {Family::dmma, "dmma"},
           {Family::mx, "mx"},
           {Family::mma, "mma"},
           {Family::bitmap, "bitmap"},
           {Family::thin, "thin"},
           {Family::simt, "simt"}}};
}

template <class Enum>
std::string name_of(Enum value) {
  for (const auto& [known, name] : names(Enum{})) {
    if (known == value) return std::string(name);
  }
  return "unknown";
}

template <class Enum>
std::optional<Enum> from_name(std::string_view text) {
  for (const auto& [value, name] : names(Enum{})) {
    if (name == text) return value;
  }
  return std::nullopt;
}

struct Shape {
  i64 m = 0;
  i64 n = 0;
  i64 k = 0;
  i64 batch = 1;

  i64 rows_of(Side side) const { return side == Side::a ? m : n; }
  double multiply_adds() const {
    return static_cast<double>(m) * static_cast<double>(n) * static_cast<double>(k) *
           static_cast<double>(batch);
  }

  auto operator<=>(const Shape&) const = default;
};

struct Extent {
  int m = 0;
  int n = 0;

  int along(Side side) const { return side == Side::a ? m : n; }
  int area() const { return m * n; }
  auto operator<=>(const Extent&) const = default;
};

// A TMA box, in elements. Its lines are swizzled at their own width.
struct Box {
  int inner = 0;
  int outer = 0;
};

}  // namespace tilesmith
