// Reductions and prefix sums over a warp or a block. The order of operations is fixed, and every thread of
// the team must take part.
#pragma once

#include "tsm/hardware.h"

namespace tsm {

struct Sum {
  template <class T>
  TSM_FUNCTION T operator()(T a, T b) const {
    return a + b;
  }
};
struct Least {
  template <class T>
  TSM_FUNCTION T operator()(T a, T b) const {
    return lesser(a, b);
  }
};
struct Greatest {
  template <class T>
  TSM_FUNCTION T operator()(T a, T b) const {
    return greater(a, b);
  }
};

// Among the lanes that lie a multiple of `step` apart. Each gets the result.
template <class T, class Combine>
TSM_FUNCTION T warp_reduce(T value, Combine combine, int step = 1) {
  TSM_UNROLL
  for (int distance = wave_size / 2; distance > 0; distance /= 2) {
    if (distance >= step) value = combine(value, shuffle(value, lane_index() ^ distance));
  }
  return value;
}

template <class T>
TSM_FUNCTION T warp_inclusive_sum(T value) {
  TSM_UNROLL
  for (int distance = 1; distance < wave_size; distance *= 2) {
    const T earlier = shuffle(value, greater(lane_index() - distance, 0));
    if (lane_index() >= distance) value += earlier;
  }
  return value;
}

TSM_FUNCTION int lowest_one(u64 bits) { return count_ones(~bits & (bits - 1)); }

// Gives each lane that asks a place of its own in a list, with one atomic addition for the warp.
TSM_FUNCTION i64 warp_append(Global<u64> length, bool asks) {
  const u64 askers = warp_votes(asks);
  if (askers == 0) return 0;
  const u64 first = lane_index() == 0 ? atomic_add(length, static_cast<u64>(count_ones(askers))) : 0;
  return shuffle(first, 0) + count_ones(askers & ((u64{1} << lane_index()) - 1));
}

template <class T>
struct Prefix {
  T before;  // the sum over the threads before this one
  T total;
};

// `Threads` is a warp, or the whole block. A block's reduce() and sum_before() are also barriers.
template <int Threads>
struct Team {
  static constexpr int size = Threads;
  static constexpr int warps = Threads / wave_size;

  Shared<u64> exchange;  // one for each warp of a block

  TSM_FUNCTION int rank() const { return thread_index() % Threads; }
  TSM_FUNCTION void sync() const { warps == 1 ? sync_warp() : sync_block(); }

  template <class T, class Combine>
  TSM_FUNCTION T reduce(T value, Combine combine) const {
    value = warp_reduce(value, combine);
    each_warp(value, [&](int warp, T part) { value = warp == 0 ? part : combine(value, part); });
    return value;
  }

  template <class Integer>
  TSM_FUNCTION Prefix<Integer> sum_before(Integer value) const {
    const Integer in_warp = warp_inclusive_sum(value);
    Prefix<Integer> sums{in_warp - value, 0};
    each_warp(in_warp, [&](int warp, Integer part) {
      if (warp < rank() / wave_size) sums.before += part;
      sums.total += part;
    });
    return sums;
  }

 private:
  // Visits the value of each warp's last lane.
  template <class T, class Visit>
  TSM_FUNCTION void each_warp(T value, Visit visit) const {
    if constexpr (warps == 1) {
      sync_warp();
      visit(0, shuffle(value, wave_size - 1));
    } else {
      if (lane_index() == wave_size - 1) store(exchange[rank() / wave_size].template as<T>(), value);
      sync_block();
      TSM_UNROLL
      for (int warp = 0; warp < warps; ++warp) visit(warp, load(exchange[warp].template as<T>()));
      sync_block();
    }
  }
};

}  // namespace tsm
