// The calls of contraction.h.
#include "runtime/api/c_guard.hpp"
#include "runtime/contraction/contraction_run.hpp"

using namespace tilesmith;

tsm_status tsm_contract(tsm_library* library, const tsm_contraction_args* args, void* stream) {
  return guarded([&] {
    PlannedContraction(only(opened(library)), ContractionCall(args, opened(library).table()))
        .enqueue(stream, [&](const GemmCall& product) { library->log.add(product); });
  });
}

tsm_status tsm_contraction_workspace_size(tsm_library* library, const tsm_contraction_args* args,
                                          size_t* bytes) {
  return guarded([&] {
    required(bytes, "bytes") =
        contraction_workspace_size(only(opened(library)), ContractionCall(args, opened(library).table()));
  });
}
