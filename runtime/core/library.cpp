#include "runtime/core/library.hpp"

namespace tilesmith {

Library::Library(const std::filesystem::path& folder, std::shared_ptr<Device> device)
    : folder_(std::filesystem::absolute(folder)),
      table_(read_table(folder)),
      device_(std::move(device)),
      selector_(table_, device_->info().multiprocessors),
      slots_(table_.kernels.size()) {
  const DeviceInfo& info = device_->info();
  if (!info.is_emulator() && info.target != table_.target) {
    throw Error(TSM_BAD_LIBRARY, folder.string() + " was generated for " + table_.target + ", but " +
                                     info.name + " is " + info.target);
  }
  for (int kernel = 0; kernel < std::ssize(table_.kernels); ++kernel) {
    if (!table_.kernels[kernel].tiling) helpers_[table_.kernels[kernel].name] = kernel;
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

int Library::helper(Helper helper, const ProblemType& type) const {
  const auto found = helpers_.find(helper_name(helper, type));
  if (found != helpers_.end()) return found->second;
  throw Error(
      TSM_NOT_SUPPORTED,
      "the library has no kernel for " +
          (helper == Helper::reduce ? type.describe() : name_of(helper) + " of " + name_of(type.input)));
}

}  // namespace tilesmith
