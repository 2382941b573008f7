// tilesmith.h: turns exceptions into statuses, and nothing more.
#include <tilesmith/tilesmith.h>

#include "runtime/api/c_guard.hpp"
#include "runtime/formats/packing.hpp"
#include "runtime/formats/sparse24.hpp"
#include "runtime/formats/sparse24_inspection.hpp"
#include "runtime/gemm/fold_batches.hpp"
#include "runtime/gemm/gemm.hpp"
#include "runtime/gemm/grouped_gemm.hpp"

using namespace tilesmith;

namespace {

const char* overlay_from_environment() {
  const char* const overlay = secure_getenv("TILESMITH_OVERLAY");
  return overlay != nullptr && *overlay != '\0' ? overlay : nullptr;
}

tsm_library* open_stack(const Store& base, const char* overlay, const char* device) {
  std::vector stores{base};
  if (overlay != nullptr) stores.emplace_back(overlay);
  return new tsm_library(stores, open_device(device != nullptr ? device : "auto"));
}

}  // namespace

const char* tsm_last_error() { return last_error.data(); }

tsm_status tsm_open(const char* dir, const char* device, tsm_library** library) {
  return tsm_open_overlaid(dir, overlay_from_environment(), device, library);
}

tsm_status tsm_open_overlaid(const char* dir, const char* overlay, const char* device,
                             tsm_library** library) {
  return guarded([&] {
    required(library, "library") = nullptr;
    if (required(dir, "dir") == '\0') refuse_argument("dir is empty");
    *library = open_stack(Store(dir), overlay, device);
  });
}

tsm_status tsm_open_embedded(const void* bundle, size_t bytes, const char* device, tsm_library** library) {
  return guarded([&] {
    required(library, "library") = nullptr;
    const std::string_view contents(&required(static_cast<const char*>(bundle), "bundle"), bytes);
    *library = open_stack(Store::in_memory(contents), overlay_from_environment(), device);
  });
}

tsm_status tsm_device_name(tsm_library* library, const char** name) {
  return guarded([&] { required(name, "name") = opened(library).device().info().id.c_str(); });
}

tsm_status tsm_preload(tsm_library* library) {
  return guarded([&] {
    for (int kernel = 0; kernel < std::ssize(opened(library).table().kernels); ++kernel)
      library->loaded(kernel);
  });
}

tsm_status tsm_close(tsm_library* library) {
  return guarded([&] { delete library; });
}

tsm_status tsm_gemm(tsm_library* library, const tsm_gemm_args* args, void* stream) {
  return guarded([&] {
    const GemmCall call = read_call(args, opened(library));
    opened(library).log.add(call);
    gemm(*library, call, stream);
  });
}

tsm_status tsm_gemm_grouped(tsm_library* library, const tsm_gemm_args* groups, int64_t count, void* stream) {
  return guarded([&] {
    opened(library).log.add_groups(groups, count, library->table());
    grouped_gemm(*library, groups, count, stream);
  });
}

tsm_status tsm_gemm_workspace_size(tsm_library* library, const tsm_gemm_args* args, size_t* bytes) {
  return guarded([&] {
    required(bytes, "bytes") = gemm_workspace_size(opened(library), read_call(args, opened(library)));
  });
}

tsm_status tsm_gemm_kernel_name(tsm_library* library, const tsm_gemm_args* args, const char** name) {
  return guarded([&] {
    const GemmCall call = read_call(args, opened(library));
    required(name, "name") = PlannedGemm(opened(library), call).kernel_name().c_str();
  });
}

tsm_status tsm_gemm_epilogue_rows(tsm_library* library, const tsm_gemm_args* args, const char* name,
                                  int64_t* rows) {
  return guarded([&] {
    required(rows, "rows") = epilogue_rows(copy_versioned(args, "args"), opened(library).table(), name);
  });
}

tsm_status tsm_epilogue_definition(tsm_library* library, const char* name, const char** definition) {
  return guarded([&] {
    required(definition, "definition") = epilogue_definition(opened(library).table(), name).c_str();
  });
}

tsm_status tsm_sparse24_size(const tsm_sparse24_matrix* matrix, size_t* bytes) {
  return guarded([&] { required(bytes, "bytes") = Sparse24Matrix(matrix).compressed_bytes(); });
}

tsm_status tsm_prune24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                       void* pruned, void* stream) {
  return guarded([&] { Sparse24Matrix(matrix).prune(opened(library), dense, pruned, stream); });
}

tsm_status tsm_validate24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                          void* stream) {
  return guarded([&] { Sparse24Matrix(matrix).validate(opened(library), dense, stream); });
}

tsm_status tsm_compress24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* dense,
                          void* compressed, size_t bytes, void* stream) {
  return guarded([&] { Sparse24Matrix(matrix).compress(opened(library), dense, compressed, bytes, stream); });
}

tsm_status tsm_decompress24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* compressed,
                            size_t bytes, void* dense, void* stream) {
  return guarded(
      [&] { Sparse24Matrix(matrix).decompress(opened(library), compressed, bytes, dense, stream); });
}

tsm_status tsm_inspect24(tsm_library* library, const void* compressed, size_t bytes,
                         tsm_sparse24_matrix* matrix, void* stream) {
  return guarded([&] {
    copy_versioned(matrix, "matrix");
    const Sparse24Header found = inspect24(opened(library), compressed, bytes, stream);
    matrix->rows = found.rows;
    matrix->k = found.k;
    matrix->batch = found.batch;
    matrix->type = found.type;
  });
}

tsm_status tsm_import24(tsm_library* library, const tsm_sparse24_matrix* matrix, const void* values,
                        const void* metadata, int32_t metadata_layout, void* compressed, size_t bytes,
                        void* stream) {
  return guarded([&] {
    Sparse24Matrix(matrix).import_tensile(opened(library), values, metadata, metadata_layout, compressed,
                                          bytes, stream);
  });
}

tsm_status tsm_packed_size(tsm_library* library, const tsm_weights* weights, const void* dense, size_t* bytes,
                           void* stream) {
  return guarded(
      [&] { required(bytes, "bytes") = Weights(weights).packed_bytes(opened(library), dense, stream); });
}

tsm_status tsm_pack(tsm_library* library, const tsm_weights* weights, const void* dense, void* buffer,
                    size_t bytes, tsm_packed* packed, void* stream) {
  return guarded([&] {
    required(packed, "packed") = {};
    *packed = Weights(weights).pack(opened(library), dense, buffer, bytes, stream);
  });
}

tsm_status tsm_inspect_packed(tsm_library* library, const void* buffer, size_t bytes, tsm_packed* packed,
                              void* stream) {
  return guarded([&] {
    required(packed, "packed") = {};
    *packed = inspect_packed(opened(library), buffer, bytes, stream);
  });
}

tsm_status tsm_unpack(tsm_library* library, const tsm_weights* weights, const void* buffer, size_t bytes,
                      void* dense, void* stream) {
  return guarded([&] { Weights(weights).unpack(opened(library), buffer, bytes, dense, stream); });
}
