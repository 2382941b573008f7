// Serves a call that was meant for a vendor's BLAS, or passes it on.
#pragma once

#include <tilesmith/level3.h>

#include <functional>
#include <optional>
#include <string>

#include "runtime/shims/original.hpp"

namespace tilesmith::shim {

template <class Arguments>
struct RequestOf {
  Arguments args;
  void* stream = nullptr;
  bool has_workspace = false;  // the caller has said what it is, even if it is empty
};
using Request = RequestOf<tsm_gemm_args>;
using Level3Request = RequestOf<tsm_level3_args>;

// Throws, so that the call is passed on and counted under this reason.
[[noreturn]] void decline(const std::string& reason);

// The status of the call, or nothing if the vendor is to take it.
std::optional<int> serve(const char* function, const std::function<Request()>& describe);
std::optional<int> serve(const char* function, const std::function<Level3Request()>& describe);

// A GPU until it is reset, which unloads its kernels and frees its memory.
struct Context {
  int ordinal;
  unsigned long long id = 0;

  auto operator<=>(const Context&) const = default;
};

// Each shim defines these.
namespace vendor {
extern const int execution_failed;
extern const char* const device_kind;  // as tsm_open takes it
Context current_context();             // may decline
}  // namespace vendor

}  // namespace tilesmith::shim
