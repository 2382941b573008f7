#include "runtime/on_demand/open_library.hpp"

#include <deque>

#include "runtime/gemm/gemm.hpp"
#include "runtime/gemm/gemm_overlap.hpp"
#include "runtime/gemm/grouped_gemm.hpp"

namespace tilesmith {

OpenLibrary::OpenLibrary(LibrarySet::Sources sources, std::shared_ptr<Device> device)
    : device_(std::move(device)), current_(&sets_.emplace_back(std::move(sources), device_)) {}

void OpenLibrary::lay_over(Store overlay) {
  const std::lock_guard lock(mutex_);
  LibrarySet::Sources sources = set().sources();
  sources.overlays.push_back(std::move(overlay));
  current_ = &sets_.emplace_back(std::move(sources), device_);
}

void OpenLibrary::preload() const {
  for (Library* library : set().libraries()) {
    for (int kernel = 0; kernel < std::ssize(library->table().kernels); ++kernel) {
      if (!set().sources().generator || !library->table().kernels[kernel].code_file.empty())
        library->loaded(kernel);
    }
  }
}

bool OpenLibrary::supports(const tsm_gemm_args& args) const {
  try {
    const GemmCall call(&args, base()->table());
    if (!set().sources().generator) gemm_workspace_size(*base(), call);
    return true;
  } catch (const Error& error) {
    return error.status() != TSM_NOT_SUPPORTED;
  }
}

u64 OpenLibrary::workspace_size(const tsm_gemm_args& args, bool is_grouped) const {
  const GemmCall call(&args, base()->table());
  return gemm_workspace_size(set().serving(call, is_grouped), call);
}

OpenLibrary::Route OpenLibrary::gemm(const tsm_gemm_args& args, Stream stream) {
  LibrarySet& libraries = set();
  const GemmCall call(&args, libraries.base().table());
  tsm_library& library = libraries.serving(call, false);
  library.log.add(call);
  tilesmith::gemm(library, call, stream);
  return {&libraries, &library, &usage_.add(call, false)};
}

void OpenLibrary::repeat(const Route& route, const tsm_gemm_args& args, Stream stream) {
  const GemmCall call(&args, route.library->table());
  route.library->log.add(call);
  tilesmith::gemm(*route.library, call, stream);
  route.calls->fetch_add(1, std::memory_order_relaxed);
}

void OpenLibrary::grouped_gemm(std::span<const tsm_gemm_args> groups, Stream stream) {
  LibrarySet& libraries = set();
  std::deque<GemmCall> calls;
  std::vector<const GemmCall*> all;
  std::map<tsm_library*, std::vector<tsm_gemm_args>> by_library;
  for (const tsm_gemm_args& args : groups) {
    const GemmCall& call = calls.emplace_back(&args, libraries.base().table());
    all.push_back(&call);
    by_library[&libraries.serving(call, true)].push_back(args);
  }
  // If any is refused, none may run. And each library clears an amax.
  if (by_library.size() > 1) {
    for (const GemmCall& call : calls) call.require_pointers();
    require_no_overlap_between(all);
    if (std::ranges::any_of(calls, [](const GemmCall& call) { return static_cast<bool>(call.scalars.amax); }))
      by_library = {{&libraries.base(), {groups.begin(), groups.end()}}};
  }
  for (const auto& [library, own] : by_library) {
    library->log.add_groups(own.data(), std::ssize(own), library->table());
    tilesmith::grouped_gemm(*library, own.data(), std::ssize(own), stream);
  }
  for (const GemmCall& call : calls) usage_.add(call, true);
}

}  // namespace tilesmith
