#include "runtime/on_demand/library_set.hpp"

namespace tilesmith {
namespace {

const Target& best_target_for(const DeviceInfo& device) {
  if (device.is_emulator()) return *target_named(default_target);
  if (const Target* const best = best_target(Architecture::named(device.target), all_targets())) return *best;
  throw Error(TSM_NOT_SUPPORTED,
              device.name + " is " + device.target + ", for which tilesmith has no kernels");
}

// An overlay does not count: its kernels suit the few shapes that it was tuned on.
bool is_made_for(const Library& library, const GemmCall& call, bool is_grouped) {
  return std::ranges::any_of(library.selector().solutions_for(call.type), [&](const Solution& solution) {
    const Tiling& tiling = library.selector().tiling_of(solution);
    return library.is_of_base(solution.kernel) &&
           (is_grouped ? tiling.type.grouped : tiling.is_specialised_for(call));
  });
}

}  // namespace

LibrarySet::LibrarySet(Sources sources, std::shared_ptr<Device> device)
    : sources_(std::move(sources)), device_(std::move(device)) {
  if (sources_.own) own_ = open({*sources_.own});
  if (!sources_.generator) {
    base_ = std::move(own_);
    return;
  }
  catalogue_ = sources_.generator->catalogue(own_ ? own_->target() : best_target_for(device_->info()));
  std::vector stores{Store::in_memory(catalogue_, "the catalogue")};
  if (sources_.own) stores.push_back(*sources_.own);
  base_ = open(std::move(stores));
}

std::unique_ptr<tsm_library> LibrarySet::open(std::vector<Store> stores) const {
  std::ranges::copy(sources_.overlays, std::back_inserter(stores));
  const KernelCompiler compiler = [this](Kernel& kernel, Parts& parts) {
    sources_.generator->compile(kernel, parts, device_->info());
  };
  return std::make_unique<tsm_library>(stores, device_, sources_.generator ? compiler : nullptr);
}

tsm_library& LibrarySet::serving(const GemmCall& call, bool is_grouped) {
  if (!sources_.generator || (call.d.is_empty() && !call.type.routed && !call.type.quantises_d))
    return *base_;
  if (call.pinned_kernel != nullptr && base_->find(call.pinned_kernel)) return *base_;
  is_grouped = is_grouped && call.epilogue_kind != EpilogueKind::custom &&
               call.type.formats.may_be_grouped() && !call.type.routed && !call.type.quantises_d &&
               call.type.pattern == Pattern::whole;
  for (tsm_library* library : {own_.get(), base_.get()}) {
    if (library != nullptr && is_made_for(*library, call, is_grouped)) return *library;
  }
  ProblemType type = call.type.as_laid_out();
  type.zero_tenths = 0;
  type.pattern = Pattern::whole;
  type.grouped = is_grouped;
  return supplement_for(type);
}

tsm_library& LibrarySet::supplement_for(const ProblemType& type) {
  std::unique_lock lock(mutex_);
  if (const auto known = supplements_.find(type); known != supplements_.end()) return *known->second->library;
  lock.unlock();  // other threads' calls go on meanwhile
  auto made = std::make_unique<Supplement>();
  made->bundle = sources_.generator->supplement(catalogue_, base_->target(), type);
  made->library = open({Store::in_memory(made->bundle, "a supplement")});
  lock.lock();
  return *supplements_.try_emplace(type, std::move(made)).first->second->library;
}

std::vector<tsm_library*> LibrarySet::libraries() {
  std::vector all{base_.get()};
  if (own_) all.push_back(own_.get());
  const std::lock_guard lock(mutex_);
  for (const auto& [type, supplement] : supplements_) all.push_back(supplement->library.get());
  return all;
}

}  // namespace tilesmith
