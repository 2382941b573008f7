#include "runtime/model/contraction/tiles.hpp"

#include <numeric>
#include <span>

namespace tilesmith::contraction {
namespace {

using tsm::Permutation;
using Stride = i64 Copy::Axis::*;

constexpr i64 bank_row_bytes = 128;

// Joins the axes that follow each other on both sides.
void merge_axes(std::vector<Copy::Axis>& axes) {
  std::ranges::sort(axes, {}, [](const Copy::Axis& axis) { return std::abs(axis.to); });
  std::vector<Copy::Axis> merged;
  for (const Copy::Axis& axis : axes) {
    const auto follows = [&](const Copy::Axis& last) {
      return axis.from == last.from * last.extent && axis.to == last.to * last.extent &&
             axis.window_steps == Positions{} && last.window_steps == Positions{};
    };
    if (!merged.empty() && follows(merged.back())) {
      merged.back().extent *= axis.extent;
    } else {
      merged.push_back(axis);
    }
  }
  axes = merged.empty() ? std::vector<Copy::Axis>{{1, 1, 1}} : merged;
}

// One side's view of the axes.
struct Order {
  Order(const Copy& copy, Stride stride, u64 origin, bool has_windows) : axes(copy.axes.size()) {
    std::iota(axes.begin(), axes.end(), 0);
    // An axis that stays in place makes no run.
    std::ranges::stable_sort(
        axes, {}, [&](int axis) { return static_cast<u64>(std::abs(copy.axes[axis].*stride) - 1); });
    const Copy::Axis& fastest = copy.axes[axes[0]];
    if (fastest.*stride != 1 || (has_windows && fastest.window_steps != Positions{})) return;
    vector = std::gcd<i64>(Permutation::widest_vector / copy.element_bytes, fastest.extent);
    vector = std::gcd<i64>(vector, static_cast<i64>(origin / copy.element_bytes));
    for (const int axis : std::span(axes).subspan(1)) vector = std::gcd(vector, copy.axes[axis].*stride);
  }

  std::vector<int> axes;  // the fastest first
  i64 vector = 1;         // elements along that one
};

// Part of an axis's block.
struct Digit {
  int axis;
  i64 extent;
  i64 weight;  // of the axis's own steps
  i64 shared_step = 0;
  i64 lanes_before = 0;  // that write the same run of the target; 0 unless it needs a skew
};

class Tiler {
 public:
  explicit Tiler(const Copy& copy)
      : copy_(copy),
        from_(copy, &Copy::Axis::from, copy.from, copy.windows.count != 0),
        to_(copy, &Copy::Axis::to, copy.to, false),
        blocks_(copy.axes.size(), 1) {
    choose_blocks();
    list_digits();
    if (lay_out(true) > Permutation::shared_bytes) lay_out(false);
  }

  Permutation result() const {
    Permutation job{};
    job.last_blocks = {{std::numeric_limits<tsm::u32>::max(), std::numeric_limits<tsm::u32>::max()}};
    for (int edge = 0; edge < std::ssize(edges_); ++edge)
      job.last_blocks[edge] = static_cast<tsm::u32>(copy_.axes[edges_[edge]].extent % blocks_[edges_[edge]]);
    job.from = side_of(from_, &Copy::Axis::from, copy_.from, job.windows.tile_steps);
    job.to = side_of(to_, &Copy::Axis::to, copy_.to, nullptr);
    job.piece_bytes =
        static_cast<int>(copy_.element_bytes * (transposes() ? 1 : std::min(from_.vector, to_.vector)));
    job.piece_step =
        transposes() ? std::ranges::find(digits_, to_.axes[0], &Digit::axis)->shared_step : job.piece_bytes;
    job.windows.count = copy_.windows.count;
    job.windows.origin = packed(copy_.windows.origin, 1);
    job.windows.lengths = packed(copy_.windows.lengths, 1);
    number_tiles(job);
    return job;
  }

 private:
  static Permutation::Positions packed(const Positions& positions, i64 factor) {
    Permutation::Positions pack{};
    for (int window = 0; window < std::ssize(positions); ++window) pack[window] = positions[window] * factor;
    return pack;
  }

  bool transposes() const { return from_.axes[0] != to_.axes[0]; }
  i64 granule(int axis) const {
    return std::max(axis == from_.axes[0] ? from_.vector : 1, axis == to_.axes[0] ? to_.vector : 1);
  }

  // Its length, and the axis that would make it longer, if any.
  std::pair<i64, std::optional<int>> run_in(const Order& order) const {
    i64 length = 1;
    for (const int axis : order.axes) {
      length *= blocks_[axis];
      if (blocks_[axis] < copy_.axes[axis].extent) return {length, axis};
    }
    return {length, std::nullopt};
  }

  bool grow(std::optional<int> axis) {
    if (!axis) return false;
    i64& block = blocks_[*axis];
    const i64 room = i64{Permutation::threads} * Permutation::slots * std::min(from_.vector, to_.vector) /
                     (std::reduce(blocks_.begin(), blocks_.end(), i64{1}, std::multiplies()) / block);
    const i64 grown = std::min({2 * block, copy_.axes[*axis].extent, room / granule(*axis) * granule(*axis)});
    return std::exchange(block, grown) != grown;
  }

