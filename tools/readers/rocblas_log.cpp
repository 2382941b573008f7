#include <regex>

#include "tools/readers/log_readers.hpp"

namespace tilesmith {
namespace {

// They say which kernel ran, or how the benchmark is to time and check it.
constexpr std::string_view rocblas_run_fields =
    "api algo solution_index atomics_mode atomics_allowed atomics_not_allowed workspace workspace_size "
    "outofplace device hmm initialization iters i cold_iters j flush_batch_count flush_memory_size verify v "
    "norm_check unit_check timing t log_function_name log_datatype function_filter";

// "gemm_strided_batched_ex" in a command, and "rocblas_sgemm_batched_64" in a profile.
struct RocblasFunction {
  explicit RocblasFunction(const std::string& name) {
    static const std::regex gemm("(?:rocblas_)?([hsdcz]?)gemm((_strided)?_batched)?(_ex3?)?(?:_64)?",
                                 std::regex::icase);
    std::smatch parts;
    if (!std::regex_match(name, parts, gemm))
      throw BadValue("the routine " + quote(name) + " is not supported");
    precision = logged_type(parts.str(1));
    is_batched = parts[2].matched;
    is_strided = parts[3].matched;
    has_own_d = parts[4].matched;
  }

  std::optional<DataType> precision;
  bool is_batched;
  bool is_strided;
  bool has_own_d;
};

// Whether f16 is to be multiplied as bf16 on an MI200. A command gives the bits, and a profile one bit's
// name.
bool asks_for_bf16(Fields& fields) {
  constexpr i64 use_cu_efficiency = 2;
  constexpr i64 fp16_alt_impl = 4 | 16;
  const std::optional<i64> bits = parse_integer(fields.take("flags").value_or("0"));
  if (!bits)
    return fields.choice(
        "flags", false,
        {{false, "none use_cu_efficiency"}, {true, "fp16_alt_impl fp16_alt_impl_round fp16_alt_impl_rnz"}});
  if ((*bits & ~(use_cu_efficiency | fp16_alt_impl)) != 0) fields.refuse("flags");
  return (*bits & fp16_alt_impl) != 0;
}

}  // namespace

Call read_rocblas_call(Fields fields, const Target& target) {
  const RocblasFunction routine(fields.text("function f rocblas_function"));
  Problem problem = read_bench_product(fields);
  if (routine.is_batched) fields.text("batch_count batch");
  if (!routine.is_batched && problem.shape.batch != 1) fields.refuse("batch_count batch");
  problem.strided_batched = routine.is_strided || !routine.is_batched;

  // rocBLAS has had 8-bit floats only for the MI300.
  Math math = read_math(fields, "compute_type composite_compute_type", Floats8::fnuz);
  if (fields.flag("math_mode") && !math.a) math = {DataType::tf32, DataType::tf32, true};
  read_bench_types(fields, problem, routine.precision, math, Floats8::fnuz);
  if (asks_for_bf16(fields) && target.flushes_subnormals && problem.input == DataType::f16)
    problem.input = DataType::bf16;

  if (routine.has_own_d) {
    read_bench_storage(fields, problem, {&Problem::a, &Problem::b, &Problem::c, &Problem::d});
  } else {
    read_bench_storage(fields, problem, {&Problem::a, &Problem::b, &Problem::d});
    problem.c_equals_d = true;
    fields.pass_over("ldd stride_d");
  }
  const double count = call_count(fields.take("call_count").value_or("1"));
  fields.pass_over(rocblas_run_fields);
  fields.finish();
  return {normalised(problem), count};
}

}  // namespace tilesmith
