// What real GPUs offer beyond a Device, for the harness and for timing.
#pragma once

#include <atomic>

#include "runtime/devices/device.hpp"

namespace tilesmith {

// Both vendors' functions for streams, graphs and events, whose handles are all pointers. Each returns a
// status.
struct GraphFunctions {
  int (*create_stream)(void** stream, unsigned flags);
  int (*destroy_stream)(void* stream);
  int (*wait_for_stream)(void* stream);
  int (*begin_capture)(void* stream, int mode);
  int (*end_capture)(void* stream, void** graph);
  int (*destroy_graph)(void* graph);
  int (*instantiate)(void** replay, void* graph, unsigned long long flags);
  int (*launch)(void* replay, void* stream);
  int (*destroy_replay)(void* replay);
  int (*create_event)(void** event, unsigned flags);
  int (*destroy_event)(void* event);
  int (*record)(void* event, void* stream);
  int (*elapsed_milliseconds)(float* time, void* start, void* stop);
  int (*query_event)(void* event);  // 0 once it has happened
  int (*wait_for_event)(void* stream, void* event, unsigned flags);
  int (*capture_status)(void* stream, int* status);
  int (*exchange_capture_mode)(int* mode);
  int (*allocate_in_stream)(void** memory, std::size_t bytes, void* stream);
  int (*release_in_stream)(void* memory, void* stream);
  int (*allocate_locked)(void** memory, std::size_t bytes, unsigned flags);  // on the host
  int (*release_locked)(void* memory);
  void (*check)(int status, const char* action);  // throws unless it is 0
};

// While any thread captures a graph, a call that loads, allocates or waits would invalidate that capture.
// While this lives, this thread's do not.
class OutsideCapture {
 public:
  explicit OutsideCapture(const GraphFunctions& graphs) : exchange_(graphs.exchange_capture_mode) {
    exchange_(&mode_);
  }
  ~OutsideCapture() { exchange_(&mode_); }
  OutsideCapture(const OutsideCapture&) = delete;
  OutsideCapture& operator=(const OutsideCapture&) = delete;

  static constexpr int relaxed_mode = 2;

 private:
  int (*exchange_)(int* mode);
  int mode_ = relaxed_mode;
};

class Gpu : public Device {
 public:
  // The GPU is the calling thread's current one while the result lives.
  virtual std::shared_ptr<void> make_current() const = 0;
  virtual const GraphFunctions& graphs() const = 0;

  bool is_capturing(Stream stream) const final;

  // The names of the machine's GPUs of this vendor, by ordinal. It opens none.
  virtual std::vector<std::string> siblings() const = 0;

  // `target` is what the code was compiled for.
  virtual std::unique_ptr<LoadedKernel> load_code(const Kernel& kernel, const std::string& code,
                                                  const Target& target) const = 0;

 protected:
  // Throws TSM_BAD_LIBRARY. Drivers take no length, and would read past the end of a truncated file.
  static std::string read_code(const Kernel& kernel, const Parts& parts);
};

// A driver's functions, opened on first use and never closed. A static's guard would be a lock held across
// dlopen, whose own lock is held while constructors call us. So threads may race, and any of them wins.
template <class Driver>
const Driver& opened_once(Driver (*open)()) {
  static constinit std::atomic<const Driver*> only = nullptr;
  const Driver* driver = only.load(std::memory_order_acquire);
  if (driver != nullptr) return *driver;
  auto opened = std::make_unique<const Driver>(open());
  return only.compare_exchange_strong(driver, opened.get()) ? *opened.release() : *driver;
}

// A function that a driver must have. Throws TSM_NO_DEVICE.
void* driver_function(void* library, const char* driver, const char* name);

}  // namespace tilesmith
