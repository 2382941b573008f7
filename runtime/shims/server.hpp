// Serves a call that was meant for a vendor's BLAS, or passes it on.
#pragma once

#include <tilesmith/tilesmith.h>

#include <functional>
#include <optional>
#include <string>

#include "runtime/shims/original.hpp"

namespace tilesmith::shim {

struct Request {
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  void* stream = nullptr;
  bool may_allocate = true;  // the caller has not said what the workspace is
};

// Throws, so that the call is passed on and counted under this reason.
[[noreturn]] void decline(const std::string& reason);

// The status of the call, or nothing if the vendor is to take it.
std::optional<int> serve(const char* function, const std::function<Request()>& describe);

// Each shim defines these.
namespace vendor {
extern const int execution_failed;
std::string current_device();                     // as tsm_open takes it; may decline
void* allocate(std::size_t bytes, void* stream);  // in the stream's order; null on failure
void release(void* memory, void* stream);
}  // namespace vendor

}  // namespace tilesmith::shim
