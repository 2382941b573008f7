// What real GPUs offer beyond a Device, for the harness and for timing.
#pragma once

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
  void (*check)(int status, const char* action);  // throws unless it is 0
};

class Gpu : public Device {
 public:
  // The GPU is the calling thread's current one while the result lives.
  virtual std::shared_ptr<void> make_current() const = 0;
  virtual const GraphFunctions& graphs() const = 0;

  // The names of the machine's GPUs of this vendor, by ordinal. It opens none.
  virtual std::vector<std::string> siblings() const = 0;

  // `target` is what the code was compiled for.
  virtual std::unique_ptr<LoadedKernel> load_code(const Kernel& kernel, const std::string& code,
                                                  const std::string& target) const = 0;

 protected:
  // Throws TSM_BAD_LIBRARY. Drivers take no length, and would read past the end of a truncated file.
  static std::string read_code(const Kernel& kernel, const Parts& parts);
};

// A function that a driver must have. Throws TSM_NO_DEVICE.
void* driver_function(void* library, const char* driver, const char* name);

}  // namespace tilesmith
