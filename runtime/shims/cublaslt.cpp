// The shim for cublasLtMatmul. The descriptors stay cuBLASLt's own, and are read through its getters.
#include <dlfcn.h>

#include <array>
#include <string_view>

#include "runtime/shims/cublas.hpp"
#include "runtime/shims/memo.hpp"

namespace tilesmith::shim {
namespace {

constexpr std::array sonames{"libcublasLt.so.13", "libcublasLt.so.12"};

using AttributeGetter = int(void*, int, void*, std::size_t, std::size_t*);

struct Descriptor {
  AttributeGetter* getter;
  void* handle;

  template <class Value = std::int32_t>
  std::optional<Value> find(int attribute) const {
    Value value{};
    std::size_t written = 0;
    if (handle == nullptr || pass_on(getter, handle, attribute, &value, sizeof value, &written) != 0)
      return std::nullopt;
    return value;
  }

  template <class Value = std::int32_t>
  Value get(int attribute) const {
    const std::optional<Value> value = find<Value>(attribute);
    if (!value) decline("a descriptor cannot be queried");
    return *value;
  }
};

struct Layout {
  Operand operand;
  std::int64_t rows, columns, batch;

  bool has_size(std::int64_t height, std::int64_t width, tsm_transpose trans = TSM_OP_N) const {
    return trans == TSM_OP_N ? rows == height && columns == width : rows == width && columns == height;
  }
};

Layout read_layout(const void* data, void* handle) {
  const Descriptor layout{TSM_ORIGINAL(sonames, AttributeGetter, cublasLtMatrixLayoutGetAttribute), handle};
  // Older versions lack the batch mode.
  if (layout.get(CUBLASLT_MATRIX_LAYOUT_ORDER) != CUBLASLT_ORDER_COL ||
      layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_PLANE_OFFSET) != 0 ||
      layout.find(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE).value_or(0) != 0)
    decline("a matrix is not plainly column-major");
  return {{data, layout.get(CUBLASLT_MATRIX_LAYOUT_TYPE), layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_LD),
           layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET)},
          layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_ROWS),
          layout.get<std::int64_t>(CUBLASLT_MATRIX_LAYOUT_COLS),
          layout.get(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT)};
}

bool is_fp8(tsm_type type) { return type == TSM_E4M3 || type == TSM_E5M2; }

Meaning meaning_of(const Descriptor& matmul, int output_type) {
  if (matmul.get(CUBLASLT_MATMUL_DESC_TRANSC) != CUBLAS_OP_N ||
      matmul.get(CUBLASLT_MATMUL_DESC_FILL_MODE) != CUBLAS_FILL_MODE_FULL)
    decline("a transposed or triangular C");
  const int pointers = matmul.get(CUBLASLT_MATMUL_DESC_POINTER_MODE);
  if (pointers != CUBLASLT_POINTER_MODE_HOST && pointers != CUBLASLT_POINTER_MODE_DEVICE)
    decline("alpha is a vector");
  const Compute compute = cublas_compute(matmul.get(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE));
  const bool is_widened =
      compute == Compute::f32 &&
      (output_type == CUDA_R_16F || output_type == CUDA_R_16BF || is_fp8(type_of(output_type)));
  if (matmul.get(CUBLASLT_MATMUL_DESC_SCALE_TYPE) != (is_widened ? int{CUDA_R_32F} : output_type))
    decline("this scale type");
  return {transpose_of(matmul.get(CUBLASLT_MATMUL_DESC_TRANSA), CUBLAS_OP_N),
          transpose_of(matmul.get(CUBLASLT_MATMUL_DESC_TRANSB), CUBLAS_OP_N), compute,
          pointers == CUBLASLT_POINTER_MODE_DEVICE, true};
}

// Versions that lack a mode or a pointer have only single scales.
void read_scales(const Descriptor& matmul, tsm_gemm_args& args) {
  args.scale_a = matmul.get<const float*>(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER);
  args.scale_b = matmul.get<const float*>(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER);
  args.scale_d = matmul.get<const float*>(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER);
  args.amax = matmul.get<float*>(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER);
  if (matmul.get<void*>(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER) != nullptr ||
      (!is_fp8(args.a_type) && (args.scale_a != nullptr || args.scale_b != nullptr)) ||
      (!is_fp8(args.d_type) && (args.scale_d != nullptr || args.amax != nullptr)))
    decline("a scale or amax of a matrix that has no 8-bit floats");
  if (!is_fp8(args.a_type)) return;

  const auto mode = [&](int attribute) {
    return matmul.find(attribute).value_or(CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F);
  };
  const int of_a = mode(CUBLASLT_MATMUL_DESC_A_SCALE_MODE);
  const bool are_vectors = of_a == CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F && args.batch == 1 &&
                           args.scale_a != nullptr && args.scale_b != nullptr;
  if ((of_a != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F && !are_vectors) ||
      mode(CUBLASLT_MATMUL_DESC_B_SCALE_MODE) != of_a ||
      mode(CUBLASLT_MATMUL_DESC_D_SCALE_MODE) != CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F ||
      matmul.find<void*>(CUBLASLT_MATMUL_DESC_D_OUT_SCALE_POINTER).value_or(nullptr) != nullptr)
    decline("this mode of scaling");
  if (are_vectors) args.flags |= TSM_SCALE_A_VECTOR | TSM_SCALE_B_VECTOR;
  if (matmul.get<std::int8_t>(CUBLASLT_MATMUL_DESC_FAST_ACCUM) != 0) args.flags |= TSM_FAST_ACCUMULATION;
}

