#include "generator/config/routine_problem.hpp"

#include "generator/config/codecs.hpp"
#include "runtime/model/level3/steps.hpp"

namespace tilesmith {
namespace {

template <class Value, class Access>
Key<RoutineProblem> routine_key(const char* name, const char* meaning, const Codec<Value>& codec,
                                Access access) {
  return {name, meaning, field<RoutineProblem, Value>(codec, access), {}, nullptr};
}

Key<RoutineProblem> extent_key(const char* name, const char* meaning, i64 Shape::*size) {
  return routine_key(
      name, meaning, integers<i64>(0, largest_size), [=](auto& p) -> auto& { return p.shape.*size; });
}

Codec<bool> either(const std::vector<std::string>& no, const std::vector<std::string>& yes) {
  return words<bool>({{false, no}, {true, yes}});
}

Problem problem_of(const ProductStep& step, const RoutineProblem& routine) {
  const GemmRequest& request = step.request;
  return {.input = request.type.a,
          .output = request.type.output,
          .trans_a = request.type.trans_a,
          .trans_b = request.type.trans_b,
          .shape = request.shape,
          .a = storage_of(request.a),
          .b = storage_of(request.b),
          .d = storage_of(request.d),
          .beta = step.beta != Coefficient::zero ? 1.0 : 0.0,
          .c_equals_d = step.beta != Coefficient::zero,
          .strided_batched = routine.strided_batched,
          .max_multiprocessors = routine.max_multiprocessors,
          .pattern = request.type.pattern};
}

}  // namespace

template <>
const std::vector<Key<RoutineProblem>>& keys_of<RoutineProblem>() {
  static const auto keys = [] {
    using P = RoutineProblem;
    using enum Transposition;
    const auto transpositions = words<Transposition>(
        {{none, {"N"}}, {transposed, {"T"}}, {adjoint, {"C"}}, {conjugated, {"conjugate"}}});
    Codec<DataType> types = data_types();
    types.legal = "f32, f64, c32, c64; for gemmt, syrk and herk also f16, bf16";
    Codec<std::optional<DataType>> outputs = or_else("same", data_types());
    outputs.legal = "same; for f16 and bf16 also f32";
    return std::vector{
        routine_key("Routine", "A block with this key is for level-3 BLAS", names_of<Routine>(), &P::routine),
        routine_key("DataType", "Of A and B", types, &P::input),
        routine_key("DestDataType", "Of C", outputs, &P::output),
        routine_key("Side", "On which a symmetric or triangular A stands",
                    either({"left", "L"}, {"right", "R"}), &P::is_right),
        routine_key("Triangle", "That is stored of such an A, or else written of C",
                    either({"lower", "L"}, {"upper", "U"}), &P::is_upper),
        routine_key("UnitDiagonal", "A triangular A has ones there, which are not read", booleans(),
                    &P::is_unit),
        routine_key("TransA", "What is done to A, and in syr2k and her2k to B", transpositions, &P::trans_a),
        routine_key("TransB", "What gemmt does to B", transpositions, &P::trans_b),
        extent_key("M", "Rows of C, where it has no triangle", &Shape::m),
        extent_key("N", "Columns of C", &Shape::n),
        extent_key("K", "The depth of the product, where C has a triangle", &Shape::k),
        extent_key("Batch", "Calls in the batch", &Shape::batch),
        routine_key("Alpha", "The factor of the product", reals(), &P::alpha),
        routine_key("Beta", "The factor of C, but in trmm and trsm", reals(), &P::beta),
        routine_key("AlphaImag", "Its imaginary part, where it may have one", reals(), &P::alpha_imag),
        routine_key("BetaImag", "Likewise", reals(), &P::beta_imag),
        routine_key("DeviceScalars", "Alpha and beta lie on the device, where the routine takes that",
                    booleans(), &P::device_scalars),
        routine_key("InPlace", "trmm and trsm overwrite B", booleans(), &P::in_place),
        routine_key("StridedBatched", "If false, the batches lie behind arrays of pointers", booleans(),
                    &P::strided_batched),
        routine_key("LdPadding", "Added to every leading dimension", integers<i64>(0, 4096), &P::ld_padding),
        routine_key("Offset", "Elements by which every matrix starts past an aligned address",
                    integers<i64>(0, 4096), &P::offset),
        routine_key("WorkspaceBytes", "The most that the call gets",
                    or_else("all", integers<i64>(0, largest_size)), &P::workspace_bytes),
        routine_key("MaxMultiprocessors", "The call uses no more than these; 0 for all", integers(0, 4096),
                    &P::max_multiprocessors)};
  }();
  return keys;
}

RoutineRequest RoutineProblem::request() const {
  const auto view = [&](RoutineShapes::Sides sides, DataType type, Transposition operation) {
    const bool transposes = operation == Transposition::transposed || operation == Transposition::adjoint;
    Matrix matrix = Matrix::operand(nullptr, type, transposes, sides.rows, sides.columns, shape.batch, 0, 0);
    matrix.address = offset * bytes_of(type);
    matrix.ld = std::max<i64>(matrix.inner, 1) + ld_padding;
    matrix.stride = static_cast<i64>(
        std::min(Shape{matrix.ld, matrix.outer, 1}.multiply_adds(), static_cast<double>(largest_size)));
    return MatrixView{matrix, transposes}.conjugated(operation >= Transposition::adjoint);
  };
  const RoutineShapes shapes(routine, is_right, shape);
  const bool has_b_like_a = writes_triangle(routine) && routine != Routine::gemmt;
  return {.routine = routine,
          .a = view(shapes.a, input, trans_a),
          .b = view(shapes.b, input, has_b_like_a ? trans_a : trans_b),
          .c = view(shapes.c, output.value_or(input), Transposition::none).stored,
          .is_right = is_right,
          .is_lower = !is_upper,
          .is_unit = is_unit,
          .scales = alpha != 0 || alpha_imag != 0 || device_scalars,
          .reads_c = !is_triangular(routine) && (beta != 0 || beta_imag != 0 || device_scalars),
          .workspace = workspace_alignment,
          .workspace_bytes = std::min<u64>(workspace_bytes.value_or(largest_size), largest_workspace)};
}

std::vector<Problem> RoutineProblem::products() const {
  RoutineRequest call = request();
  if (!in_place) call.c.address += workspace_alignment;  // anywhere else
  std::set<Problem> distinct;
  walk_steps(call, [&](const Step& step, u64 /*held*/) {
    const auto* const product = std::get_if<ProductStep>(&step);
    if (product != nullptr && product->request.shape.k != 0) distinct.insert(problem_of(*product, *this));
  });
  return {distinct.begin(), distinct.end()};
}

std::string RoutineProblem::label() const {
  const auto text = [&](const char* key) { return find_key<RoutineProblem>(key)->field.text(*this); };
  const bool has_side = !writes_triangle(routine);
  return fmt::format("{} {} {}{} {}{} {}x{}{}", name_of(routine), name_of(input),
                     has_side ? text("Side") + " " : "", text("Triangle"), text("TransA"),
                     routine == Routine::gemmt ? text("TransB") : "", has_side ? shape.m : shape.n,
                     has_side ? shape.n : shape.k, shape.batch > 1 ? fmt::format(" x{}", shape.batch) : "");
}

void RoutineProblem::settle() {
  if (output == input) output.reset();
  if (const std::string objection = objection_to(routine, input, output.value_or(input)); !objection.empty())
    throw BadValue("there is no " + objection);
  const bool has_real_beta = routine == Routine::herk || routine == Routine::her2k;
  (writes_triangle(routine) ? shape.m : shape.k) = 0;
  if (writes_triangle(routine)) is_right = false;
  if (routine != Routine::gemmt) trans_b = Transposition::none;
  if (!is_triangular(routine)) std::tie(is_unit, in_place) = std::pair(false, true);
  if (is_triangular(routine)) beta = 0;
  if (!is_complex(input) || routine == Routine::herk) alpha_imag = 0;
  if (!is_complex(input) || has_real_beta || is_triangular(routine)) beta_imag = 0;
  if (is_complex(input) && has_real_beta) device_scalars = false;
  if (!is_triangular(routine) && workspace_bytes && *workspace_bytes < 1 << 20)
    throw BadValue(name_of(routine) + " needs WorkspaceBytes of 1 MiB");
  try {
    const RoutineRequest call = request();
    for (const Matrix* matrix : {&call.a.stored, &call.b.stored, &call.c})
      matrix->validate({"a matrix", "its leading dimension", "its stride"});
  } catch (const Error& error) {
    throw BadValue(error.what());
  }
}

}  // namespace tilesmith
