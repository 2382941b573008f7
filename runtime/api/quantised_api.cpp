// The calls of tilesmith.h that write and read quantised buffers.
#include "runtime/api/c_guard.hpp"
#include "runtime/formats/quantised_inspection.hpp"
#include "runtime/formats/quantising.hpp"

using namespace tilesmith;

namespace {

QuantisedMatrix checked_quantized(const tsm_quantized* given) {
  return {required(given, "quantized"), "quantized"};
}

}  // namespace

tsm_status tsm_quantized_size(const tsm_quantized* quantized, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = checked_quantized(quantized).format().bytes(); });
}

tsm_status tsm_quantize(tsm_library* library, tsm_quantized* quantized, tsm_type type,
                        const tsm_strided* values, void* buffer, size_t bytes, void* stream) {
  return guarded([&] {
    *quantized = quantise(opened(library), checked_quantized(quantized), type, values, buffer, bytes, stream)
                     .contents();
  });
}

tsm_status tsm_import_codes(tsm_library* library, const tsm_quantized* quantized, const tsm_strided* codes,
                            const tsm_strided* scales, const tsm_strided* zeros, const int32_t* g_idx,
                            void* buffer, size_t bytes, void* stream) {
  return guarded([&] {
    import_codes(opened(library), checked_quantized(quantized), {codes, scales, zeros, g_idx}, buffer, bytes,
                 stream);
  });
}

tsm_status tsm_dequantize(tsm_library* library, const tsm_quantized* quantized, const void* buffer,
                          size_t bytes, tsm_type type, const tsm_strided* values, void* stream) {
  return guarded([&] {
    dequantise(opened(library), checked_quantized(quantized), buffer, bytes, type, values, stream);
  });
}

tsm_status tsm_seal_quantized(tsm_library* library, void* buffer, size_t bytes, void* stream) {
  return guarded([&] { seal_quantised(opened(library), buffer, bytes, stream); });
}

tsm_status tsm_inspect_quantized(tsm_library* library, const void* buffer, size_t bytes,
                                 tsm_quantized* quantized, void* stream) {
  return guarded([&] {
    required(quantized, "quantized") = {};
    *quantized = inspect_quantised(opened(library), buffer, bytes, stream).contents();
  });
}
