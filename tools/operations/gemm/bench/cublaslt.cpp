#include "tools/operations/gemm/bench/cublaslt.hpp"

#include <stdexcept>

#ifdef TILESMITH_CUBLASLT
#include <cublasLt.h>

#include "runtime/gemm/gemm_call.hpp"
#include "templates/harness/view.h"
#include "tools/harness/buffer.hpp"
#include "tools/harness/cuda_types.hpp"
#include "tools/harness/vendor.hpp"

namespace tilesmith {
namespace {

const VendorLibrary& vendor() {
  static const VendorLibrary library(TILESMITH_CUBLASLT);
  return library;
}

template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

cublasLtHandle_t handle() {
  static auto* const created = [] {
    cublasLtHandle_t fresh = nullptr;
    TSM_CALL(cublasLtCreate, &fresh);
    return fresh;
  }();
  return created;
}

Owned<cublasLtMatrixLayout_t> layout_of(const Matrix& matrix) {
  cublasLtMatrixLayout_t layout = nullptr;
  TSM_CALL(cublasLtMatrixLayoutCreate, &layout, cuda_type(matrix.type), matrix.inner, matrix.outer,
           matrix.ld);
  Owned<cublasLtMatrixLayout_t> owner(layout, TSM_LT(cublasLtMatrixLayoutDestroy));
  const auto batch = static_cast<int32_t>(matrix.batch);
  TSM_CALL(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &batch,
           sizeof batch);
  TSM_CALL(cublasLtMatrixLayoutSetAttribute, layout, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET,
           &matrix.stride, sizeof matrix.stride);
  return owner;
}

// Sums of 8-bit floats are promoted unless an attribute says otherwise.
cublasComputeType_t compute_type(DataType input) {
  if (input == DataType::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  if (input == DataType::i8) return CUBLAS_COMPUTE_32I;
  return input == DataType::f64 || input == DataType::c64 ? CUBLAS_COMPUTE_64F : CUBLAS_COMPUTE_32F;
}

// The value's type must be the one that cublasLt.h gives for the attribute.
template <class Value>
void set_attribute(cublasLtMatmulDesc_t operation, cublasLtMatmulDescAttributes_t attribute, Value value) {
  TSM_CALL(cublasLtMatmulDescSetAttribute, operation, attribute, static_cast<const void*>(&value),
           sizeof(Value));
}

Owned<cublasLtMatmulDesc_t> operation_of(const ProblemType& type) {
  cublasLtMatmulDesc_t operation = nullptr;
  TSM_CALL(cublasLtMatmulDescCreate, &operation, compute_type(type.a), cuda_type(type.sum()));
  Owned<cublasLtMatmulDesc_t> owner(operation, TSM_LT(cublasLtMatmulDescDestroy));
  set_attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSA, type.trans_a ? CUBLAS_OP_T : CUBLAS_OP_N);
  set_attribute<int32_t>(operation, CUBLASLT_MATMUL_DESC_TRANSB, type.trans_b ? CUBLAS_OP_T : CUBLAS_OP_N);
  if (type.fast_sums) set_attribute<int8_t>(operation, CUBLASLT_MATMUL_DESC_FAST_ACCUM, 1);
  return owner;
}

// Its GELU is the tanh form, as ours is.
cublasLtEpilogue_t epilogue_of(tsm::Activation activation, bool has_bias) {
  switch (activation) {
    case tsm::Activation::none: return has_bias ? CUBLASLT_EPILOGUE_BIAS : CUBLASLT_EPILOGUE_DEFAULT;
    case tsm::Activation::relu: return has_bias ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_RELU;
    case tsm::Activation::gelu: return has_bias ? CUBLASLT_EPILOGUE_GELU_BIAS : CUBLASLT_EPILOGUE_GELU;
    default: throw std::runtime_error("it has no epilogue like " + std::string(row_of(activation).name));
  }
}

void set_bias_and_activation(cublasLtMatmulDesc_t operation, const tsm_gemm_args& args) {
  const bool has_bias = args.bias != nullptr;
  set_attribute<uint32_t>(operation, CUBLASLT_MATMUL_DESC_EPILOGUE,
                          epilogue_of(static_cast<tsm::Activation>(args.activation), has_bias));
  if (!has_bias) return;
  if (args.bias_axis != TSM_ALONG_M || args.bias_type != args.d_type || args.stride_bias != 0)
    throw std::runtime_error("it is given only one bias along M, of D's type");
  set_attribute(operation, CUBLASLT_MATMUL_DESC_BIAS_POINTER, args.bias);
}

// The operation points to the result, which holds copies of the scales. A call's own need not be aligned to
// 16 bytes, as cuBLASLt may ask.
std::shared_ptr<std::vector<Buffer>> set_scales(cublasLtMatmulDesc_t operation, Device& device,
                                                const tsm_gemm_args& args) {
  const auto copies = std::make_shared<std::vector<Buffer>>();
  const auto set = [&](const float* scales, uint32_t vector_flag, i64 length,
                       cublasLtMatmulDescAttributes_t pointer, cublasLtMatmulDescAttributes_t mode) {
    if (scales == nullptr) return;
    const bool is_vector = (args.flags & vector_flag) != 0;
    if (!is_fp8(static_cast<DataType>(args.a_type))) throw std::runtime_error("it scales only 8-bit floats");
    if (is_vector && args.batch > 1)
      throw std::runtime_error("it is not known to share vectors of scales among batches");
    const Buffer& copy = copies->emplace_back(device, (is_vector ? length : 1) * sizeof(float));
    device.copy(copy.data(), scales, copy.bytes(), nullptr);
    set_attribute<const void*>(operation, pointer, copy.data());
    if (is_vector) set_attribute<int32_t>(operation, mode, CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F);
  };
  set(args.scale_a, TSM_SCALE_A_VECTOR, args.m, CUBLASLT_MATMUL_DESC_A_SCALE_POINTER,
      CUBLASLT_MATMUL_DESC_A_SCALE_MODE);
  set(args.scale_b, TSM_SCALE_B_VECTOR, args.n, CUBLASLT_MATMUL_DESC_B_SCALE_POINTER,
      CUBLASLT_MATMUL_DESC_B_SCALE_MODE);
  return copies;
}

Owned<cublasLtMatmulPreference_t> preference_of(u64 workspace_bytes) {
  cublasLtMatmulPreference_t preference = nullptr;
  TSM_CALL(cublasLtMatmulPreferenceCreate, &preference);
  Owned<cublasLtMatmulPreference_t> owner(preference, TSM_LT(cublasLtMatmulPreferenceDestroy));
  TSM_CALL(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES,
           &workspace_bytes, sizeof workspace_bytes);
  // Both sides keep partial sums at full width.
  const uint32_t reductions = CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE;
  TSM_CALL(cublasLtMatmulPreferenceSetAttribute, preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK,
           &reductions, sizeof reductions);
  return owner;
}

}  // namespace

std::string cublaslt_version() { return "cuBLASLt " + std::to_string(TSM_LT(cublasLtGetVersion)()); }

std::vector<PeerLaunch> cublaslt_candidates(Device& device, const tsm_gemm_args& args) {
  const GemmCall call(&args);
  const auto operation = operation_of(call.type);
  set_bias_and_activation(operation.get(), args);
  const auto scales = set_scales(operation.get(), device, args);
  const bool reads_c = call.reads_c();
  const auto a = layout_of(call.a);
  const auto b = layout_of(call.b);
  const auto c = layout_of(reads_c ? call.c : call.d);
  const auto d = layout_of(call.d);
  std::array<cublasLtMatmulHeuristicResult_t, 16> heuristics{};
  int count = 0;
  const cublasStatus_t status = TSM_LT(cublasLtMatmulAlgoGetHeuristic)(
      handle(), operation.get(), a.get(), b.get(), c.get(), d.get(), preference_of(args.workspace_size).get(),
      heuristics.size(), heuristics.data(), &count);
  if (status == CUBLAS_STATUS_NOT_SUPPORTED) return {};
  require_success(status, "cublasLtMatmulAlgoGetHeuristic");
  const auto scalar = [&](double value) {
    std::array<double, 2> stored{};
    tsm::oracle::write(call.type.sum(), stored.data(), 0, value);
    return stored;
  };
  const auto alpha = scalar(args.alpha);
  const auto beta = scalar(args.beta);

  std::vector<PeerLaunch> candidates;
  for (const cublasLtMatmulHeuristicResult_t& heuristic : std::span(heuristics).first(count)) {
    candidates.emplace_back(
        [=, kept_alive = scales, algorithm = heuristic.algo](const tsm_gemm_args& now, Stream stream) {
          TSM_CALL(cublasLtMatmul, handle(), operation.get(), &alpha, now.a, a.get(), now.b, b.get(), &beta,
                   reads_c ? now.c : now.d, c.get(), now.d, d.get(), &algorithm, now.workspace,
                   now.workspace_size, static_cast<cudaStream_t>(stream));
        });
  }
  return candidates;
}

}  // namespace tilesmith

#else

namespace tilesmith {

std::string cublaslt_version() {
  throw std::runtime_error("cuBLASLt was not found when tilesmith was built");
}

std::vector<PeerLaunch> cublaslt_candidates(Device& /*device*/, const tsm_gemm_args& /*args*/) { return {}; }

}  // namespace tilesmith

#endif
