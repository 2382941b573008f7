#pragma once

#include <atomic>
#include <mutex>

#include "runtime/devices/device.hpp"
#include "runtime/library/selector.hpp"
#include "runtime/library/stack.hpp"
#include "runtime/model/helpers.hpp"

namespace tilesmith {

// Gives code to a kernel that has only a source: it names the code's file, and makes the parts read that.
using KernelCompiler = std::function<void(Kernel& kernel, Parts& parts)>;

// A generated library, open on a device.
class Library {
 public:
  // See Stack for the stores.
  Library(const std::vector<Store>& stores, std::shared_ptr<Device> device, KernelCompiler compiler = {});
  Library(const std::filesystem::path& folder, std::shared_ptr<Device> device)
      : Library(std::vector<Store>{folder}, std::move(device)) {}

  const Table& table() const { return stack_.table(); }
  const Target& target() const { return stack_.target(); }
  bool is_of_base(int kernel) const { return stack_.is_of_base(kernel); }
  const Selector& selector() const { return selector_; }
  Device& device() const { return *device_; }

  // Loads the kernel on its first use.
  const LoadedKernel& loaded(int kernel);
  bool is_loaded(int kernel) const { return slots_[kernel] != nullptr; }
  int loaded_count() const;

  std::optional<int> find(std::string_view name) const;

  // Throws TSM_NOT_SUPPORTED if the library was made without this helper.
  int helper(Helper helper, const ProblemType& type) const;

  // An overlay's kernel hides one of the same name. Throws TSM_NOT_SUPPORTED if no GEMM kernel has the name.
  int pinned(std::string_view name) const;

 private:
  Stack stack_;
  std::shared_ptr<Device> device_;
  KernelCompiler compiler_;
  Selector selector_;
  std::map<std::string_view, int> kernels_;              // by name
  std::vector<std::atomic<const LoadedKernel*>> slots_;  // by kernel
  std::mutex mutex_;
  std::vector<std::unique_ptr<LoadedKernel>> owned_;
};

}  // namespace tilesmith
