#include "runtime/shims/original.hpp"

#include <dlfcn.h>

#include <utility>

#include "runtime/shims/memo.hpp"

namespace tilesmith::shim {
namespace {

thread_local void* caller = nullptr;
thread_local int vendor_depth = 0;

Dl_info owner_of(const void* code) {
  Dl_info owner{};
  dladdr(code, &owner);
  return owner;
}

// In a file that is loaded already, or in those that it needs. It then stays loaded.
void* find_from(const char* file, const char* function) {
  void* const library = file != nullptr ? dlopen(file, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  void* const found = library != nullptr ? dlsym(library, function) : nullptr;
  const bool is_ours = owner_of(found).dli_fbase == owner_of(reinterpret_cast<void*>(&owner_of)).dli_fbase;
  return is_ours ? nullptr : found;
}

void* look_up(std::span<const char* const> sonames, const char* function) {
  if (void* const linked = find_from(owner_of(caller).dli_fname, function)) return linked;
  if (void* const global = dlsym(RTLD_NEXT, function)) return global;
  for (const char* soname : sonames) {
    if (void* const loaded = find_from(soname, function)) return loaded;
  }
  return nullptr;
}

}  // namespace

CalledFrom::CalledFrom(void* code) : outer_(std::exchange(caller, code)) {}
CalledFrom::~CalledFrom() { caller = outer_; }

void* find_original(std::span<const char* const> sonames, const char* function) {
  static Memo<std::pair<void*, const char*>, void*> originals;
  return originals.recall({caller, function}, [&] { return look_up(sonames, function); });
}

InsideVendor::InsideVendor() { ++vendor_depth; }
InsideVendor::~InsideVendor() { --vendor_depth; }
bool InsideVendor::is_now() { return vendor_depth > 0; }

}  // namespace tilesmith::shim
