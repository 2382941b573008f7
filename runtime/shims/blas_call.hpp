// A GEMM as cuBLAS and hipBLAS both describe it. Their enumerations are ints, and their handles pointers.
#pragma once

#include <cstdint>

#include "runtime/shims/server.hpp"

namespace tilesmith::shim {

// hipDataType has the same values.
enum ElementCode {
  CUDA_R_32F = 0,
  CUDA_R_64F = 1,
  CUDA_R_16F = 2,
  CUDA_R_8I = 3,
  CUDA_C_32F = 4,
  CUDA_C_64F = 5,
  CUDA_R_32I = 10,
  CUDA_R_16BF = 14,
  CUDA_R_8F_E4M3 = 28,
  CUDA_R_8F_E5M2 = 29
};

// The least precision that the caller accepts. The typed functions leave it to the handle's math mode.
enum class Compute { f16, f32, tf32, f64, i32 };

struct Operand {
  const void* data;
  int type;
  std::int64_t ld;
  std::int64_t stride;
};

struct BlasCall {
  int trans_a, trans_b;  // in the vendor's numbering
  std::int64_t m, n, k, batch;
  const void *alpha, *beta;
  Operand a, b, c;
  std::optional<int> compute;  // likewise
  std::uint32_t flags = 0;     // of tsm_gemm_args
};

// What the vendor's numbers and the handle come to.
struct Meaning {
  tsm_transpose trans_a, trans_b;
  Compute compute;
  bool are_scalars_on_device;
  bool takes_fp8 = false;  // of the vendor's functions, only cublasLtMatmul does
};

// Of alpha or beta in host memory. Part 1 is the imaginary one.
double part_of(const void* scalar, Compute compute, int index);

// These decline what has no exact counterpart.
tsm_type type_of(int element_code);
tsm_transpose transpose_of(int code, int code_of_n);
Compute typed_compute(const BlasCall& call, bool may_use_tf32);
tsm_gemm_args arguments_of(const BlasCall& call, const Meaning& meaning);

// One value of a handle. It declines if the vendor will not tell.
template <class Value>
Value query(int (*getter)(void*, Value*), void* handle) {
  Value value{};
  if (pass_on(getter, handle, &value) != 0) decline("the handle cannot be queried");
  return value;
}

template <class Value>
using Getter = int(void*, Value*);

namespace vendor {
Request describe(void* handle, const BlasCall& call);
}

}  // namespace tilesmith::shim
