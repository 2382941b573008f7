#include "runtime/shims/routine_call.hpp"

#include <tuple>

namespace tilesmith::shim {
namespace {

int either(const char* name, int code, int first, int second) {
  if (code != first && code != second) decline(std::string(name) + " " + std::to_string(code));
  return code == second ? 1 : 0;
}

void set_factors(tsm_level3_args& args, const BlasRoutine& call, bool are_on_device) {
  const bool has_beta = args.routine < TSM_TRMM;
  if (call.alpha == nullptr || (has_beta && call.beta == nullptr)) decline("alpha or beta is null");
  if (are_on_device) {
    std::tie(args.alpha_on_device, args.beta_on_device) = std::tie(call.alpha, call.beta);
    return;
  }
  const bool is_complex = args.type == TSM_C32 || args.type == TSM_C64;
  const Compute compute = args.type == TSM_F64 || args.type == TSM_C64 ? Compute::f64 : Compute::f32;
  args.alpha = part_of(call.alpha, compute, 0);
  if (is_complex && args.routine != TSM_HERK) args.alpha_imag = part_of(call.alpha, compute, 1);
  if (!has_beta) return;
  args.beta = part_of(call.beta, compute, 0);
  if (is_complex && args.routine != TSM_HERK && args.routine != TSM_HER2K)
    args.beta_imag = part_of(call.beta, compute, 1);
}

}  // namespace

tsm_level3_args arguments_of(const BlasRoutine& call, const Numbering& numbering,
                             bool are_scalars_on_device) {
  const auto& [side, fill, trans, diagonal] = call.modes;
  tsm_level3_args args = TSM_LEVEL3_ARGS_INIT;
  args.routine = call.routine;
  args.type = type_of(call.type);
  args.triangle = either("the fill mode", fill, numbering.lower, numbering.upper);
  if (side) args.side = either("the side", *side, numbering.left, numbering.left + 1);
  if (diagonal)
    args.unit_diagonal = either("the diagonal", *diagonal, numbering.non_unit, numbering.non_unit + 1);
  if (trans) args.trans_a = transpose_of(*trans, numbering.op_n);
  const bool is_hermitian = call.routine == TSM_HERK || call.routine == TSM_HER2K;
  if (!side && (args.type == TSM_C32 || args.type == TSM_C64) &&
      args.trans_a == (is_hermitian ? TSM_OP_T : TSM_OP_C))
    decline("the operation " + std::to_string(trans.value_or(0)));
  args.trans_b = args.trans_a == TSM_OP_N ? TSM_OP_T : TSM_OP_N;
  args.flags = call.flags;
  std::tie(args.m, args.n, args.k, args.batch) = std::tie(call.m, call.n, call.k, call.batch);
  std::tie(args.a, args.lda, args.stride_a) = std::tie(call.a.data, call.a.ld, call.a.stride);
  std::tie(args.b, args.ldb, args.stride_b) = std::tie(call.b.data, call.b.ld, call.b.stride);
  std::tie(args.c, args.ldc, args.stride_c) =
      std::tuple(const_cast<void*>(call.c.data), call.c.ld, call.c.stride);
  set_factors(args, call, are_scalars_on_device);
  return args;
}

std::optional<int> serve_routine(const char* function, void* handle, const BlasRoutine& call) {
  return serve(function, [&] { return vendor::describe(handle, call); });
}

}  // namespace tilesmith::shim
