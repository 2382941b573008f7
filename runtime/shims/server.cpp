#include "runtime/shims/server.hpp"

#include <dlfcn.h>

#include <cstdio>

#include "runtime/core/gemm.hpp"

namespace tilesmith::shim {
namespace {

const char* setting(const char* name) {
  const char* const value = secure_getenv(name);
  return value != nullptr && *value != '\0' ? value : nullptr;
}

std::string library_path() {
  if (const char* const named = setting("TILESMITH_LIBRARY")) return named;
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&library_path), &self);
  return std::filesystem::path(self.dli_fname).parent_path() / "../share/tilesmith/library.tsm";
}

// It is never destroyed: other threads may still call at exit, and the driver may be gone by then.
struct State {
  const bool reports = setting("TILESMITH_SHIM_REPORT") != nullptr;
  std::mutex mutex;
  std::map<std::string, tsm_library*> libraries;  // by device; null if it would not open
  std::map<std::string, u64> counts;              // by function and outcome
};

State& state() {
  static auto* const only = new State;
  return *only;
}

void count(const char* function, const char* outcome, const char* detail) {
  if (!state().reports) return;
  const std::lock_guard lock(state().mutex);
  ++state().counts[std::string(function) + " " + outcome + detail];
}

[[gnu::destructor]] void report() {
  const std::lock_guard lock(state().mutex);
  for (const auto& [what, times] : state().counts)
    std::fprintf(stderr, "tilesmith: %8s  %s\n", std::to_string(times).c_str(), what.c_str());
}

tsm_library& library_on(const std::string& device) {
  const std::lock_guard lock(state().mutex);
  const auto [entry, is_new] = state().libraries.try_emplace(device);
  if (is_new && tsm_open(library_path().c_str(), device.c_str(), &entry->second) != TSM_SUCCESS) {
    std::fprintf(stderr, "tilesmith: all calls on %s are passed on; check TILESMITH_LIBRARY: %s\n",
                 device.c_str(), tsm_last_error());
  }
  if (entry->second == nullptr) decline("the library did not open");
  return *entry->second;
}

// Throws TSM_NOT_SUPPORTED and TSM_INVALID_ARGUMENT only before anything is enqueued.
const std::string& run(Request request) {
  tsm_gemm_args& args = request.args;
  // The vendor knows best which of these it refuses.
  if (std::min({args.m, args.n, args.k, args.batch}) <= 0) decline("a size is not positive");
  const GemmCall given(&args);
  given.require_pointers();
  tsm_library& library = library_on(vendor::current_device());
  library.log.add(given);

  const auto release = [&](void* memory) { vendor::release(memory, request.stream); };
  std::unique_ptr<void, decltype(release)> scratch(nullptr, release);
  if (const u64 bytes = request.may_allocate ? gemm_workspace_size(library, given) : 0; bytes > 0) {
    scratch.reset(vendor::allocate(bytes, request.stream));
    args.workspace = scratch.get();
    args.workspace_size = bytes;
  }

  const GemmCall call(&args);
  const PlannedGemm planned(library, call);
  if (call.has_product() && library.selector().tiling_of(planned.choice().solution).family == Family::simt)
    decline("only simt would take " + call.type.describe());
  try {
    planned.enqueue(request.stream);
  } catch (const Error& error) {
    throw Error(TSM_INTERNAL_ERROR, error.what());
  }
  return planned.kernel_name();
}

}  // namespace

void decline(const std::string& reason) { throw Error(TSM_NOT_SUPPORTED, reason); }

std::optional<int> serve(const char* function, const std::function<Request()>& describe) {
  if (InsideVendor::is_now()) return std::nullopt;
  try {
    count(function, "served by ", run(describe()).c_str());
    return 0;
  } catch (const std::exception& failure) {
    const auto* const error = dynamic_cast<const Error*>(&failure);
    const tsm_status status = error != nullptr ? error->status() : TSM_INTERNAL_ERROR;
    if (status == TSM_NOT_SUPPORTED || status == TSM_INVALID_ARGUMENT || status == TSM_NO_DEVICE) {
      count(function, "passed on: ", failure.what());
      return std::nullopt;
    }
    // Part of C may have been updated, so the vendor cannot start again.
    std::fprintf(stderr, "tilesmith: %s failed: %s\n", function, failure.what());
    return vendor::execution_failed;
  }
}

}  // namespace tilesmith::shim
