#include "runtime/devices/gpu.hpp"

#include <dlfcn.h>

#include "runtime/core/error.hpp"

namespace tilesmith {

std::string Gpu::read_code(const Kernel& kernel, const Parts& parts) {
  std::string code = parts.read(kernel.code_file);
  if (code.empty() || code.size() != kernel.code_bytes)
    throw Error(TSM_BAD_LIBRARY, kernel.code_file + ": the code object has the wrong size");
  return code;
}

void* driver_function(void* library, const char* driver, const char* name) {
  void* const function = dlsym(library, name);
  if (function == nullptr)
    throw Error(TSM_NO_DEVICE, std::string("the ") + driver + " is too old: it lacks " + name);
  return function;
}

}  // namespace tilesmith
