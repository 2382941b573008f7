// Serves a call that was meant for a vendor's BLAS, or passes it on.
#pragma once

#include <tilesmith/tilesmith.h>

#include <functional>
#include <optional>
#include <span>
#include <string>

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

// A function of a library that the program has loaded under one of these names; null if there is none.
void* find_original(std::span<const char* const> sonames, const char* function);

// While it lives, this thread's calls come from the vendor's own code, and are left alone.
class InsideVendor {
 public:
  InsideVendor();
  ~InsideVendor();
  InsideVendor(const InsideVendor&) = delete;
  InsideVendor& operator=(const InsideVendor&) = delete;
};

constexpr int not_initialised = 1;  // in both vendors' statuses

template <class Function, class... Arguments>
int pass_on(Function* original, Arguments... arguments) {
  const InsideVendor inside;
  return original != nullptr ? original(arguments...) : not_initialised;
}

// Each shim defines these.
namespace vendor {
extern const int execution_failed;
std::string current_device();                     // as tsm_open takes it; may decline
void* allocate(std::size_t bytes, void* stream);  // in the stream's order; null on failure
void release(void* memory, void* stream);
}  // namespace vendor

}  // namespace tilesmith::shim

// The vendor's function of this name and type, looked up once.
// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TSM_ORIGINAL(sonames, Type, name)                                      \
  [] {                                                                         \
    static void* const found = tilesmith::shim::find_original(sonames, #name); \
    return reinterpret_cast<std::add_pointer_t<Type>>(found);                  \
  }()
// NOLINTEND(bugprone-macro-parentheses)