  // The shorter run grows, until the tile is full. So only the last axis of each run is cut.
  void choose_blocks() {
    for (const int axis : {from_.axes[0], to_.axes[0]}) blocks_[axis] = granule(axis);
    for (bool has_grown = true; has_grown;) {
      auto shorter = run_in(to_);
      auto longer = run_in(from_);
      if (longer.first < shorter.first) std::swap(shorter, longer);
      has_grown = grow(shorter.second) || grow(longer.second);
    }
    for (int axis = 0; axis < std::ssize(blocks_); ++axis) {
      const i64 extent = copy_.axes[axis].extent;
      i64& block = blocks_[axis];
      // Even blocks, which still end on sectors.
      const bool is_fastest = axis == from_.axes[0] || axis == to_.axes[0];
      const i64 unit = is_fastest ? std::gcd<i64>(block, 32 / copy_.element_bytes) : 1;
      block = round_up(ceil_div(extent, ceil_div(extent, block)), unit);
      if (extent % block != 0) edges_.push_back(axis);
    }
  }

  // In the source's order. A vector of the target is a digit of its own.
  void list_digits() {
    for (const int axis : from_.axes) {
      const i64 low = transposes() && axis == to_.axes[0] ? to_.vector : 1;
      if (low > 1) digits_.push_back({axis, low, 1});
      if (blocks_[axis] > low || digits_.empty() || (axis == to_.axes[0] && low == 1 && transposes()))
        digits_.push_back({axis, blocks_[axis] / low, low});
    }
    i64 lanes = 1;
    for (const int axis : to_.axes) {
      for (Digit& digit : digits_) {
        if (digit.axis != axis || lanes * Permutation::widest_vector >= bank_row_bytes) continue;
        if (axis != from_.axes[0] && vectors_along(digit, to_) > 1) digit.lanes_before = lanes;
        lanes *= vectors_along(digit, to_);
      }
    }
  }

  static i64 vector_along(const Digit& digit, const Order& order) {
    return digit.axis == order.axes[0] && digit.weight == 1 ? order.vector : 1;
  }
  static i64 vectors_along(const Digit& digit, const Order& order) {
    return digit.extent / vector_along(digit, order);
  }

  // Lanes that write neighbouring vectors should read different banks. So the digits that they differ in come
  // last, with padding. Returns the bytes.
  i64 lay_out(bool pads) {
    i64 bytes = copy_.element_bytes;
    for (const bool is_skewed : {false, true}) {
      for (Digit& digit : digits_) {
        if ((digit.lanes_before != 0) != is_skewed) continue;
        if (is_skewed && pads) {
          const i64 skew = digit.lanes_before * Permutation::widest_vector;
          bytes = round_up(bytes + bank_row_bytes - skew, bank_row_bytes) - bank_row_bytes + skew;
        }
        digit.shared_step = bytes;
        bytes *= digit.extent;
      }
    }
    return bytes;
  }

  Permutation::Side side_of(const Order& order, Stride stride, u64 origin,
                            Permutation::Positions* window_steps) const {
    Permutation::Side side{{origin}, static_cast<int>(order.vector * copy_.element_bytes), 1, 0, {}};
    for (const int axis : order.axes) {
      for (const Digit& digit : digits_) {
        const auto count = static_cast<tsm::u32>(vectors_along(digit, order));
        if (digit.axis != axis || count == 1) continue;
        const i64 weight = digit.weight * vector_along(digit, order);
        if (window_steps != nullptr)
          window_steps[side.digit_count] = packed(copy_.axes[axis].window_steps, weight);
        Permutation::TileDigit& own = side.digits[side.digit_count++];
        own = {copy_.axes[axis].*stride * weight * copy_.element_bytes,
               tsm::Divisor(count),
               static_cast<tsm::u32>(digit.shared_step * vector_along(digit, order)),
               {}};
        if (const auto edge = edge_of(axis)) own.edge_steps[*edge] = static_cast<tsm::u32>(weight);
        side.vectors *= count;
      }
    }
    return side;
  }

  std::optional<int> edge_of(int axis) const {
    const auto found = std::ranges::find(edges_, axis);
    return found != edges_.end() ? std::optional<int>(found - edges_.begin()) : std::nullopt;
  }

  // Tiles that run together are neighbours on either side.
  void number_tiles(Permutation& job) const {
    std::vector<int> axes = to_.axes;
    std::ranges::stable_sort(axes, {}, [&](int axis) {
      return blocks_[axis] * std::min(std::abs(copy_.axes[axis].from), std::abs(copy_.axes[axis].to));
    });
    i64 tiles = 1;
    for (const int axis : axes) {
      const Copy::Axis& own = copy_.axes[axis];
      const i64 count = ceil_div(own.extent, blocks_[axis]);
      if (count == 1) continue;
      if (count >= (i64{1} << 31) / tiles || job.digit_count == Permutation::most_digits)
        refuse_argument("a tensor is too large to be copied");
      tiles *= count;
      const i64 bytes = blocks_[axis] * copy_.element_bytes;
      const std::optional<int> edge = edge_of(axis);
      job.windows.steps[job.digit_count] = packed(own.window_steps, blocks_[axis]);
      job.digits[job.digit_count++] = {own.from * bytes, own.to * bytes, tsm::Divisor(count),
                                       edge ? 1U << *edge : 0};
    }
    job.tiles = static_cast<tsm::u32>(tiles);
  }

  const Copy& copy_;
  Order from_;
  Order to_;
  std::vector<i64> blocks_;
  std::vector<int> edges_;
  std::vector<Digit> digits_;
};

}  // namespace

Permutation permutation_for(Copy copy) {
  merge_axes(copy.axes);
  return Tiler(copy).result();
}

}  // namespace tilesmith::contraction
