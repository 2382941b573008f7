#include "runtime/level3/routine_call.hpp"

#include "runtime/library/arguments.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith {
namespace {

static_assert(static_cast<int>(Routine::trsm) == TSM_TRSM);

bool checked_flag(const char* name, int value) {
  require_range(name, value, 0, 1);
  return value == 1;
}

tsm_transpose operation_of(bool is_transposed) { return is_transposed ? TSM_OP_T : TSM_OP_N; }

}  // namespace

RoutineCall::RoutineCall(const tsm_level3_args* given) : alpha{}, beta{} {
  const tsm_level3_args args = copy_versioned(given, "args");
  require_range("routine", args.routine, TSM_GEMMT, TSM_TRSM);
  require_range("flags", args.flags, 0, TSM_POINTER_ARRAYS);
  require_range("reserved", args.reserved, 0, 0);
  routine = static_cast<Routine>(args.routine);
  is_right = !writes_triangle(routine) && checked_flag("side", args.side);
  is_lower = !checked_flag("triangle", args.triangle);
  is_unit = is_triangular(routine) && checked_flag("unit_diagonal", args.unit_diagonal);
  read_matrices(args);
  read_factors(args);
  most_blocks = checked_most_blocks(args.max_multiprocessors);
  std::tie(workspace, workspace_bytes) = aligned_workspace(args.workspace, args.workspace_size);
}

void RoutineCall::read_matrices(const tsm_level3_args& args) {
  const DataType input = checked_type("type", args.type);
  const DataType output = args.c_type != 0 ? checked_type("c_type", args.c_type) : input;
  if (const std::string objection = objection_to(routine, input, output); !objection.empty())
    throw Error(TSM_NOT_SUPPORTED, "routine, type and c_type ask for " + objection);
  require_range(writes_triangle(routine) ? "k" : "m", writes_triangle(routine) ? args.k : args.m, 0,
                largest_size);
  require_range("n", args.n, 0, largest_size);
  require_range("batch", args.batch, 0, largest_size);

  const auto view = [&](RoutineShapes::Sides sides, DataType type, const char* operation_name,
                        tsm_transpose operation, const Matrix::ArgumentNames& names, const void* data, i64 ld,
                        i64 stride) {
    const bool transposes = is_transposed(operation_name, operation);
    const Matrix matrix =
        Matrix::operand(data, type, transposes, sides.rows, sides.columns, args.batch, ld, stride);
    return MatrixView{checked_matrix(matrix, names, args.flags), transposes}.conjugated(operation >=
                                                                                        TSM_OP_C);
  };
  const RoutineShapes shapes(routine, is_right, {args.m, args.n, args.k, args.batch});
  a = view(shapes.a, input, "trans_a", args.trans_a, {"a", "lda", "stride_a"}, args.a, args.lda,
           args.stride_a);
  const tsm_transpose of_b = routine == Routine::gemmt ? args.trans_b
                             : has_rank_2k(routine)    ? args.trans_a
                                                       : TSM_OP_N;
  b = reads_b(routine)
          ? view(shapes.b, input, "trans_b", of_b, {"b", "ldb", "stride_b"}, args.b, args.ldb, args.stride_b)
          : a;
  c = view(shapes.c, output, "", TSM_OP_N, {"c", "ldc", "stride_c"}, args.c, args.ldc, args.stride_c).stored;
  if (!c.is_behind_pointers && c.batches_overlap())
    refuse_argument("stride_c makes the batches of c overlap");
}