void read_epilogue(const Descriptor& matmul, tsm_gemm_args& args) {
  const int epilogue = matmul.get(CUBLASLT_MATMUL_DESC_EPILOGUE);
  if (epilogue == CUBLASLT_EPILOGUE_DEFAULT) return;
  const int activation = epilogue & ~CUBLASLT_EPILOGUE_BIAS;
  if (activation == CUBLASLT_EPILOGUE_RELU) args.activation = TSM_ACTIVATION_RELU;
  if (activation == CUBLASLT_EPILOGUE_GELU) args.activation = TSM_ACTIVATION_GELU;
  if ((args.activation == TSM_ACTIVATION_NONE && epilogue != CUBLASLT_EPILOGUE_BIAS) ||
      args.d_type == TSM_I32)
    decline("the epilogue " + std::to_string(epilogue));
  if (activation == epilogue) return;

  args.bias = matmul.get<void*>(CUBLASLT_MATMUL_DESC_BIAS_POINTER);
  if (args.bias == nullptr) decline("the bias is null");
  const int type = matmul.get(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE);
  // Only for these outputs is the default of 8-bit operands the output's own type.
  if (type < 0 && is_fp8(args.a_type) && args.d_type != TSM_F16 && args.d_type != TSM_BF16)
    decline("the bias has no type");
  args.bias_type = type < 0 ? args.d_type : type_of(type);
  args.stride_bias = matmul.get<std::int64_t>(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE);
}

tsm_gemm_args read_matmul(void* handle, const void* alpha, const void* beta,
                          const std::array<Layout, 4>& matrices) {
  const auto& [a, b, c, d] = matrices;
  const Descriptor matmul{TSM_ORIGINAL(sonames, AttributeGetter, cublasLtMatmulDescGetAttribute), handle};
  const Meaning meaning = meaning_of(matmul, d.operand.type);
  const std::int64_t k = meaning.trans_a == TSM_OP_N ? a.columns : a.rows;
  if (!a.has_size(d.rows, k, meaning.trans_a) || !b.has_size(k, d.columns, meaning.trans_b) ||
      !c.has_size(d.rows, d.columns) || a.batch != d.batch || b.batch != d.batch || c.batch != d.batch)
    decline("the layouts' sizes differ");

  tsm_gemm_args args = arguments_of(
      {0, 0, d.rows, d.columns, k, d.batch, alpha, beta, a.operand, b.operand, d.operand, std::nullopt},
      meaning);
  // Beside a D of 8 bits, C has 16.
  const bool is_c_unread = args.beta == 0 && args.beta_on_device == nullptr;
  const bool is_c_16_bit = c.operand.type == CUDA_R_16F || c.operand.type == CUDA_R_16BF;
  if (is_fp8(args.d_type) ? !(is_c_unread && is_c_16_bit) : c.operand.type != d.operand.type)
    decline("C and D differ in type");
  args.c = c.operand.data;
  args.ldc = c.operand.ld;
  args.stride_c = c.operand.stride;
  args.max_multiprocessors = matmul.get(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET);
  read_scales(matmul, args);
  read_epilogue(matmul, args);
  return args;
}

// cuBLAS builds other functions on cublasLtMatmul, and may ask for things that no public attribute shows.
bool is_in_cublas(void* code) {
  static Memo<void*, bool> callers;
  return callers.recall(code, [&] {
    Dl_info owner{};
    return dladdr(code, &owner) != 0 &&
           std::string_view(owner.dli_fname).find("libcublas.so") != std::string_view::npos;
  });
}

}  // namespace

extern "C" TSM_API int cublasLtMatmul(void* handle, void* matmul, const void* alpha, const void* a,
                                      void* a_layout, const void* b, void* b_layout, const void* beta,
                                      const void* c, void* c_layout, void* d, void* d_layout,
                                      const void* algorithm, void* workspace, std::size_t workspace_bytes,
                                      void* stream) {
  TSM_NOTE_CALLER;
  void* const caller = __builtin_return_address(0);
  const std::optional<int> status = serve("cublasLtMatmul", [&] {
    if (is_in_cublas(caller)) decline("the caller is cuBLAS");
    if (handle == nullptr) decline("the handle is null");
    Request request{read_matmul(matmul, alpha, beta,
                                {read_layout(a, a_layout), read_layout(b, b_layout), read_layout(c, c_layout),
                                 read_layout(d, d_layout)}),
                    stream, true};
    request.args.workspace = workspace;
    request.args.workspace_size = workspace_bytes;
    return request;
  });
  return status ? *status
                : pass_on(TSM_ORIGINAL(sonames, decltype(cublasLtMatmul), cublasLtMatmul), handle, matmul,
                          alpha, a, a_layout, b, b_layout, beta, c, c_layout, d, d_layout, algorithm,
                          workspace, workspace_bytes, stream);
}

}  // namespace tilesmith::shim
