#include "tools/workload/log_fields.hpp"

#include "generator/config/codecs.hpp"

namespace tilesmith {

Fields::Fields(std::string_view text, std::string_view separators, char equals) {
  for (const std::string& word : split(text, separators)) {
    const std::size_t at = word.find(equals);
    if (at != std::string::npos) set(trimmed(word.substr(0, at)), trimmed(word.substr(at + 1)));
  }
}

std::string Fields::text(const std::string& key, const char* fallback) const {
  if (has(key)) return values_.at(key);
  if (fallback == nullptr) throw BadValue("the field " + quote(key) + " is missing");
  return fallback;
}

i64 Fields::number(const std::string& key, std::optional<i64> fallback) const {
  if (!has(key) && fallback) return *fallback;
  const std::optional<i64> value = integers<i64>(0, largest_size).parse(text(key));
  if (!value)
    throw BadValue(text(key) == "*" ? "a size is dynamic" : "the field " + quote(key) + " is not a size");
  return *value;
}

DataType logged_type(const std::string& name) {
  using enum tsm::ElementType;
  static const Codec<DataType> spellings = words<DataType>({{f16, {"r_16f", "f16_r", "half"}},
                                                            {bf16, {"r_16bf", "bf16_r", "bfloat16"}},
                                                            {tf32, {"tf32", "xf32_r"}},
                                                            {f32, {"r_32f", "f32_r", "float"}},
                                                            {f64, {"r_64f", "f64_r", "double"}},
                                                            {c32, {"c_32f", "f32_c", "c10::complex<float>"}},
                                                            {c64, {"c_64f", "f64_c", "c10::complex<double>"}},
                                                            {e4m3, {"r_8f_e4m3", "f8_r", "float8_e4m3fn"}},
                                                            {e5m2, {"r_8f_e5m2", "bf8_r", "float8_e5m2"}},
                                                            {e4m3fnuz, {"f8_fnuz_r", "float8_e4m3fnuz"}},
                                                            {e5m2fnuz, {"bf8_fnuz_r", "float8_e5m2fnuz"}},
                                                            {i8, {"r_8i", "i8_r"}},
                                                            {i32, {"r_32i", "i32_r"}}});
  const std::optional<DataType> type = spellings.parse(name);
  if (!type) throw BadValue("the type " + quote(name) + " is not supported");
  return *type;
}

void set_storage(Problem& problem, Storage Problem::*operand, std::optional<i64> ld,
                 std::optional<i64> stride) {
  const auto matrix = [&] {
    return operand == &Problem::a   ? problem.matrix_a()
           : operand == &Problem::b ? problem.matrix_b()
                                    : problem.matrix_d();
  };
  if (ld > matrix().ld) (problem.*operand).ld = ld;
  // Vendors print 0 for a D whose stride was never set.
  const bool is_unset = operand == &Problem::d && stride == 0;
  if (problem.shape.batch > 1 && stride && stride != matrix().stride && !is_unset)
    (problem.*operand).stride = stride;
}

void set_types(Problem& problem, DataType a, DataType b, DataType d, bool allows_tf32) {
  problem.input = usual_math_type(a, b).value_or(a);
  if (a != problem.input) problem.input_a = a;
  if (b != problem.input) problem.input_b = b;
  if (problem.input == DataType::f32 && allows_tf32) problem.input = DataType::tf32;
  if (d == DataType::tf32) d = DataType::f32;
  if (d != problem.type().output) problem.output = d;
}

}  // namespace tilesmith
