// The calls of level3.h.
#include "runtime/api/c_guard.hpp"
#include "runtime/level3/routine_run.hpp"

using namespace tilesmith;

tsm_status tsm_level3(tsm_library* library, const tsm_level3_args* args, void* stream) {
  return guarded([&] {
    PlannedRoutine(only(opened(library)), RoutineCall(args)).enqueue(stream, [&](const GemmCall& product) {
      library->log.add(product);
    });
  });
}

tsm_status tsm_level3_workspace_size(tsm_library* library, const tsm_level3_args* args, size_t* bytes) {
  return guarded(
      [&] { required(bytes, "bytes") = routine_workspace_size(only(opened(library)), RoutineCall(args)); });
}
