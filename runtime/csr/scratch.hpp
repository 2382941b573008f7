#pragma once

#include "runtime/library/enqueue.hpp"
#include "tsm/csr/arguments.h"

namespace tilesmith::csr {

// An array in device memory that only grows. Each has its own allocation, so none can be misaligned by
// another's size.
class Scratch {
 public:
  Scratch(Device& device, const char* name) : memory_(nullptr, Release{&device}), name_(name) {}

  // Its contents are lost if it grows.
  template <class T>
  tsm::Global<T> reserve(i64 count) {
    bytes_ = count * sizeof(T);
    if (bytes_ > capacity_) {
      memory_.reset();
      capacity_ = 0;
      memory_.reset(memory_.get_deleter().device->allocate(bytes_));
      capacity_ = bytes_;
    }
    return {address_of(memory_.get())};
  }

  tsm::Indices reserve_indices(i64 count, bool is_wide) {
    return {{is_wide ? reserve<i64>(count).address : reserve<tsm::i32>(count).address}, is_wide};
  }

  void allow(Enqueue& enqueue, bool is_constant) const {
    enqueue.allow({name_, address_of(memory_.get()), bytes_, !is_constant, is_constant});
  }

 private:
  struct Release {
    Device* device;
    void operator()(void* memory) const { device->release(memory); }
  };

  std::unique_ptr<void, Release> memory_;
  const char* name_;
  u64 bytes_ = 0;
  u64 capacity_ = 0;
};

}  // namespace tilesmith::csr
