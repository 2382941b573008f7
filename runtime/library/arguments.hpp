// The checks on a caller's arguments that every entry point shares.
#pragma once

#include <tilesmith/contraction.h>
#include <tilesmith/csr.h>
#include <tilesmith/level3.h>
#include <tilesmith/moe.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/model/work_plan.hpp"

namespace tilesmith {

static_assert(invalid_argument_status == TSM_INVALID_ARGUMENT);

inline DataType checked_type(const char* name, tsm_type type) {
  require_range(name, type, 1, std::ssize(element_rows));
  return static_cast<DataType>(type);
}

inline bool is_transposed(const char* name, tsm_transpose operation) {
  require_range(name, operation, TSM_OP_N, TSM_OP_CONJUGATE);
  return operation == TSM_OP_T || operation == TSM_OP_C;
}

inline tsm::Indices checked_indices(const char* name, const void* data, const char* bits_name, int bits) {
  if (bits != 32 && bits != 64)
    refuse_argument(std::string(bits_name) + " is " + std::to_string(bits) + ", and not 32 or 64");
  const auto address = reinterpret_cast<u64>(data);
  require_aligned(name, address, bits / 8);
  return {{address}, bits == 64};
}

inline tsm::Factor checked_factor(const char* name, tsm::c64 value, const void* on_device, DataType output) {
  require_aligned(name, address_of(on_device), bytes_of(factor_type(output)));
  if (on_device != nullptr) return {{}, {address_of(on_device)}};
  // As the kernels will see it: a value too small for f32 is 0.
  const bool is_single = real_type(scalar_type(output)) == DataType::f32;
  return {is_single ? tsm::convert<tsm::c64>(tsm::convert<tsm::c32>(value)) : value, {}};
}

inline bool may_be_nonzero(const tsm::Factor& factor) {
  return factor.on_device || factor.value != tsm::c64{};
}

// `matrix.address` is the caller's pointer: to a matrix, or to an array of pointers.
inline Matrix checked_matrix(Matrix matrix, const Matrix::ArgumentNames& names, uint32_t flags) {
  if ((flags & TSM_POINTER_ARRAYS) != 0) {
    require_aligned(names.data, matrix.address, sizeof(u64));
    matrix.is_behind_pointers = true;
    matrix.pointers = std::exchange(matrix.address, 0);
    matrix.stride = 0;
  }
  matrix.validate(names);
  return matrix;
}

inline int checked_most_blocks(i64 max_multiprocessors) {
  constexpr int all = std::numeric_limits<int>::max();
  require_range("max_multiprocessors", max_multiprocessors, 0, largest_size);
  return max_multiprocessors != 0 ? static_cast<int>(std::min<i64>(max_multiprocessors, all)) : all;
}

// The address and the bytes of the part that a call may use.
inline std::pair<u64, u64> aligned_workspace(const void* workspace, u64 bytes, u64 most = largest_workspace) {
  if (workspace == nullptr) return {};
  const u64 start = round_up(address_of(workspace), workspace_alignment);
  return {start, std::min(bytes - std::min(bytes, start - address_of(workspace)), most)};
}

// The least size of each versioned struct: the fields that no caller can do without. These never change.
constexpr std::size_t least_size(const tsm_gemm_args* /*tag*/) { return offsetof(tsm_gemm_args, bias); }
constexpr std::size_t least_size(const tsm_sparse24_matrix* /*tag*/) { return 64; }
constexpr std::size_t least_size(const tsm_weights* /*tag*/) { return 56; }
constexpr std::size_t least_size(const tsm_matrix* /*tag*/) { return 96; }
constexpr std::size_t least_size(const tsm_moe_args* /*tag*/) { return 368; }
constexpr std::size_t least_size(const tsm_contraction_args* /*tag*/) { return 168; }
static_assert(least_size(static_cast<const tsm_contraction_args*>(nullptr)) <= sizeof(tsm_contraction_args));
constexpr std::size_t least_size(const tsm_level3_args* /*tag*/) { return 224; }
static_assert(least_size(static_cast<const tsm_level3_args*>(nullptr)) <= sizeof(tsm_level3_args));
static_assert(least_size(static_cast<const tsm_moe_args*>(nullptr)) <= sizeof(tsm_moe_args));

// A copy of a size-versioned struct. Fields that the caller was compiled without are zero; fields that this
// runtime was compiled without must be.
template <class Struct>
Struct copy_versioned(const Struct* given, const char* name) {
  if (given == nullptr) refuse_argument(std::string(name) + " is null");
  const std::size_t size = given->size;
  if (size < least_size(given) || size > 4096 || size % alignof(Struct) != 0)
    refuse_argument(std::string(name) + "->size is " + std::to_string(size) + ": use its INIT macro");
  const std::size_t known = std::min(size, sizeof(Struct));
  const auto* bytes = reinterpret_cast<const char*>(given);
  if (std::any_of(bytes + known, bytes + size, [](char byte) { return byte != 0; }))
    throw Error(TSM_NOT_SUPPORTED, std::string(name) + " sets fields that need a newer tilesmith");
  Struct copy{};
  std::memcpy(&copy, given, known);
  return copy;
}

}  // namespace tilesmith
