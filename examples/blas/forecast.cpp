#include "forecast.hpp"

#include <algorithm>
#include <bit>
#include <vector>

#include "pipeline.hpp"

namespace tileblas {
namespace {

// The least of a few runs, since the first ones may meet page faults, and the host's threads while they still
// spin.
double settled_seconds(Device& device, const Call& call) {
  double least = 1;
  for (int run = 0; run < 5; ++run) least = std::min(least, seconds_of([&] { run_on_device(device, call); }));
  return least;
}

}  // namespace

HostForecast::Kind HostForecast::kind_of(const Call& call) {
  const auto octave = [](Size size) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(size)));
  };
  return {call.routine, call.type,      call.side,      call.triangle, call.trans_a,
          call.trans_b, octave(call.m), octave(call.n), octave(call.k)};
}

double HostForecast::least_seconds(const Call& call) const {
  constexpr double core_flops = 32 * 3e9;  // of doubles: two units of 512 bits
  constexpr double spread = 1.5;           // among the rates of one kind
  const double at_peak = call.flops() / (cores_ * core_flops * (call.is_double() ? 1 : 2));
  const auto seen = seen_.find(kind_of(call));
  // A first call may also have started the host's threads.
  if (seen == seen_.end() || seen->second.calls < 2) return at_peak;
  return call.flops() * seen->second.least_seconds_per_flop / spread;
}

void HostForecast::note(const Call& call, double seconds) {
  Seen& seen = seen_[kind_of(call)];
  seen = {std::min(seen.calls + 1, 2), std::min(seen.least_seconds_per_flop, seconds / call.flops())};
}

double DeviceForecast::most_seconds(const Call& call) const {
  constexpr double margin = 1.3;
  constexpr double lone_bytes = 4 * Lane::chunk_bytes;  // before other lanes are under way
  constexpr double seconds_per_row = 2e-7;              // of a substitution
  const double bytes = copied_bytes(call);
  const double copying = std::min(bytes, lone_bytes) * lone_seconds_per_byte_ + bytes * seconds_per_byte_;
  const double solving = call.routine == TSM_TRSM ? static_cast<double>(call.depth()) * seconds_per_row : 0;
  return margin *
         (start_seconds_ + copying + solving + call.flops() * seconds_per_flop_[call.is_double() ? 1 : 0]);
}

bool DeviceForecast::measure_once(Device& device) {
  constexpr Size side = 1024;
  constexpr Size first_bytes = Size{512}
                               << 20;  // so that calls of middling size never wait for an allocation
  if (device.budget() < 64 << 20) return false;
  if (is_measured_) return true;
  if (device.reserve(std::min(first_bytes, device.budget())) == nullptr) return false;

  std::vector<double> zeros(9 * side * side);
  const auto on_host = [&](Size first) { return matrix_at(&zeros[first], side); };
  const auto product = [&](Size n, Size k) {
    return Call{.routine = gemm,
                .type = TSM_F64,
                .m = side,
                .n = n,
                .k = k,
                .alpha = 1,
                .beta = 1,
                .a = on_host(0),
                .b = on_host(0),
                .c = on_host(side * side)};
  };
  const auto seconds_per_byte = [&](const Call& call) {
    return settled_seconds(device, call) / copied_bytes(call);
  };
  start_seconds_ = settled_seconds(device, product(1, 1));
  lone_seconds_per_byte_ = seconds_per_byte(product(side / 4, 1));
  seconds_per_byte_ = seconds_per_byte(product(8 * side, 1));
  for (const tsm_type type : {TSM_F32, TSM_F64}) {
    // Whatever the device's memory holds will do.
    Call square = product(side, side);
    const auto on_device = [&](Size nth) {
      return Matrix{device.reserve(0) + nth * side * side * 8, side, true};
    };
    std::tie(square.type, square.a, square.b, square.c) =
        std::tuple(type, on_device(0), on_device(1), on_device(2));
    const auto multiply = [&] {
      device.enqueue(square, {}, nullptr);
      device.wait(nullptr);
    };
    multiply();
    seconds_per_flop_[type == TSM_F64 ? 1 : 0] = seconds_of(multiply) / square.flops();
  }
  is_measured_ = true;
  return true;
}

}  // namespace tileblas