void RoutineCall::read_factors(const tsm_level3_args& args) {
  const bool has_beta = !is_triangular(routine);
  const bool has_real_beta = !is_complex(c.type) || routine == Routine::herk || routine == Routine::her2k;
  if (args.alpha_imag != 0 && (!is_complex(c.type) || routine == Routine::herk))
    refuse_argument("alpha_imag is not 0, but this alpha is real");
  if (args.beta_imag != 0 && has_beta && has_real_beta)
    refuse_argument("beta_imag is not 0, but this beta is real");
  if (is_complex(c.type) && has_real_beta &&
      (args.alpha_on_device != nullptr || args.beta_on_device != nullptr))
    throw Error(TSM_NOT_SUPPORTED, name_of(routine) + " with alpha or beta on the device");
  alpha = checked_factor("alpha_on_device", {args.alpha, args.alpha_imag}, args.alpha_on_device, c.type);
  if (has_beta)
    beta = checked_factor("beta_on_device", {args.beta, args.beta_imag}, args.beta_on_device, c.type);
  scales = may_be_nonzero(alpha);
  reads_c = may_be_nonzero(beta);
}

void RoutineCall::require_pointers() const {
  if (c.is_empty()) return;
  if (c.is_null()) refuse_argument("c is null");
  const Footprint scratch{workspace, static_cast<i64>(workspace_bytes)};
  if (!c.is_behind_pointers) require_apart("c", c.footprint(), "the workspace", scratch);
  if (!has_product()) return;
  for (const auto& [name, view] : {std::pair("a", &a), std::pair("b", &b)}) {
    const Matrix& input = view->stored;
    if (input.is_null()) refuse_argument(std::string(name) + " is null");
    if (c.is_behind_pointers) continue;
    require_apart("the workspace", scratch, name, input.footprint());
    const bool is_in_place =
        view == &b && is_triangular(routine) && c.footprint().coincides_with(input.footprint());
    if (!is_in_place) require_apart("c", c.footprint(), name, input.footprint());
  }
}

tsm::Factor RoutineCall::value_of(Coefficient coefficient) const {
  switch (coefficient) {
    case Coefficient::zero: break;
    case Coefficient::one: return {{1, 0}, {}};
    case Coefficient::minus_one: return {{-1, 0}, {}};
    case Coefficient::alpha: return alpha;
    case Coefficient::conjugate_alpha: return {tsm::conjugate_if(true, alpha.value), alpha.on_device};
    case Coefficient::beta: return beta;
  }
  return {};
}

// The arguments settle the epilogue. The step's matrices then take their places, since they may lie at an
// offset behind pointers, which arguments cannot say.
GemmCall RoutineCall::product(const ProductStep& step, u64 held) const {
  const GemmRequest& request = step.request;
  const tsm::Factor own_alpha = value_of(step.alpha);
  const tsm::Factor own_beta = value_of(step.beta);
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  std::tie(args.m, args.n, args.k) = std::tuple(request.shape.m, request.shape.n, request.shape.k);
  args.a_type = args.b_type = static_cast<tsm_type>(request.type.a);
  args.d_type = static_cast<tsm_type>(request.type.output);
  args.trans_a = operation_of(request.type.trans_a);
  args.trans_b = operation_of(request.type.trans_b);
  args.pattern = static_cast<i64>(request.type.pattern);
  std::tie(args.lda, args.ldb, args.ldc, args.ldd) =
      std::tuple(request.a.ld, request.b.ld, step.c.ld, request.d.ld);
  std::tie(args.alpha, args.alpha_imag) = std::pair(own_alpha.value.re, own_alpha.value.im);
  std::tie(args.beta, args.beta_imag) = std::pair(own_beta.value.re, own_beta.value.im);
  args.alpha_on_device = pointer_to(own_alpha.on_device.address);
  args.beta_on_device = pointer_to(own_beta.on_device.address);

  GemmCall call(&args);
  std::tie(call.shape, call.a, call.b, call.d) = std::tie(request.shape, request.a, request.b, request.d);
  if (call.reads_c()) call.c = step.c;
  call.has_real_diagonal = is_hermitian(routine);
  call.most_blocks = most_blocks;
  call.workspace = workspace + held;
  call.workspace_bytes = request.workspace_bytes;
  return call;
}

GemmCall RoutineCall::typical_product() const {
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  args.m = args.n = args.lda = args.ldb = args.ldd = tsm::stair_step;
  args.a_type = args.b_type = args.d_type = static_cast<tsm_type>(c.type);
  return GemmCall(&args);
}

}  // namespace tilesmith
