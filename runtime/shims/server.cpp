#include "runtime/shims/server.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <set>

#include "runtime/api/handle.hpp"
#include "runtime/gemm/fold_batches.hpp"
#include "runtime/gemm/gemm.hpp"
#include "runtime/level3/routine_run.hpp"
#include "runtime/shims/memo.hpp"
#include "runtime/shims/workspace_pool.hpp"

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
  std::map<std::string, u64> counts;  // by function and outcome
  std::set<std::string> warnings;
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

void warn_once(const std::string& warning) {
  const std::lock_guard lock(state().mutex);
  if (state().warnings.insert(warning).second) std::fprintf(stderr, "tilesmith: %s\n", warning.c_str());
}

// What serves the calls of one context.
struct Server {
  explicit Server(tsm_library& opened)
      : library(opened), gpu(static_cast<Gpu&>(opened.device())), workspaces(gpu) {}

  tsm_library& library;
  Gpu& gpu;
  WorkspacePool workspaces;
};

Server& server_for(const Context& context) {
  static Memo<Context, Server*> servers;
  Server* const server = servers.recall(context, [&]() -> Server* {
    const std::string device = vendor::device_kind + (":" + std::to_string(context.ordinal));
    tsm_library* library = nullptr;
    if (tsm_open(library_path().c_str(), device.c_str(), &library) == TSM_SUCCESS)
      return new Server(*library);
    warn_once("all calls on " + device + " are passed on; check TILESMITH_LIBRARY: " + tsm_last_error());
    return nullptr;
  });
  if (server == nullptr) decline("the library did not open");
  return *server;
}

// Looking for a driver that is missing or too old is slow, so it is given up after the first time.
Context usable_context() {
  static std::atomic<bool> lacks_driver = false;
  try {
    if (!lacks_driver) return vendor::current_context();
  } catch (const Error& error) {
    if (error.status() != TSM_NO_DEVICE) throw;
    warn_once(std::string("all calls are passed on: ") + error.what());
    lacks_driver = true;
  }
  decline("the driver is missing or too old");
}

// The vendor's own kernel is likely to beat any of these.
void require_fast(const Library& library, const GemmCall& call, const Choice& choice) {
  if (library.selector().tiling_of(choice.solution).family == Family::simt)
    decline("only simt would take " + call.type.describe());
}

void require_own_generation(const Library& library) {
  const std::string& gpu = library.device().info().target;
  if (library.target().architecture != Architecture::named(gpu))
    decline("the kernels are for " + library.target().name + ", which is older than " + gpu);
}

void require_fast_epilogue(const Selector& selector, const GemmCall& call, const Choice& choice) {
  const auto is_specialised = [&](const Solution& each) {
    return selector.tiling_of(each).is_specialised_for(call);
  };
  if (!is_specialised(choice.solution) &&
      std::ranges::none_of(selector.solutions_for(call.type), is_specialised))
    decline("only a general kernel would take " + call.type.describe() + " with this epilogue");
}

// Part of C may have been updated, so the vendor cannot start again.
struct LaunchFailure : std::runtime_error {
  using runtime_error::runtime_error;
};

// The shim's own workspace, for a handle that has none.
class Borrowed {
 public:
  template <class Arguments>
  void lend(Server& server, u64 bytes, RequestOf<Arguments>& request) {
    request.args.workspace_size = bytes;
    if (bytes == 0) return;
    outside_capture_.emplace(server.gpu.graphs());
    request.args.workspace = lease_.emplace(server.workspaces, bytes, request.stream).memory();
  }

 private:
  std::optional<OutsideCapture> outside_capture_;
  std::optional<WorkspacePool::Lease> lease_;
};

template <class Launches>
void launch(const Launches& launches) {
  try {
    launches();
  } catch (const std::exception& error) {
    throw LaunchFailure(error.what());
  }
}

// The vendor knows best which of these it refuses.
template <class Arguments>
void require_sizes(const Arguments& args) {
  if (std::min({args.m, args.n, args.k, args.batch}) <= 0) decline("a size is not positive");
}

const char* run(Request request) {
  tsm_gemm_args& args = request.args;
  require_sizes(args);
  GemmCall call(&args);
  call.require_pointers();
  Server& server = server_for(usable_context());
  tsm_library& library = server.library;
  fold_batches(call, library);
  library.log.add(call);

  const auto plan = [&] {
    PlannedGemm planned(library, call);
    if (!call.has_product()) return planned;
    require_fast(library, call, planned.choice());
    require_fast_epilogue(library.selector(), call, planned.choice());
    require_own_generation(library);
    return planned;
  };
  Borrowed borrowed;
  if (!request.has_workspace) {
    call.workspace_bytes = largest_workspace;
    borrowed.lend(server, plan().workspace_size(), request);
    call = read_call(&args, library);
  }

  const PlannedGemm planned = plan();
  planned.prepare(request.stream);
  planned.load_product();
  launch([&] {
    planned.clear_amax(request.stream);
    planned.enqueue(request.stream);
  });
  return planned.kernel_name().c_str();
}

const char* run(Level3Request request) {
  require_sizes(request.args);
  const RoutineCall given(&request.args);
  Server& server = server_for(usable_context());
  tsm_library& library = server.library;
  require_own_generation(library);
  const auto if_fast = [&](const GemmCall& product) -> Library& {
    if (product.has_product()) require_fast(library, product, PlannedGemm(library, product).choice());
    return library;
  };
  Borrowed borrowed;
  if (!request.has_workspace) borrowed.lend(server, routine_workspace_size(only(library), given), request);
  const PlannedRoutine planned(if_fast, RoutineCall(&request.args));
  launch(
      [&] { planned.enqueue(request.stream, [&](const GemmCall& product) { library.log.add(product); }); });
  return "level 3";
}

template <class Describe>
std::optional<int> try_serving(const char* function, const Describe& describe) {
  if (InsideVendor::is_now()) return std::nullopt;
  try {
    count(function, "served by ", run(describe()));
    return 0;
  } catch (const LaunchFailure& failure) {
    std::fprintf(stderr, "tilesmith: %s failed: %s\n", function, failure.what());
    return vendor::execution_failed;
  } catch (const std::exception& failure) {
    const auto* const error = dynamic_cast<const Error*>(&failure);
    if (error == nullptr || (error->status() != TSM_NOT_SUPPORTED && error->status() != TSM_INVALID_ARGUMENT))
      warn_once(std::string("calls are passed on: ") + failure.what());
    count(function, "passed on: ", failure.what());
    return std::nullopt;
  }
}

}  // namespace

void decline(const std::string& reason) { throw Error(TSM_NOT_SUPPORTED, reason); }

std::optional<int> serve(const char* function, const std::function<Request()>& describe) {
  return try_serving(function, describe);
}

std::optional<int> serve(const char* function, const std::function<Level3Request()>& describe) {
  return try_serving(function, describe);
}

}  // namespace tilesmith::shim
