// How long a call would take on either side. Both err towards the host.
#pragma once

#include <array>
#include <chrono>
#include <map>

#include "device.hpp"

namespace tileblas {

template <class Action>
double seconds_of(const Action& action) {
  const auto start = std::chrono::steady_clock::now();
  action();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Even a slow host is done before a first copy would be.
inline bool is_surely_small(const Call& call) { return call.flops() < 1e6; }

// At the peak of the host's cores, until calls of a kind and a size have shown its rate.
class HostForecast {
 public:
  double least_seconds(const Call& call) const;
  void note(const Call& call, double seconds);

 private:
  struct Seen {
    int calls = 0;
    double least_seconds_per_flop = 1;
  };

  using Kind = std::array<int, 9>;
  static Kind kind_of(const Call& call);

  std::map<Kind, Seen> seen_;
  int cores_ = usable_cores();
};

// By a usual card's figures, until it has measured this one's.
class DeviceForecast {
 public:
  double most_seconds(const Call& call) const;

  // The caller has the device's turn. False if the device lacks the memory even for that.
  bool measure_once(Device& device);

 private:
  bool is_measured_ = false;
  double start_seconds_ = 1e-4;
  double lone_seconds_per_byte_ = 1 / 5e9;  // on one lane, and on all
  double seconds_per_byte_ = 1 / 15e9;
  std::array<double, 2> seconds_per_flop_{1 / 2e13, 1 / 2e13};  // in single and double precision
};

}  // namespace tileblas
