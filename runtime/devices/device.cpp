#include "runtime/devices/device.hpp"

#include <dlfcn.h>

#include <charconv>

#include "runtime/core/error.hpp"
#include "runtime/devices/cuda/cuda_device.hpp"

namespace tilesmith {
namespace {

// The plug-in lies in lib/, beside the shared runtime and next door to the program's bin/.
std::shared_ptr<Device> open_emulator() {
  namespace fs = std::filesystem;
  constexpr const char* file = "libtilesmith_emulator.so";
  Dl_info self{};
  dladdr(reinterpret_cast<const void*>(&open_emulator), &self);
  std::error_code ignored;
  const fs::path beside_library = fs::path(self.dli_fname).parent_path() / file;
  const fs::path beside_program =
      fs::read_symlink("/proc/self/exe", ignored).parent_path() / ".." / "lib" / file;
  const bool is_shared = fs::path(self.dli_fname).filename().string().starts_with("libtilesmith.so");
  const fs::path plugin = is_shared ? beside_library : beside_program;

  void* handle = dlopen(plugin.c_str(), RTLD_NOW | RTLD_LOCAL);
  void* create = handle != nullptr ? dlsym(handle, "tsm_create_emulator") : nullptr;
  if (create == nullptr) throw Error(TSM_NO_DEVICE, std::string("cannot load the emulator: ") + dlerror());
  return std::shared_ptr<Device>(reinterpret_cast<Device* (*)()>(create)());
}

}  // namespace

std::shared_ptr<Device> open_device(std::string_view id) {
  if (id == "emulator") return open_emulator();
  if (id == "auto" || id == "cuda") return std::make_shared<CudaDevice>(std::nullopt);
  if (id.starts_with("cuda:")) {
    int ordinal = 0;
    const auto [end, error] = std::from_chars(id.begin() + 5, id.end(), ordinal);
    if (error == std::errc() && end == id.end() && ordinal >= 0) return std::make_shared<CudaDevice>(ordinal);
  }
  if (id.starts_with("hip")) throw Error(TSM_NO_DEVICE, "HIP devices are not yet supported");
  throw Error(TSM_INVALID_ARGUMENT, "unknown device '" + std::string(id) + "': use auto, cuda:N or emulator");
}

}  // namespace tilesmith
