#include "runtime/on_demand/open_library.hpp"

#include "runtime/gemm/fold_batches.hpp"
#include "runtime/gemm/gemm.hpp"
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
  GemmCall call(&args, base()->table());
  Library& library = set().serving(call, is_grouped);
  if (!is_grouped) fold_batches(call, library);
  return gemm_workspace_size(library, call);
}

OpenLibrary::Route OpenLibrary::gemm(const tsm_gemm_args& args, Stream stream) {
  LibrarySet& libraries = set();
  GemmCall call(&args, libraries.base().table());
  tsm_library& library = libraries.serving(call, false);
  fold_batches(call, library);
  library.log.add(call);
  tilesmith::gemm(library, call, stream);
  return {&libraries, &library, &usage_.add(call)};
}

void OpenLibrary::repeat(const Route& route, const tsm_gemm_args& args, Stream stream) {
  const GemmCall call = read_call(&args, *route.library);
  route.library->log.add(call);
  tilesmith::gemm(*route.library, call, stream);
  route.calls->fetch_add(1, std::memory_order_relaxed);
}

void OpenLibrary::grouped_gemm(std::span<const tsm_gemm_args> groups, Stream stream) {
  LibrarySet& libraries = set();
  const Table& table = libraries.base().table();
  const auto serving = [&](const GemmCall& call) -> Library& { return libraries.serving(call, true); };
  libraries.base().log.add_groups(groups.data(), std::ssize(groups), table);
  const GroupedRun run = tilesmith::grouped_gemm(table, serving, groups.data(), std::ssize(groups), stream);
  for (std::size_t i = 0; i < groups.size(); ++i) usage_.add(GemmCall(&groups[i], table), run.kernels[i]);
}

LibraryFor OpenLibrary::serving_singly() const {
  return [&libraries = set()](const GemmCall& call) -> Library& { return libraries.serving(call, false); };
}

u64 OpenLibrary::workspace_size(const tsm_level3_args& args) const {
  return routine_workspace_size(serving_singly(), RoutineCall(&args));
}

void OpenLibrary::level3(const tsm_level3_args& args, Stream stream) {
  PlannedRoutine(serving_singly(), RoutineCall(&args)).enqueue(stream, [&](const GemmCall& product) {
    note(product);
  });
}

u64 OpenLibrary::workspace_size(const tsm_contraction_args& args) const {
  return contraction_workspace_size(serving_singly(), ContractionCall(&args));
}

void OpenLibrary::contract(const tsm_contraction_args& args, Stream stream) {
  PlannedContraction(serving_singly(), ContractionCall(&args)).enqueue(stream, [&](const GemmCall& product) {
    note(product);
  });
}

void OpenLibrary::note(const GemmCall& product) {
  base()->log.add(product);
  usage_.add(product);
}

MoeLayer OpenLibrary::layer_of(const tsm_moe_args& args) const {
  return {&args, base()->table(), serving_singly()};
}

void OpenLibrary::moe(const MoeLayer& layer, Stream stream) {
  for (const GemmCall* product : layer.products()) base()->log.add(*product);
  layer.enqueue(stream);
  for (const GemmCall* product : layer.products()) usage_.add(*product);
}

}  // namespace tilesmith
