#include "generator/config/problem.hpp"

#include <fmt/core.h>

#include <cmath>
#include <tuple>

#include "generator/config/diagnostics.hpp"
#include "runtime/model/epilogues/fields.hpp"
#include "runtime/model/realignment.hpp"
#include "runtime/model/work_plan.hpp"

namespace tilesmith {
namespace {

Matrix lay_out(const Problem& problem, const Storage& storage, DataType type, i64 inner, i64 outer) {
  const i64 ld =
      storage.ld.value_or(round_up(std::max<i64>(inner, 1) + problem.ld_padding, problem.ld_multiple));
  // Saturates, so that validation sees a matrix that is too large, and not an overflow.
  const i64 packed = outer > 0 && ld > largest_size / outer ? largest_size : ld * outer;
  return {static_cast<u64>(storage.offset) * bytes_of(type),
          type,
          inner,
          outer,
          problem.shape.batch,
          ld,
          storage.stride.value_or(packed)};
}

// The experts of a routed product share all matrices but A.
Matrix lay_out_columns(const Problem& problem, Storage storage, DataType type, i64 inner, i64 outer) {
  if (problem.is_routed()) storage.stride = 0;
  return lay_out(problem, storage, type, inner, outer);
}

Matrix lay_out_vector(const Problem& problem, VectorUse use, DataType type, bool per_batch) {
  const i64 length = use == VectorUse::none      ? 0
                     : use == VectorUse::along_m ? problem.shape.m
                                                 : problem.shape.n;
  return {static_cast<u64>(problem.bias_offset) * bytes_of(type),
          type,
          length,
          1,
          problem.shape.batch,
          std::max<i64>(length, 1),
          per_batch ? length : 0};
}

// As the runtime sees it: behind an array of pointers, nothing is known of its alignment.
Matrix as_passed(const Problem& problem, Matrix matrix) {
  if (problem.strided_batched) return matrix;
  matrix.is_behind_pointers = true;
  matrix.address = matrix.stride = 0;
  return matrix;
}

std::string objection_to_quantisation(const Problem& problem) {
  for (const Side side : both_sides) {
    const Quantisation own = problem.quantisation(side);
    if (!own && (side == Side::a ? problem.quantised_a : problem.quantised_b) != QuantisedKeys{})
      return fmt::format("a key of a quantised operand without Codes{}", side == Side::a ? 'A' : 'B');
    if (own && !problem.formats.are_dense()) return "a sparse operand in a product with a quantised one";
    if (own.is_reordered && problem.quantisation(other_side(side)))
      return "a reordered K in a product of two quantised operands";
    if (std::string objection = own.objection(); !objection.empty()) return objection;
  }
  if (problem.quantises_d() &&
      (problem.grouped || !problem.strided_batched || problem.bias_gradient != GradientOf::none))
    return "CodesD with GroupedGemm, BiasGradient or arrays of pointers";
  return {};
}

std::string objection_to_routing(const Problem& problem) {
  if (!problem.is_routed()) return problem.is_gathered ? "Gathered without Routing" : "";
  if (problem.grouped || !problem.strided_batched || problem.bias_gradient != GradientOf::none)
    return "Routing with GroupedGemm, BiasGradient or arrays of pointers";
  if (problem.is_gathered && problem.quantisation(Side::b)) return "Gathered with a quantised B";
  if (problem.shape.batch > tsm::most_experts || problem.shape.n > most_routed_columns)
    return fmt::format("Routing with a Batch over {} or an N over {}", tsm::most_experts,
                       most_routed_columns);
  return {};
}

std::string objection_to_indices(const Problem& problem) {
  if (!problem.indexed) return {};
  if (problem.bias != VectorUse::none || problem.alpha_vector != VectorUse::none ||
      problem.scale_ab != ScaleUse::none || problem.scale_cd || problem.amax || problem.has_e() ||
      problem.bias_gradient != GradientOf::none)
    return "Indexed with an epilogue other than Alpha, Beta, ActivationType and Epilogue";
  const Matrix c = problem.matrix_c();
  const Matrix d = problem.matrix_d();
  if ((problem.reads_c() || problem.device_scalars) && problem.epilogue.empty() &&
      (c.ld != d.ld || c.stride != d.stride))
    return "Indexed with a C whose strides are not those of D";
  if (!problem.strided_batched || problem.stored_a() != problem.input || problem.stored_b() != problem.input)
    return "Indexed with arrays of pointers, DataTypeA or DataTypeB";
  return {};
}

}  // namespace

Quantisation Problem::quantisation(Side side) const {
  const QuantisedKeys& keys = side == Side::a ? quantised_a : quantised_b;
  if (keys.codes == Codes::none) return {};
  const ScaleType like_input = input == DataType::f16 ? ScaleType::f16 : ScaleType::bf16;
  const ScaleType scale = keys.scale.value_or(is_integer(keys.codes)     ? like_input
                                              : bits_of(keys.codes) == 8 ? ScaleType::f32
                                                                         : ScaleType::e8m0);
  const i64 usual_k = scale == ScaleType::e8m0 ? 32 : scale == ScaleType::e4m3 ? 16 : 128;
  return {keys.codes, scale, keys.block.value_or(ScaleBlock{1, usual_k}), keys.has_zeros, keys.is_reordered};
}

ProblemType Problem::type() const {
  ProblemType type{input,
                   math_type_of_b(stored_b(), input),
                   output.value_or(usual_output(input)),
                   trans_a,
                   trans_b,
                   formats,
                   fast_sums && is_fp8(input) && !is_quantised(),
                   grouped && formats.may_be_grouped() && !is_quantised(),
                   formats.vary_with_zeros() ? tenths_of(zeros_percent) : 0,
                   expression()};
  type.routed = is_routed();
  type.quantises_d = quantises_d();
  type.pattern = pattern;
  type.indexed = indexed;
  for (const Side side : both_sides) type.quantise(side, quantisation(side));
  return type;
}

Epilogue Problem::expression() const {
  if (epilogue_kind() == EpilogueKind::plain && !quantises_d()) return {};
  const DataType d_type = output.value_or(usual_output(input));
  std::string scales = (alpha_vector == VectorUse::none      ? ""
                        : alpha_vector == VectorUse::along_m ? "m"
                                                             : "n") +
                       std::string(scale_ab == ScaleUse::vector ? "mn" : "");
  if (device_scalars && !scales.empty()) scales += 'a';
  if (!epilogue.empty()) return Epilogue({epilogue, d_type, scales, scale_cd || amax});
  const DataType type_of_e = e_type.value_or(auxiliary_types(d_type).front());
  // Such a problem is not valid.
  if (!matrix_types(d_type).contains(d_type) || (has_e() && !auxiliary_types(d_type).contains(type_of_e)))
    return {};
  return epilogue_of({.output = d_type,
                      .scales = scales,
                      .reads_c = reads_c() || device_scalars,
                      .has_device_beta = device_scalars,
                      .has_scale_c = scale_cd,
                      .bias = bias == VectorUse::none
                                  ? std::nullopt
                                  : std::optional(bias == VectorUse::along_m ? tsm::Axis::m : tsm::Axis::n),
                      .e = has_e() ? std::optional(type_of_e) : std::nullopt,
                      .activation = activation,
                      .scales_d = scale_cd || amax,
                      .quantises_d = quantises_d()});
}

EpilogueKind Problem::epilogue_kind() const {
  if (!epilogue.empty()) return EpilogueKind::custom;
  const bool is_general = alpha_vector != VectorUse::none || activation != tsm::Activation::none ||
                          scale_ab == ScaleUse::vector || scale_cd || use_e || amax;
  return kind_of_fields(reads_c() || device_scalars, bias != VectorUse::none, is_general);
}

Matrix Problem::matrix_a() const {
  return lay_out(*this, a, stored_a(), trans_a ? shape.k : shape.m, trans_a ? shape.m : shape.k);
}
Matrix Problem::matrix_b() const {
  return lay_out_columns(*this, b, stored_b(), trans_b ? shape.n : shape.k, trans_b ? shape.k : shape.n);
}
Matrix Problem::matrix_c() const {
  return lay_out_columns(*this, c_equals_d ? d : c, type().output, shape.m, shape.n);
}
Matrix Problem::matrix_d() const {
  return lay_out_columns(*this, d, type().output, expression().rows(shape.m), shape.n);
}
Matrix Problem::matrix_e() const {
  return lay_out_columns(*this, {.offset = bias_offset},
                         e_type.value_or(auxiliary_types(type().output).front()), shape.m,
                         has_e() ? shape.n : 0);
}
Matrix Problem::bias_vector() const {
  return lay_out_vector(*this, bias, bias_type.value_or(auxiliary_types(type().output).front()),
                        bias_per_batch);
}
Matrix Problem::gradient_vector() const {
  const VectorUse use = bias_gradient == GradientOf::none ? VectorUse::none
                        : bias_gradient == GradientOf::b  ? VectorUse::along_n
                                                          : VectorUse::along_m;
  Matrix sums = lay_out_vector(*this, use, bias_vector().type, true);
  if (bias_gradient == GradientOf::d) sums.inner = sums.stride = expression().rows(shape.m);
  return sums;
}
Matrix Problem::scale_vector(VectorUse use) const { return lay_out_vector(*this, use, DataType::f32, false); }

GemmRequest Problem::request(Family reader) const {
  GemmRequest request{type(),
                      shape,
                      as_passed(*this, matrix_a()),
                      as_passed(*this, matrix_b()),
                      as_passed(*this, matrix_d()),
                      epilogue_kind(),
                      largest_workspace};
  request.type.grouped = false;  // only kernels are
  request.a.is_converted = request.a.type != request.type.a || quantisation(Side::b).is_reordered;
  request.b.is_converted = request.b.type != request.type.b || quantisation(Side::a).is_reordered;
  // A quantised operand stays one buffer.
  if (quantisation(Side::a)) request.a = matrix_a();
  if (quantisation(Side::b)) request.b = matrix_b();
  if (is_gathered) request.b.gathered = {{{workspace_alignment}}, static_cast<int>(shape.n)};  // anywhere
  request.read_by(reader);
  if (indexed) std::tie(request.a, request.b) = std::pair(request.a.as_packed(), request.b.as_packed());
  if (max_multiprocessors != 0) request.most_blocks = max_multiprocessors;
  return request;
}

u64 Problem::copy_bytes(Family reader) const {
  return has_product() && is_low_precision(input) ? realignment_bytes(first_part(request(reader))) : 0;
}

CallProfile Problem::profile(Family reader) const {
  if (has_product()) return CallProfile(request(reader));
  const auto [m, n, k, batch] = shape;
  return {type(), {std::max<i64>(m, 1), std::max<i64>(n, 1), std::max<i64>(k, 1), std::max<i64>(batch, 1)}};
}

std::string Problem::objection() const {
  if (!epilogue.empty() &&
      (reads_c() || bias != VectorUse::none || has_e() || activation != tsm::Activation::none))
    return "Epilogue with Beta, UseBias, UseE or ActivationType, whose place it takes,";
  if (std::string objection = objection_to_quantisation(*this); !objection.empty()) return objection;
  if (std::string objection = objection_to_routing(*this); !objection.empty()) return objection;
  if (std::string objection = objection_to_indices(*this); !objection.empty()) return objection;
  if (pattern != Pattern::whole &&
      (epilogue_kind() == EpilogueKind::custom || bias != VectorUse::none ||
       epilogue_kind() == EpilogueKind::fields || bias_gradient != GradientOf::none))
    return "Pattern with an epilogue other than Alpha and Beta";
  const ProblemType types = type();
  for (const auto& [key, stored, side] :
       {std::tuple("DataTypeA", stored_a(), Side::a), std::tuple("DataTypeB", stored_b(), Side::b)}) {
    const bool is_compressed = types.formats.is_compressed(side);
    if (is_compressed ? stored != types.element(side) : !can_convert(stored, types.element(side)))
      return fmt::format("DataType {} with {}{} {}", name_of(input),
                         is_compressed ? "a sparse or quantised operand of " : "", key, name_of(stored));
    if (is_compressed && bias_gradient == (side == Side::a ? GradientOf::a : GradientOf::b))
      return "BiasGradient of a sparse or quantised operand";
  }
  if (std::string objection = types.objection(); !objection.empty()) return objection;
  const auto with_output = [&](const std::string& what) {
    return what + " with " + name_of(types.output) + " output";
  };
  const auto suits = [&](std::optional<DataType> auxiliary) {
    return !auxiliary || auxiliary_types(types.output).contains(*auxiliary);
  };
  if (uses_bias_type() && !suits(bias_type)) return with_output("BiasType " + name_of(*bias_type));
  if (has_e() && !suits(e_type)) return with_output("DataTypeE " + name_of(*e_type));
  if (is_complex(types.output)) {
    if (amax) return with_output("OutputAmaxD");
    if (bias_gradient != GradientOf::none) return with_output("BiasGradient");
    if (activation != tsm::Activation::none) return with_output("an activation");
  } else if (alpha_imag != 0 || beta_imag != 0) {
    return with_output(alpha_imag != 0 ? "AlphaImag" : "BetaImag");
  }
  if (device_scalars && types.output == DataType::i32 &&
      (alpha != std::trunc(alpha) || beta != std::trunc(beta))) {
    return with_output("a fraction in DeviceScalars");
  }
  if (is_packed() && metadata_layout) return "MetadataLayout with unstructured sparsity";
  if (!formats.are_dense() && metadata_layout && input == DataType::tf32)
    return "MetadataLayout with tf32 input";
  return {};
}

std::string Problem::label() const {
  return fmt::format("{}{}, {}x{}x{}{}", type().describe(),
                     formats.vary_with_zeros() ? fmt::format(" {} %", zeros_percent) : "", shape.m, shape.n,
                     shape.k, shape.batch > 1 ? fmt::format(" x{}", shape.batch) : "");
}

void Problem::validate() const {
  try {
    if (expression().gating() != Gating::none && shape.m % 2 != 0)
      throw BadValue("M is " + std::to_string(shape.m) + ", but a gated Epilogue needs an even one");
  } catch (const BadEpilogue& error) {
    throw BadValue(std::string("Epilogue: ") + error.what());
  }
  if (const std::string found = objection(); !found.empty()) throw UnsupportedValue(found);
  if (tsm::is_triangle(pattern) && shape.m != shape.n)
    throw BadValue("M and N differ, but the Pattern is a triangle");
  if (!formats.are_dense() && metadata_layout && shape.k % 8 != 0) {
    throw BadValue("K is " + std::to_string(shape.k) + ", but a MetadataLayout needs a multiple of 8");
  }
  try {
    matrix_a().validate({"A", "Lda", "StrideA"});
    matrix_b().validate({"B", "Ldb", "StrideB"});
    matrix_c().validate({"C", "Ldc", "StrideC"});
    matrix_d().validate({"D", "Ldd", "StrideD"});
    const bool differs = (c.ld && c.ld != matrix_d().ld) || (c.stride && c.stride != matrix_d().stride) ||
                         (c.offset != 0 && c.offset != d.offset);
    if (c_equals_d && differs) throw BadValue("with CEqualD, Ldc, StrideC and OffsetC must be those of D");
    if (!is_routed() && matrix_d().batches_overlap())
      throw BadValue("StrideD makes the batches of D overlap");
    require_range("K", shape.k, 0, largest_size);
    matrix_e().validate({"E", "E's leading dimension", "E's stride"});
    bias_vector().validate({"the bias", "its length", "its stride"});
    gradient_vector().validate({"the bias gradient", "its length", "its stride"});
    for (const Side side : both_sides) {
      const Matrix operand = side == Side::a ? matrix_a() : matrix_b();
      row_of(type().formats.of(side))
          .require_size(operand.type, shape.rows_of(side), shape.k,
                        operand.is_shared_by_batches() ? 1 : shape.batch, zeros_percent);
    }
  } catch (const Error& error) {
    throw BadValue(error.what());
  }
}

}  // namespace tilesmith
