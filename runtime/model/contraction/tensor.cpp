#include "runtime/model/contraction/tensor.hpp"

#include <numeric>

#include "tsm/permutation.h"

namespace tilesmith::contraction {

void Tensor::validate(const std::string& name) const {
  const auto require = [&](const char* part, i64 value, i64 least, i64 most) {
    if (value < least || value > most) require_range((part + (" of " + name)).c_str(), value, least, most);
  };
  require("the number of indices", std::ssize(axes), 0, most_indices);
  require("the number of windows", std::ssize(windows), 0, tsm::Permutation::most_windows);
  require("the offset", offset, -largest_size, largest_size);
  double elements = 1;
  double span = 0;
  for (const Axis& axis : axes) {
    require("an extent", axis.extent, 0, largest_size);
    require("a stride", axis.stride, -largest_size, largest_size);
    elements *= static_cast<double>(std::max<i64>(axis.extent, 1));
    span +=
        std::abs(static_cast<double>(axis.stride)) * static_cast<double>(std::max<i64>(axis.extent - 1, 0));
  }
  if (std::max(elements, span) > static_cast<double>(largest_size))
    refuse_argument(name + " would span more than 2^46 elements");
  std::array<bool, most_indices> is_windowed{};
  for (const Window& window : windows) {
    for (const i64 bound : {window.begin, window.end})
      require("a window's bound", bound, -4 * largest_size, 4 * largest_size);
    for (const int axis : window.axes) {
      require("a window's axis", axis, 0, std::ssize(axes) - 1);
      if (std::exchange(is_windowed[axis], true))
        refuse_argument("the windows of " + name + " name the axis " + std::to_string(axis) + " twice");
    }
  }
  require_aligned(name.c_str(), address, bytes_of(type));
}

Range Tensor::reach() const {
  if (std::ranges::count(axes, 0, &Axis::extent) != 0) return {0, 0};
  const auto low = [&](int axis) { return std::min<i64>(axes[axis].stride * (axes[axis].extent - 1), 0); };
  const auto high = [&](int axis) { return std::max<i64>(axes[axis].stride * (axes[axis].extent - 1), 0); };
  i64 first = offset;
  i64 last = offset;
  for (int axis = 0; axis < std::ssize(axes); ++axis) {
    first += low(axis);
    last += high(axis);
  }
  for (const auto& [pair, begin, end] : windows) {
    const i64 lowest = low(pair[0]) + low(pair[1]);
    const i64 highest = high(pair[0]) + high(pair[1]);
    // Elements lie only at multiples of this.
    const i64 unit = std::max<i64>(std::gcd(axes[pair[0]].stride, axes[pair[1]].stride), 1);
    if (begin > highest || end <= lowest) return {0, 0};
    const i64 before = round_up(std::max<i64>(begin - lowest, 0), unit);
    const i64 after = round_up(std::max<i64>(highest - (end - 1), 0), unit);
    if (before + after > highest - lowest) return {0, 0};
    first += before;
    last -= after;
  }
  return {first, last - first + 1};
}

Region Tensor::region(const char* name, bool writable) const {
  const auto [first, count] = reach();
  return {name, address + first * bytes_of(type), static_cast<u64>(count * bytes_of(type)), writable};
}

bool Tensor::overlaps_itself() const {
  if (reach().count == 0) return false;
  std::vector<Axis> sorted = axes;
  std::ranges::sort(sorted, {}, [](const Axis& axis) { return std::abs(axis.stride); });
  i64 covered = 1;
  for (const Axis& axis : sorted) {
    if (axis.extent > 1 && std::abs(axis.stride) < covered) return true;
    covered += (axis.extent - 1) * std::abs(axis.stride);
  }
  return false;
}

}  // namespace tilesmith::contraction
