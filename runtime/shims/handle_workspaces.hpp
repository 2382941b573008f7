// The vendors have no getter for a handle's workspace, so the shims watch it being set.
#pragma once

#include <map>
#include <mutex>

#include "runtime/shims/server.hpp"

namespace tilesmith::shim {

class HandleWorkspaces {
 public:
  // Never destroyed, since programs destroy their handles at exit.
  static HandleWorkspaces& all() {
    static auto* const only = new HandleWorkspaces;
    return *only;
  }

  void set(void* handle, void* workspace, std::size_t bytes) {
    const std::lock_guard lock(mutex_);
    by_handle_[handle] = {workspace, bytes};
  }

  void forget(void* handle) {
    const std::lock_guard lock(mutex_);
    by_handle_.erase(handle);
  }

  template <class Arguments>
  void apply(void* handle, RequestOf<Arguments>& request) {
    const std::lock_guard lock(mutex_);
    const auto found = by_handle_.find(handle);
    request.has_workspace = found != by_handle_.end();
    if (request.has_workspace) std::tie(request.args.workspace, request.args.workspace_size) = found->second;
  }

 private:
  std::mutex mutex_;
  std::map<void*, std::pair<void*, std::size_t>> by_handle_;
};

}  // namespace tilesmith::shim
