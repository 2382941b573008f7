// The checks on a caller's arguments that every entry point shares.
#pragma once

#include <tilesmith/csr.h>
#include <tilesmith/moe.h>

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "runtime/model/error.hpp"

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

// The least size of each versioned struct: the fields that no caller can do without. These never change.
constexpr std::size_t least_size(const tsm_gemm_args* /*tag*/) { return offsetof(tsm_gemm_args, bias); }
constexpr std::size_t least_size(const tsm_sparse24_matrix* /*tag*/) { return 64; }
constexpr std::size_t least_size(const tsm_weights* /*tag*/) { return 56; }
constexpr std::size_t least_size(const tsm_matrix* /*tag*/) { return 96; }
constexpr std::size_t least_size(const tsm_moe_args* /*tag*/) { return 368; }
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
