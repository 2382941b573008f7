// The calls of moe.h.
#include "runtime/api/c_guard.hpp"
#include "runtime/moe/layer.hpp"

using namespace tilesmith;

namespace {

MoeLayer layer_of(tsm_library& library, const tsm_moe_args* args) {
  return {args, library.table(), [&](const GemmCall& /*call*/) -> Library& { return library; }};
}

}  // namespace

tsm_status tsm_moe(tsm_library* library, const tsm_moe_args* args, void* stream) {
  return guarded([&] {
    const MoeLayer layer = layer_of(opened(library), args);
    for (const GemmCall* product : layer.products()) library->log.add(*product);
    layer.enqueue(stream);
  });
}

tsm_status tsm_moe_workspace_size(tsm_library* library, const tsm_moe_args* args, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = layer_of(opened(library), args).workspace_size(); });
}
