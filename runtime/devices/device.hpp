// What the runtime needs from a GPU, or from the emulator that stands in for one.
#pragma once

#include <tilesmith/tilesmith.h>

#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "runtime/model/card.hpp"
#include "runtime/model/kernel.hpp"
#include "runtime/model/matrix.hpp"
#include "runtime/model/targets.hpp"

namespace tilesmith {

using Stream = void*;

struct DeviceInfo {
  std::string id;  // as tsm_open takes it
  std::string name;
  std::string target;  // its Architecture, by name; empty for the emulator, which runs any
  int multiprocessors = 0;
  int driver_version = 0;
  std::size_t memory_bytes = 0;
  bool has_slow_f64 = false;  // these three are as in Card
  double memory_bytes_per_microsecond = 0;
  u64 l2_bytes = 0;

  Card card() const { return {multiprocessors, name, has_slow_f64, memory_bytes_per_microsecond, l2_bytes}; }
  bool is_emulator() const { return target.empty(); }
  bool is_amd() const { return !is_emulator() && Architecture::named(target).vendor == Vendor::amd; }
  bool runs(const Target& built) const { return is_emulator() || built.runs_on(Architecture::named(target)); }
};

struct Launch {
  int blocks;
  std::span<const void* const> arguments;
  std::span<const Region> regions;
  bool is_dependent = true;  // it may start under the previous kernel
};

// The files of a library, wherever they lie.
struct Parts {
  Target target;
  std::string include_folder;
  std::vector<std::string> headers;                          // relative to it
  std::function<std::string(const std::string& file)> read;  // throws TSM_BAD_LIBRARY if missing or damaged
};

class LoadedKernel {
 public:
  virtual ~LoadedKernel() = default;
  // How many clusters run at once. A kernel without clusters counts its blocks.
  virtual int resident_clusters() const = 0;
  virtual void launch(const Launch& launch, Stream stream) const = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const DeviceInfo& info() const = 0;

  virtual void* allocate(std::size_t bytes) = 0;
  virtual void release(void* memory) = 0;
  virtual void fill(void* memory, unsigned char value, std::size_t bytes) = 0;  // in the default stream
  // Between host and device in any direction, after the work in `stream`; returns when it is done.
  virtual void copy(void* to, const void* from, std::size_t bytes, Stream stream) = 0;
  // A few bytes of pageable host memory, which is free again on return, though they may not have arrived.
  virtual void send(void* to, const void* from, std::size_t bytes, Stream stream) {
    copy(to, from, bytes, stream);
  }
  // Whether work in the stream goes into a graph, so that nothing can wait for it.
  virtual bool is_capturing(Stream /*stream*/) const { return false; }

  virtual std::unique_ptr<LoadedKernel> load(const Kernel& kernel, const Parts& parts) = 0;
  virtual tsm::TensorMap encode(const TensorDescription& tensor) = 0;
};

// Of the classes above, which the emulator's plug-in shares with the runtime.
constexpr int device_interface_version = 6;

// `id` is "auto", "cuda", "cuda:N", "hip", "hip:N" or "emulator". Throws TSM_NO_DEVICE with the reason.
std::shared_ptr<Device> open_device(std::string_view id);

}  // namespace tilesmith
