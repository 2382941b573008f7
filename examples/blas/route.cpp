#include "route.hpp"

#include <pthread.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <map>
#include <string_view>

#include "forecast.hpp"
#include "host.hpp"
#include "pipeline.hpp"

namespace tileblas {
namespace {

enum class Route { faster, host, device };

// Opening takes about so long. It waits until the host has lost as much, so a short program never pays for
// it.
constexpr double opening_seconds = 0.5;

Route chosen_route() {
  const char* const device = secure_getenv("TILEBLAS_DEVICE");
  const char* const setting = secure_getenv("TILEBLAS_ROUTE");
  const std::string_view route = setting != nullptr                                            ? setting
                                 : device != nullptr && std::string_view(device) == "emulator" ? "device"
                                                                                               : "auto";
  if (route != "auto" && route != "host" && route != "device")
    fail("TILEBLAS_ROUTE is none of auto, host and device");
  return route == "auto" ? Route::faster : route == "host" ? Route::host : Route::device;
}

// A GPU that a process has opened is of no use to its children, and nor are the locks that its threads held.
std::atomic<bool> is_child_of_user = false;
std::atomic<bool> has_used_device = false;

// It is never destroyed: other threads may still call at exit.
class Router {
 public:
  static Router& only() {
    static auto* const router = new Router;
    return *router;
  }

  // The empty name is that of the usual device.
  void run_on(const std::string& name, const Call& call) {
    if (is_child_of_user) fail("a GPU cannot be used after fork");
    std::unique_lock lock(mutex_);
    Device* const device = opened(name);
    if (device == nullptr) fail(causes_[name]);
    lock.unlock();
    const std::lock_guard turn(device->turn);
    device->restore_budget({});
    run_on_device(*device, call);
  }

  void run_on_faster(const Call& call) {
    if (Device* const device = if_faster(call)) {
      const std::lock_guard turn(device->turn, std::adopt_lock);
      return run_on_device(*device, call);
    }
    const double seconds = seconds_of([&] { run_on_host(call); });
    if (const std::unique_lock lock(mutex_, std::try_to_lock); lock) host_.note(call, seconds);
  }

 private:
  Router() = default;

  // With its turn. A call does not wait for another thread's.
  Device* if_faster(const Call& call) {
    const std::unique_lock lock(mutex_, std::try_to_lock);
    if (!lock) return nullptr;
    const auto gain = [&] { return host_.least_seconds(call) - device_.most_seconds(call); };
    if (gain() <= 0) return nullptr;
    lost_seconds_ += gain();
    Device* const device = lost_seconds_ >= opening_seconds ? opened("") : nullptr;
    if (device == nullptr || !device->turn.try_lock()) return nullptr;
    device->restore_budget(std::chrono::seconds(10));  // trying a full GPU takes time
    if (device_.measure_once(*device) && gain() > 0) return device;
    device->turn.unlock();
    return nullptr;
  }

  Device* opened(const std::string& name) {
    const auto [entry, is_new] = devices_.try_emplace(name);
    if (!is_new) return entry->second;
    has_used_device = true;
    entry->second = Device::open(name.empty() ? secure_getenv("TILEBLAS_DEVICE") : name.c_str());
    if (entry->second == nullptr) causes_[name] = tsm_last_error();
    return entry->second;
  }

  std::mutex mutex_;
  std::map<std::string, Device*> devices_;  // null if it did not open
  std::map<std::string, std::string> causes_;
  HostForecast host_;
  DeviceForecast device_;
  double lost_seconds_ = 0;
};

// Marks the matrices that are in device memory, and names their device.
std::string locate(Call& call) {
  std::string device;
  for (Matrix* matrix : {&call.c, &call.a, &call.b}) {
    const char* name = nullptr;
    if (matrix->data == nullptr || (matrix != &call.c && !call.has_product())) continue;
    tsm_device_of(matrix->data, &name);
    if (name == nullptr) continue;
    if (!device.empty() && device != name)
      fail(call.name() + " has matrices on both " + device + " and " + name);
    device = name;
    matrix->is_on_device = has_used_device = true;
  }
  return device;
}

Route start() {
  pthread_atfork(nullptr, nullptr, [] { is_child_of_user = has_used_device.load(); });
  return chosen_route();
}

}  // namespace

void run(Call call) {
  static const Route route = start();
  if (call.changes_nothing()) return;
  const std::string device = is_child_of_user ? "" : locate(call);
  if (!device.empty() || (route == Route::device && !is_child_of_user) || !host_has(call))
    return Router::only().run_on(device, call);
  if (route == Route::host || is_child_of_user || is_surely_small(call)) return run_on_host(call);
  Router::only().run_on_faster(call);
}

}  // namespace tileblas
