#include <limits>

#include "tools/readers/log_readers.hpp"

namespace tilesmith {
namespace {

// They say which kernel ran, or how the benchmark is to time and check it.
constexpr std::string_view hipblaslt_run_fields =
    "api_method algo_method solution_index solution_name kernel_name requested_solution splitk wgm "
    "hybrid_assignment_policy streamk_tile_scheduling uniform_summation_order atomics_mode use_user_args "
    "any_stride workspace device hmm initialization iters i cold_iters j adaptive* rotating flush "
    "use_gpu_timer skip_slow_solution_ratio verify v norm_check unit_check allclose_check print_kernel_info "
    "log_function_name function_filter";

void read_hipblaslt_types(Fields& fields, Floats8 floats, Problem& problem) {
  Math math = read_math(fields, "compute_type", floats);
  if (fields.has("compute_input_typeA compute_input_typeB"))
    math = {read_type(fields, "compute_input_typeA", floats),
            read_type(fields, "compute_input_typeB", floats)};
  read_bench_types(fields, problem, std::nullopt, math, floats);
  fields.pass_over("scale_type");
}

// From 3 on, the numbers are block scales. PyTorch writes a scale's type.
void read_hipblaslt_scales(Fields& fields, Problem& problem) {
  for (const char* key : {"scaleA", "scaleB"}) {
    const ScaleUse use = fields.choice(
        key, ScaleUse::none,
        {{ScaleUse::none, "0 false"}, {ScaleUse::scalar, "1 true s f32_r"}, {ScaleUse::vector, "2 v"}});
    problem.scale_ab = std::max(problem.scale_ab, use);
  }
  for (const char* key : {"scaleC", "scaleD"}) problem.scale_cd |= fields.flag(key);
  if (fields.flag("scaleAlpha_vector")) problem.alpha_vector = VectorUse::along_m;
  problem.device_scalars = fields.flag("device_scalar_alpha");
  problem.amax = fields.flag("amaxD");
}

double clamp_bound(Fields& fields, const char* key, double if_absent) {
  constexpr double largest = std::numeric_limits<float>::max();
  const std::optional<std::string> given = fields.take(key);
  if (!given) return if_absent;
  if (Fields::is_among(*given, "inf -inf")) return given->starts_with('-') ? -largest : largest;
  if (!parse_real(*given)) fields.refuse(key);
  return std::clamp(*parse_real(*given), -largest, largest);
}

void read_hipblaslt_epilogue(Fields& fields, Floats8 floats, Problem& problem) {
  using enum tsm::Activation;
  // PyTorch's entries have the field `activation` just where they have a bias.
  const bool has_vector = fields.flag("bias_vector") || fields.has("activation") ||
                          (fields.take("scaleA") == "f32_r" && fields.has("bias_type"));
  problem.activation = fields.choice("activation_type activation", none,
                                     {{none, "none"},
                                      {relu, "relu"},
                                      {gelu, "gelu"},
                                      {silu, "swish silu"},
                                      {sigmoid, "sigmoid"},
                                      {clamp, "clamp"}});
  if (problem.activation == clamp) {
    problem.p0 = clamp_bound(fields, "activation_arg1", 0);
    problem.p1 = clamp_bound(fields, "activation_arg2", std::numeric_limits<float>::max());
  }
  problem.use_e = fields.flag("use_e");
  const GradientOf source = fields.choice("bias_source", GradientOf::d,
                                          {{GradientOf::a, "a"}, {GradientOf::b, "b"}, {GradientOf::d, "d"}});
  if (!fields.flag("gradient")) {
    if (has_vector) problem.bias = VectorUse::along_m;
  } else if (problem.activation == none || problem.activation == gelu || problem.activation == relu) {
    if (has_vector) problem.bias_gradient = source;
    if (problem.activation != none) {
      problem.activation = problem.activation == gelu ? dgelu : drelu;
      problem.use_e = false;
    }
  } else {
    throw BadValue("'gradient' with the activation " + name_of(problem.activation) + " is not supported");
  }
  problem.bias_per_batch = fields.size_if_given("bias_stride").value_or(0) != 0;

  // Both types are printed even where there is no bias or E.
  const auto side_type = [&](const char* key, bool is_used) {
    const bool is_named = !same_word(fields.take(key).value_or("default"), "default");
    return is_used && is_named ? std::optional(read_type(fields, key, floats)) : std::nullopt;
  };
  problem.bias_type = side_type("bias_type", problem.uses_bias_type());
  problem.e_type = side_type("aux_type", problem.has_e());
  default_to_output_type(problem);
  fields.pass_over("lde stride_e activation_arg1 activation_arg2");
}

}  // namespace

Call read_hipblaslt_call(Fields fields, const Target& target) {
  fields.choice("function f rocblas_function", true, {{true, "matmul"}});
  Problem problem = read_bench_product(fields);
  read_hipblaslt_types(fields, floats8_of(target), problem);
  problem.grouped = fields.flag("grouped_gemm");
  problem.strided_batched = !fields.flag("batch_mode");
  read_bench_storage(fields, problem, {&Problem::a, &Problem::b, &Problem::c, &Problem::d});
  problem.c_equals_d = fields.flag("c_equal_d");
  read_hipblaslt_scales(fields, problem);
  read_hipblaslt_epilogue(fields, floats8_of(target), problem);
  read_multiprocessor_cap(fields, "sm_count_target", target, problem);
  for (const char* key : {"swizzleA swizzle_a", "swizzleB swizzle_b", "amaxScaleA", "amaxScaleB"}) {
    if (fields.flag(key)) fields.refuse(key);
  }
  const double count = call_count(fields.take("call_count").value_or("1"));
  fields.pass_over(hipblaslt_run_fields);
  fields.finish();
  return {normalised(problem), count};
}

}  // namespace tilesmith
