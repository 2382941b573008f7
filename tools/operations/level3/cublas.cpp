#include "tools/operations/level3/cublas.hpp"

#include <fmt/core.h>

#include "runtime/model/level3/routine.hpp"
#include "tools/harness/vendor.hpp"

namespace tilesmith {
namespace {

// Its enums are ints, and all its other arguments are ints or pointers.
template <class... Arguments>
void call_cublas(const std::string& name, Arguments... arguments) {
#ifdef TILESMITH_CUBLAS
  static const VendorLibrary library(TILESMITH_CUBLAS);
#else
  static const VendorLibrary library("libcublas.so");
#endif
  require_success(reinterpret_cast<int (*)(Arguments...)>(library.symbol(name.c_str()))(arguments...),
                  name.c_str());
}

// A real type takes the first part.
struct HostScalar {
  HostScalar(double re, double im, DataType type)
      : doubles{re, im},
        floats(tsm::convert<tsm::c32>(doubles)),
        is_double(real_type(type) == DataType::f64) {}

  const void* data() const { return is_double ? static_cast<const void*>(&doubles) : &floats; }

  tsm::c64 doubles;
  tsm::c32 floats;
  bool is_double;
};

}  // namespace

std::string cublas_version() {
  std::array<int, 2> version{};
  for (int part = 0; part < 2; ++part) call_cublas("cublasGetProperty", part, &version[part]);
  return fmt::format("cuBLAS {}.{}", version[0], version[1]);
}

CublasRoutines::CublasRoutines(Device& device) : workspace_(device, 128 << 20) {
  void* handle = nullptr;
  call_cublas("cublasCreate_v2", &handle);
  handle_ = {handle, [](void* own) { call_cublas("cublasDestroy_v2", own); }};
}

bool CublasRoutines::has(const tsm_level3_args& args) {
  const bool has_operations =
      args.routine != TSM_GEMMT && args.trans_a != TSM_OP_CONJUGATE &&
      (args.trans_a == TSM_OP_N || (args.routine != TSM_SYMM && args.routine != TSM_HEMM));
  return has_operations && args.batch == 1 && !is_low_precision(static_cast<DataType>(args.type));
}

void CublasRoutines::enqueue(const tsm_level3_args& args, Stream stream) const {
  void* const handle = handle_.get();
  call_cublas("cublasSetStream_v2", handle, stream);
  call_cublas("cublasSetWorkspace_v2", handle, workspace_.data(), workspace_.bytes());

  const auto type = static_cast<DataType>(args.type);
  auto routine = static_cast<Routine>(args.routine);
  // Each Hermitian routine follows its symmetric one.
  if (is_hermitian(routine) && !is_complex(type)) routine = static_cast<Routine>(args.routine - 1);
  const bool is_double = real_type(type) == DataType::f64;
  const std::string name =
      fmt::format("cublas{}{}_v2", (is_complex(type) ? "CZ" : "SD")[is_double ? 1 : 0], name_of(routine));
  const HostScalar alpha(args.alpha, args.alpha_imag, type);
  const HostScalar beta(args.beta, args.beta_imag, type);
  const auto [m, n, k, lda, ldb, ldc] =
      std::tuple<int, int, int, int, int, int>(args.m, args.n, args.k, args.lda, args.ldb, args.ldc);
  if (routine == Routine::trsm) {
    call_cublas(name, handle, args.side, args.triangle, args.trans_a, args.unit_diagonal, m, n, alpha.data(),
                args.a, lda, args.c, ldc);
  } else if (routine == Routine::trmm) {
    call_cublas(name, handle, args.side, args.triangle, args.trans_a, args.unit_diagonal, m, n, alpha.data(),
                args.a, lda, args.b, ldb, args.c, ldc);
  } else if (!writes_triangle(routine)) {
    call_cublas(name, handle, args.side, args.triangle, m, n, alpha.data(), args.a, lda, args.b, ldb,
                beta.data(), args.c, ldc);
  } else if (has_rank_2k(routine)) {
    call_cublas(name, handle, args.triangle, args.trans_a, n, k, alpha.data(), args.a, lda, args.b, ldb,
                beta.data(), args.c, ldc);
  } else {
    call_cublas(name, handle, args.triangle, args.trans_a, n, k, alpha.data(), args.a, lda, beta.data(),
                args.c, ldc);
  }
}

}  // namespace tilesmith
