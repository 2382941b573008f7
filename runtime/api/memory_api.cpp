// The calls of tilesmith.h for programs that do not link CUDA themselves.
#include "runtime/api/c_guard.hpp"
#include "runtime/devices/gpu.hpp"
#include "runtime/devices/pointers.hpp"

using namespace tilesmith;

namespace {

// Calls `action` with the functions of the library's GPU, which is current meanwhile. The emulator has none.
template <class Action>
bool with_gpu(tsm_library* library, const char* purpose, const Action& action) {
  Device& device = opened(library).device();
  if (device.info().is_emulator()) return false;
  const Gpu& gpu = static_cast<Gpu&>(device);
  const std::shared_ptr<void> current = gpu.make_current();
  const OutsideCapture outside_capture(gpu.graphs());
  gpu.graphs().check(action(gpu.graphs()), purpose);
  return true;
}

}  // namespace

tsm_status tsm_malloc(tsm_library* library, size_t bytes, void** memory) {
  return guarded([&] {
    required(memory, "memory") = nullptr;
    *memory = opened(library).device().allocate(bytes);
  });
}

tsm_status tsm_free(tsm_library* library, void* memory) {
  return guarded([&] { opened(library).device().release(memory); });
}

tsm_status tsm_copy(tsm_library* library, void* to, const void* from, size_t bytes, void* stream) {
  return guarded([&] {
    if (bytes == 0) return;
    if (to == nullptr || from == nullptr) refuse_argument(to == nullptr ? "to is null" : "from is null");
    if (to == from) return;
    if (std::max(address_of(to), address_of(from)) - std::min(address_of(to), address_of(from)) < bytes)
      refuse_argument("to overlaps from");
    opened(library).device().copy(to, from, bytes, stream);
  });
}

tsm_status tsm_memory_size(tsm_library* library, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = opened(library).device().info().memory_bytes; });
}

tsm_status tsm_malloc_host(tsm_library* library, size_t bytes, void** memory) {
  return guarded([&] {
    required(memory, "memory") = nullptr;
    const auto lock = [&](const GraphFunctions& gpu) {
      return gpu.allocate_locked(memory, std::max<size_t>(bytes, 1), 0);
    };
    if (!with_gpu(library, "lock host memory", lock)) *memory = library->device().allocate(bytes);
  });
}

tsm_status tsm_free_host(tsm_library* library, void* memory) {
  return guarded([&] {
    if (!with_gpu(library, "free host memory",
                  [&](const GraphFunctions& gpu) { return gpu.release_locked(memory); }))
      library->device().release(memory);
  });
}

tsm_status tsm_stream_create(tsm_library* library, void** stream) {
  constexpr unsigned non_blocking = 1;  // for both vendors
  return guarded([&] {
    required(stream, "stream") = nullptr;
    with_gpu(library, "create a stream",
             [&](const GraphFunctions& gpu) { return gpu.create_stream(stream, non_blocking); });
  });
}

tsm_status tsm_stream_destroy(tsm_library* library, void* stream) {
  return guarded([&] {
    with_gpu(library, "destroy a stream",
             [&](const GraphFunctions& gpu) { return gpu.destroy_stream(stream); });
  });
}

tsm_status tsm_stream_wait(tsm_library* library, void* stream) {
  return guarded([&] {
    with_gpu(library, "finish the GPU's work",
             [&](const GraphFunctions& gpu) { return gpu.wait_for_stream(stream); });
  });
}

tsm_status tsm_device_of(const void* memory, const char** name) {
  return guarded([&] {
    thread_local std::array<char, 32> text{};
    required(name, "name") = nullptr;
    const std::string device = device_holding(memory);
    if (device.empty()) return;
    text = {};
    device.copy(text.data(), text.size() - 1);
    *name = text.data();
  });
}
