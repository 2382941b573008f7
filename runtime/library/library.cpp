#include "runtime/library/library.hpp"

namespace tilesmith {

Library::Library(const std::vector<Store>& stores, std::shared_ptr<Device> device, KernelCompiler compiler)
    : stack_(stores, device->info().target),
      device_(std::move(device)),
      compiler_(std::move(compiler)),
      selector_(table(), device_->info().card()),
      slots_(table().kernels.size()) {
  for (int kernel = 0; kernel < std::ssize(table().kernels); ++kernel)
    kernels_[table().kernels[kernel].name] = kernel;
}

const LoadedKernel& Library::loaded(int kernel) {
  std::atomic<const LoadedKernel*>& slot = slots_[kernel];
  if (const LoadedKernel* ready = slot.load(std::memory_order_acquire)) return *ready;
  Kernel described = table().kernels[kernel];
  Parts parts = stack_.parts_of(kernel);
  if (compiler_ && described.code_file.empty()) compiler_(described, parts);
  // Not under the lock: a driver may call dlopen, whose own lock is held while constructors call us. So
  // threads may load a kernel twice. Both copies are kept, since unloading waits for the GPU.
  std::unique_ptr<LoadedKernel> code = device_->load(described, parts);
  const std::lock_guard lock(mutex_);
  const LoadedKernel* const kept = owned_.emplace_back(std::move(code)).get();
  slot.store(kept, std::memory_order_release);
  return *kept;
}

int Library::loaded_count() const {
  return static_cast<int>(std::ranges::count_if(slots_, [](const auto& slot) { return slot != nullptr; }));
}

std::optional<int> Library::find(std::string_view name) const {
  const auto found = kernels_.find(name);
  return found != kernels_.end() ? std::optional(found->second) : std::nullopt;
}

int Library::helper(Helper helper, const ProblemType& type) const {
  const auto found = kernels_.find(helper_name(helper, type));
  if (found != kernels_.end()) return found->second;
  if (std::ranges::count(converters_of(OperandFormat::quantised), helper) != 0)
    throw Error(TSM_NOT_SUPPORTED,
                "the library was generated without a quantised operand, and has no kernel for one");
  if (helper == Helper::sort_choices || helper == Helper::mix_experts)
    throw Error(TSM_NOT_SUPPORTED, "the library was generated without a routed problem");
  throw Error(TSM_NOT_SUPPORTED,
              "the library has no kernel for " + (helper == Helper::reduce || helper == Helper::interpret
                                                      ? type.describe()
                                                      : name_of(helper) + " of " + name_of(type.a)));
}

int Library::pinned(std::string_view name) const {
  const auto found = kernels_.find(name);
  if (found != kernels_.end() && table().kernels[found->second].tiling) return found->second;
  throw Error(TSM_NOT_SUPPORTED, "kernel: the library has none named " + std::string(name.substr(0, 200)));
}

}  // namespace tilesmith
