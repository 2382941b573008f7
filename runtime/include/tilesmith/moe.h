/* A mixture-of-experts layer, routed on the device. docs/experts.md describes it. */
#ifndef TILESMITH_MOE_H
#define TILESMITH_MOE_H

/* NOLINTBEGIN(modernize-*): this is C */
#include <tilesmith/tilesmith.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A matrix of weights for each expert, described as tsm_gemm_args would describe a batch of A. Row-major
 * weights of [outputs, inputs] have TSM_OP_T. */
typedef struct tsm_experts {
  const void* data;
  int64_t ld, stride;
  tsm_transpose trans;
  tsm_sparsity sparse; /* TSM_DENSE or TSM_SPARSE_A */
  tsm_quantized quantized;
} tsm_experts;

/* y[t] = the sum over j of weights[t][j] * (down[e] * epilogue(gate_up[e] * x[t]) + down_bias[e]),
 * where e = ids[t][j]. An id that is no expert's, such as -1, adds nothing. Start from TSM_MOE_ARGS_INIT. */
typedef struct tsm_moe_args {
  size_t size; /* of this struct, as the caller compiled it */
  int64_t tokens, top, experts;
  int64_t hidden; /* the values of a token */
  int64_t inner;  /* the inputs of `down`. Under a gate, gate_up has twice as many outputs */
  tsm_type type;  /* of x, y and the experts: f16, bf16 or f32 */

  /* 1 for the inputs of both products to be quantised to e4m3, for weights that are block-scaled e4m3. */
  int32_t quantizes_tokens;

  const void* x; /* each token's values are adjacent */
  int64_t ldx;
  void* y; /* may be x */
  int64_t ldy;

  /* `top` of each for each token, with no gaps. */
  const void* ids;
  const void* weights;
  int32_t id_bits;       /* 32 or 64 */
  tsm_type weights_type; /* f16, bf16 or f32 */

  tsm_experts gate_up, down;

  /* As in tsm_gemm_args, with a batch for each expert, and only scalar and per_m inputs. NULL stands for
   * SwiGLU, "silu(first(acc)) * second(acc)". */
  const char* epilogue;
  const tsm_epilogue_operand* epilogue_operands;
  int64_t epilogue_operand_count;

  const void* down_bias; /* optional: `hidden` values for each expert */
  int64_t stride_down_bias;
  tsm_type down_bias_type;
  int32_t reserved; /* 0 */

  /* Of at least tsm_moe_workspace_size. It is uninitialised, and this call's own until it has finished. */
  void* workspace;
  size_t workspace_size;
} tsm_moe_args;

/* clang-format off */
#define TSM_EXPERTS_INIT {NULL, 0, 0, TSM_OP_T, TSM_DENSE, {0, 0, 0, 0, 0, 0, 0, 0, 0, 0.0F, 0}}
#define TSM_MOE_ARGS_INIT {                                                           \
    sizeof(tsm_moe_args), 0, 0, 0, 0, 0, 0, 0, NULL, 0, NULL, 0, NULL, NULL, 32, TSM_F32, \
    TSM_EXPERTS_INIT, TSM_EXPERTS_INIT, NULL, NULL, 0, NULL, 0, 0, 0, NULL, 0 }
/* clang-format on */

/* Enqueues the layer. Like tsm_gemm it does not allocate or synchronise, and can be captured in a graph,
 * which stays right when the ids change. The library needs routed kernels of the weights' formats. */
TSM_API tsm_status tsm_moe(tsm_library* library, const tsm_moe_args* args, void* stream);

/* It depends on the sizes and formats, and not on the ids. Null pointers count as aligned. */
TSM_API tsm_status tsm_moe_workspace_size(tsm_library* library, const tsm_moe_args* args, size_t* bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
