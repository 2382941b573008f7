/* Tensor contractions. docs/contractions.md describes them. */
#ifndef TILESMITH_CONTRACTION_H
#define TILESMITH_CONTRACTION_H

/* NOLINTBEGIN(modernize-*): this is C */

#include <tilesmith/tilesmith.h>

#ifdef __cplusplus
extern "C" {
#endif

enum { TSM_MOST_INDICES = 12, TSM_MOST_WINDOWS = 4 };

/* Zero padding. An element is zero, and is not read, unless
 *   begin <= x[axes[0]] * strides[axes[0]] + x[axes[1]] * strides[axes[1]] < end.
 * An axis is in one window at most. */
typedef struct tsm_window {
  int32_t axes[2];
  int64_t begin, end;
} tsm_window;

/* The element at the coordinates x is data[offset + x[0] * strides[0] + x[1] * strides[1] + ...]. Strides may
 * be negative. In an input they may also be 0, or overlap. */
typedef struct tsm_tensor {
  tsm_type type;
  int32_t axis_count;
  int32_t
      indices[TSM_MOST_INDICES]; /* any numbers, such as letters. Twice in an input, one takes a diagonal */
  int64_t extents[TSM_MOST_INDICES];
  int64_t strides[TSM_MOST_INDICES];
  int64_t offset;

  /* Only for A and B. */
  int32_t conjugated;
  int32_t window_count;
  tsm_window windows[TSM_MOST_WINDOWS];
} tsm_tensor;

/* An input of an epilogue, over any of D's indices, or a further output, over all of them. */
typedef struct tsm_tensor_operand {
  const char* name;
  const tsm_tensor* layout; /* if it and `data` are NULL, the input is the number `value` */
  const void* data;
  double value;
} tsm_tensor_operand;

/* D = activation(alpha * sum(A * B) + beta * C), where the sum is over the indices that D lacks. A tensor is
 * the same along an index that it lacks. Start from TSM_CONTRACTION_ARGS_INIT. */
typedef struct tsm_contraction_args {
  size_t size; /* of this struct, as the caller compiled it */

  /* In host memory. C has the type of D, and some of its indices; NULL stands for the layout of D. */
  const tsm_tensor *a_layout, *b_layout, *c_layout, *d_layout;
  const void *a, *b;
  /* C may be D itself. Otherwise no tensor may lie between an output's first element and its last. */
  const void* c;
  void* d;

  /* As in tsm_gemm_args, without the activations that read E. */
  double alpha, beta, alpha_imag, beta_imag;
  const void *alpha_on_device, *beta_on_device;
  double activation_args[2];
  tsm_activation activation;
  tsm_type math_type;
  int64_t max_multiprocessors;

  /* Scratch, uninitialised, and this call's own until it has finished. With less than
   * tsm_contraction_workspace_size, the call takes more and smaller steps. */
  void* workspace;
  size_t workspace_size;

  /* As in tsm_gemm_args. It takes the place of C and the activation. The kinds that it declares for its
   * inputs do not count. A gate runs along the index whose extent in D is half of that in A or B. */
  const char* epilogue;
  const tsm_tensor_operand* epilogue_operands;
  int64_t epilogue_operand_count;
} tsm_contraction_args;

/* clang-format off */
#define TSM_CONTRACTION_ARGS_INIT {                                                  \
    sizeof(tsm_contraction_args), NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL,    \
    1.0, 0.0, 0.0, 0.0, NULL, NULL, {0.0, 0.0}, 0, 0, 0, NULL, 0, NULL, NULL, 0 }
/* clang-format on */

/* Enqueues it. Like tsm_gemm it does not allocate or synchronise, can be captured in a graph, and gives the
 * same bits for the same arguments. Any library with a dense product of the types serves it. */
TSM_API tsm_status tsm_contract(tsm_library* library, const tsm_contraction_args* args, void* stream);

/* It accepts null data, which counts as aligned. */
TSM_API tsm_status tsm_contraction_workspace_size(tsm_library* library, const tsm_contraction_args* args,
                                                  size_t* bytes);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
