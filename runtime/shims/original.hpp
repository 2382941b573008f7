// The vendor's own functions, which a shim hides from the program.
#pragma once

#include <span>
#include <type_traits>

namespace tilesmith::shim {

// While it lives, this thread is in a call that came from that code.
class CalledFrom {
 public:
  explicit CalledFrom(void* code);
  ~CalledFrom();
  CalledFrom(const CalledFrom&) = delete;
  CalledFrom& operator=(const CalledFrom&) = delete;

 private:
  void* outer_;
};

// The function in the library that the caller was linked with, since a process may hold several versions.
// Failing that, in one that is loaded under these names; null if there is none.
void* find_original(std::span<const char* const> sonames, const char* function);

// While it lives, this thread's calls come from the vendor's own code, and are left alone.
class InsideVendor {
 public:
  InsideVendor();
  ~InsideVendor();
  InsideVendor(const InsideVendor&) = delete;
  InsideVendor& operator=(const InsideVendor&) = delete;

  static bool is_now();
};

constexpr int not_initialised = 1;  // in both vendors' statuses

template <class Function, class... Arguments>
int pass_on(Function* original, Arguments... arguments) {
  const InsideVendor inside;
  return original != nullptr ? original(arguments...) : not_initialised;
}

}  // namespace tilesmith::shim

// First in each exported function.
#define TSM_NOTE_CALLER const tilesmith::shim::CalledFrom called_from(__builtin_return_address(0))

// NOLINTBEGIN(bugprone-macro-parentheses): the argument is a type
#define TSM_ORIGINAL(sonames, Type, name) \
  reinterpret_cast<std::add_pointer_t<Type>>(tilesmith::shim::find_original(sonames, #name))
// NOLINTEND(bugprone-macro-parentheses)
