#pragma once

#include <memory>
#include <span>

#include "runtime/devices/device.hpp"

namespace tilesmith {

// A copy of host values in device memory.
template <class T>
class Mirror {
 public:
  Mirror(Device& device, std::span<T> values, Stream stream)
      : values_(values), stream_(stream), memory_(device.allocate(values.size_bytes()), Release{&device}) {
    device.copy(memory_.get(), values.data(), values.size_bytes(), stream);
  }

  tsm::Global<T> start() const { return {address_of(memory_.get())}; }
  Region region(const char* name) const { return {name, start().address, values_.size_bytes(), true}; }
  void copy_back() const {
    memory_.get_deleter().device->copy(values_.data(), memory_.get(), values_.size_bytes(), stream_);
  }

 private:
  struct Release {
    Device* device;
    void operator()(void* memory) const { device->release(memory); }
  };

  std::span<T> values_;
  Stream stream_;
  std::unique_ptr<void, Release> memory_;
};

}  // namespace tilesmith
