#include "runtime/devices/gpu.hpp"

#include <dlfcn.h>

#include <fstream>
#include <sstream>

#include "runtime/core/error.hpp"

namespace tilesmith {

std::string Gpu::read_code(const std::filesystem::path& path, std::optional<u64> bytes) {
  std::ostringstream contents;
  contents << std::ifstream(path, std::ios::binary).rdbuf();
  std::string code = std::move(contents).str();
  if (code.empty() || code.size() != bytes.value_or(code.size()))
    throw Error(TSM_BAD_LIBRARY, path.string() + ": the code object is missing or damaged");
  return code;
}

void* driver_function(void* library, const char* driver, const char* name) {
  void* const function = dlsym(library, name);
  if (function == nullptr)
    throw Error(TSM_NO_DEVICE, std::string("the ") + driver + " is too old: it lacks " + name);
  return function;
}

}  // namespace tilesmith
