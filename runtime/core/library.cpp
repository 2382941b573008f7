#include "runtime/core/library.hpp"

namespace tilesmith {

Library::Library(const std::filesystem::path& folder, std::shared_ptr<Device> device)
    : folder_(std::filesystem::absolute(folder)),
      table_(read_table(folder)),
      device_(std::move(device)),
      selector_(table_, device_->info().multiprocessors),
      realigner_(table_.find_kernel(realign_kernel_name)),
      slots_(table_.kernels.size()) {
  const DeviceInfo& info = device_->info();
  if (!info.is_emulator() && info.target != table_.target) {
    throw Error(TSM_BAD_LIBRARY, folder.string() + " was generated for " + table_.target + ", but " +
                                     info.name + " is " + info.target);
  }
  for (const auto& [type, name] : names(DataType{})) {
    if (const auto kernel = table_.find_kernel(reduce_kernel_name(type))) reducers_[type] = *kernel;
  }
}

const LoadedKernel& Library::loaded(int kernel) {
  Slot& slot = slots_[kernel];
  if (const LoadedKernel* ready = slot.ready.load(std::memory_order_acquire)) return *ready;
  const std::lock_guard lock(loading_);
  if (!slot.owner) {
    slot.owner = device_->load(table_.kernels[kernel], folder_, table_);
    slot.ready.store(slot.owner.get(), std::memory_order_release);
  }
  return *slot.owner;
}

int Library::loaded_count() const {
  return static_cast<int>(
      std::ranges::count_if(slots_, [](const Slot& slot) { return slot.ready != nullptr; }));
}

int Library::helper(std::string_view name, std::string_view purpose) const {
  if (const auto kernel = table_.find_kernel(name)) return *kernel;
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + std::string(purpose));
}

int Library::reducer(DataType output) const {
  const auto found = reducers_.find(output);
  if (found != reducers_.end()) return found->second;
  throw Error(TSM_NOT_SUPPORTED, "the library has no kernel for " + name_of(output) + " output");
}

int Library::realigner() const {
  return realigner_ ? *realigner_ : helper(realign_kernel_name, "unaligned operands");
}

void Library::launch_over(int kernel, i64 items, std::span<const void* const> arguments,
                          std::span<const Region> regions, Stream stream) {
  const LoadedKernel& code = loaded(kernel);
  const i64 blocks =
      std::min<i64>(ceil_div<i64>(items, table_.kernels[kernel].threads), code.resident_clusters());
  if (blocks > 0) code.launch({static_cast<int>(blocks), arguments, regions}, stream);
}

}  // namespace tilesmith
