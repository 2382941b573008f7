#include "runtime/model/contraction/padding.hpp"

#include <numeric>

#include "runtime/model/work_plan.hpp"

namespace tilesmith::contraction {
namespace {

// One axis of the copy, and the indices that move along it.
struct PaddedAxis {
  std::vector<int> indices;
  int window = -1;
  i64 unit = 0;    // in the operand
  i64 lowest = 0;  // of the offsets there
  i64 highest = 0;

  void add(int number, i64 extent, i64 stride) {
    indices.push_back(number);
    unit = std::gcd(unit, stride);
    (stride < 0 ? lowest : highest) += (extent - 1) * stride;
  }
  i64 extent() const { return (highest - lowest) / unit + 1; }
};

// The fastest first.
std::optional<std::vector<PaddedAxis>> axes_of(const Contraction& whole, Role role) {
  std::vector<PaddedAxis> axes(whole.windows[role].count);
  for (int i = 0; i < std::ssize(whole.indices); ++i) {
    const Index& index = whole.indices[i];
    if (!index.moves(role)) continue;
    const Positions& steps = index.window_steps[role];
    const auto is_used = [](i64 step) { return step != 0; };
    const auto* const step = std::ranges::find_if(steps, is_used);
    if (step == steps.end()) {
      axes.emplace_back().add(i, index.extent, index.strides[role]);
      continue;
    }
    if (std::ranges::count_if(steps, is_used) > 1 || *step != index.strides[role]) return std::nullopt;
    PaddedAxis& own = axes[step - steps.begin()];
    own.window = static_cast<int>(step - steps.begin());
    own.add(i, index.extent, *step);
  }
  std::erase_if(axes, [](const PaddedAxis& axis) { return axis.indices.empty(); });
  std::ranges::stable_sort(axes, {}, &PaddedAxis::unit);
  return axes;
}

}  // namespace

std::optional<PaddedCopy> padded_copy(const Contraction& whole, Role role, u64 address, u64 most_bytes) {
  const auto axes = whole.windows[role].count != 0 ? axes_of(whole, role) : std::nullopt;
  if (!axes) return std::nullopt;
  const int size = bytes_of(whole.types[role]);
  PaddedCopy padded{{whole.origins[role], address, size}, 0, whole};
  Copy& copy = padded.copy;
  copy.windows = std::exchange(padded.rest.windows[role], {});
  padded.rest.origins[role] = address;
  i64 stride = 1;
  for (const PaddedAxis& axis : *axes) {
    if (axis.extent() > static_cast<i64>(most_bytes) / size / stride) return std::nullopt;
    copy.from += axis.lowest * size;
    copy.axes.push_back({axis.extent(), axis.unit, stride});
    if (axis.window >= 0) {
      copy.axes.back().window_steps[axis.window] = axis.unit;
      copy.windows.origin[axis.window] += axis.lowest;
    }
    padded.rest.origins[role] -= axis.lowest / axis.unit * stride * size;
    for (const int i : axis.indices) {
      Index& index = padded.rest.indices[i];
      index.strides[role] = index.strides[role] / axis.unit * stride;
      index.window_steps[role] = {};
    }
    stride *= axis.extent();
  }
  padded.bytes = round_up<u64>(stride * size, workspace_alignment);
  if (padded.bytes > most_bytes) return std::nullopt;
  return padded;
}

}  // namespace tilesmith::contraction
