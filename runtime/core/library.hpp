#pragma once

#include <atomic>
#include <mutex>

#include "runtime/core/selector.hpp"
#include "runtime/devices/device.hpp"

namespace tilesmith {

// A generated library, open on a device.
class Library {
 public:
  Library(const std::filesystem::path& folder, std::shared_ptr<Device> device);

  const Table& table() const { return table_; }
  const Selector& selector() const { return selector_; }
  Device& device() const { return *device_; }

  // Loads the kernel on its first use.
  const LoadedKernel& loaded(int kernel);
  int loaded_count() const;

  // Throws TSM_NOT_SUPPORTED if the library was made without this helper.
  int helper(Helper helper, const ProblemType& type) const;

 private:
  struct Slot {
    std::atomic<const LoadedKernel*> ready = nullptr;
    std::unique_ptr<LoadedKernel> owner;
  };

  std::filesystem::path folder_;
  Table table_;
  std::shared_ptr<Device> device_;
  Selector selector_;
  std::map<std::string, int> helpers_;
  std::mutex loading_;
  std::vector<Slot> slots_;
};

}  // namespace tilesmith

// The C API's handle.
struct tsm_library : tilesmith::Library {
  using Library::Library;
};
