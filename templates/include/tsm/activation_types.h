// The activations: one row each. epilogue/activations.h computes them, and the harness has its own account.
#pragma once

#include "tsm/base.h"

// A row starts with the activation's name, which is Python's too, its value in tilesmith.h, and whether E is
// an input to it. What follows by name is for the host, and runtime/model/activations.hpp explains it.
// clang-format off
#define TSM_ACTIVATIONS(X) \
  X(none,          0, false, .spelling = "none", .formula = "x", .is_exact = true) \
  X(abs,           1, false, .spelling = "abs", .formula = "abs(x)", .is_exact = true) \
  X(relu,          2, false, .spelling = "relu", .formula = "relu(x)", .is_exact = true) \
  X(leaky_relu,    3, false, .spelling = "leakyrelu", .formula = "where(x < 0, x * p0, x)", \
    .parameters = 1, .defaults = {0.01}, .is_exact = true) \
  X(clipped_relu,  4, false, .spelling = "clippedrelu", .formula = "where(x <= p0, 0, min(x, p1))", \
    .parameters = 2, .defaults = {0.0, 6.0}, .is_exact = true) \
  X(sigmoid,       5, false, .spelling = "sigmoid", .formula = "sigmoid(x)") \
  X(silu,          6, false, .spelling = "silu", .formula = "x * sigmoid(x)") \
  X(gelu,          7, false, .spelling = "gelu", .formula = "gelu(x)") \
  X(scaled_gelu,   8, false, .spelling = "geluscaling", .formula = "gelu(x) * p0", \
    .parameters = 1, .defaults = {1.0}) \
  X(tanh,          9, false, .spelling = "tanh", .formula = "p1 * tanh(p0 * x)", \
    .parameters = 2, .defaults = {1.0, 1.0}) \
  X(dgelu,        10, true,  .spelling = "dgelu", .formula = "x * gelu_slope(e)") \
  X(clamp,        11, false, .spelling = "clamp", .formula = "min(max(x, p0), p1)", \
    .parameters = 2, .is_exact = true) \
  X(gelu_erf,     12, false, .spelling = "gelu_erf", .formula = "gelu_erf(x)") \
  X(swish,        13, false, .spelling = "swish", .formula = "x * sigmoid(p0 * x)", \
    .parameters = 1, .defaults = {1.0}) \
  X(drelu,        14, true,  .spelling = "drelu", .formula = "where(e > 0, x, 0)", .is_exact = true)
// clang-format on

namespace tsm {

#define TSM_ROW(name, code, ...) name = (code),
enum class Activation : int { TSM_ACTIVATIONS(TSM_ROW) };
#undef TSM_ROW

TSM_FUNCTION constexpr bool reads_e(Activation activation) {
#define TSM_ROW(name, code, is_input, ...) | ((is_input) ? 1U << (code) : 0U)
  constexpr u32 readers = 0U TSM_ACTIVATIONS(TSM_ROW);
#undef TSM_ROW
  return (readers >> static_cast<int>(activation) & 1) != 0;
}

}  // namespace tsm
