#include "tools/workload/log_lines.hpp"

#include <boost/algorithm/string/erase.hpp>

#include "generator/config/codecs.hpp"
#include "runtime/core/call_log.hpp"
#include "tools/workload/log_fields.hpp"

namespace tilesmith {
namespace {

bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

bool is_transposed(const std::string& operation) {
  const std::string letter = operation.substr(operation.find_last_of('_') + 1);
  if (letter != "n" && letter != "t" && letter != "c")
    throw BadValue("the transpose " + quote(operation) + " is unknown");
  return letter != "n";
}

// Gradients and masks of an epilogue change little of a product's time, and are left out.
void set_activation(Problem& problem, const std::string& name) {
  for (const std::string& word : split(name, "_")) {
    if (const auto known = from_name<tsm::Activation>(word == "swish" ? "silu" : word))
      problem.activation = *known;
  }
}

// A trace's `name=[...]`.
Fields group_of(const std::string& line, const std::string& name) {
  const std::size_t start = line.find(" " + name + "=[");
  const std::size_t end = line.find(']', start);
  if (end == std::string::npos) throw BadValue("the field " + quote(name) + " is missing");
  const std::size_t first = start + name.size() + 3;
  return {std::string_view(line).substr(first, end - first), " ", '='};
}

bool is_row_major(const Fields& layout) {
  const std::string order = layout.text("order", "order_col");
  if (!order.ends_with("order_col") && !order.ends_with("order_row"))
    throw BadValue("the layout " + quote(order) + " is not supported");
  return order.ends_with("row");
}

Call read_trace(const std::string& line) {
  Fields a = group_of(line, "adesc");
  Fields b = group_of(line, "bdesc");
  const Fields d = group_of(line, "ddesc");
  const Fields compute = group_of(line, "computedesc");
  const bool op_a = is_transposed(compute.text("transa", "n"));
  Problem problem;
  problem.shape = {d.number("rows"), d.number("cols"), a.number(op_a ? "rows" : "cols"),
                   d.number("batchcount", d.number("batch_count", 1))};
  // A row-major matrix is the transpose of a column-major one, and a row-major D that of B^T A^T.
  problem.trans_a = op_a != (is_row_major(a) != is_row_major(d));
  problem.trans_b = is_transposed(compute.text("transb", "n")) != (is_row_major(b) != is_row_major(d));
  if (is_row_major(d)) {
    std::swap(a, b);
    std::swap(problem.trans_a, problem.trans_b);
    std::swap(problem.shape.m, problem.shape.n);
  }
  const std::string math = compute.text("computetype", "");
  set_types(problem, logged_type(a.text("type")), logged_type(b.text("type")), logged_type(d.text("type")),
            contains(math, "tf32") || contains(math, "xf32"));
  for (const auto& [operand, layout] : {std::pair<Storage Problem::*, const Fields*>{&Problem::a, &a},
                                        {&Problem::b, &b},
                                        {&Problem::d, &d}}) {
    set_storage(problem, operand, layout->number("ld"),
                layout->number("stridedbatchoffset", layout->number("batch_stride", 0)));
  }
  const std::string epilogue = compute.text("epilogue", "");
  if (contains(epilogue, "_bias")) problem.bias = is_row_major(d) ? VectorUse::along_n : VectorUse::along_m;
  set_activation(problem, epilogue);
  problem.fast_sums = is_fp8(problem.input) && compute.text("fastaccumulationmode", "0") != "0";
  if (parse_real(Fields(line, " ", '=').text("beta", "0")).value_or(0) != 0) problem.beta = 1;
  return {problem};
}

// hipBLASLt's commands and its YAML name their fields alike.
Call read_hipblaslt(const Fields& fields) {
  Problem problem;
  problem.shape = {fields.number("m"), fields.number("n"), fields.number("k"),
                   fields.number("batch_count", 1)};
  problem.trans_a = is_transposed(fields.text("transa", "n"));
  problem.trans_b = is_transposed(fields.text("transb", "n"));
  const auto type = [&](const char* key) {
    return logged_type(fields.text(fields.has(key) || !fields.has("precision") ? key : "precision"));
  };
  set_types(problem, type("a_type"), type("b_type"), type("d_type"),
            contains(fields.text("compute_type", ""), "xf32"));
  const auto given = [&](const std::string& key) {
    return fields.has(key) ? std::optional(fields.number(key)) : std::nullopt;
  };
  for (const auto& [operand, letter] :
       {std::pair{&Problem::a, "a"}, {&Problem::b, "b"}, {&Problem::d, "d"}}) {
    set_storage(problem, operand, given(std::string("ld") + letter), given(std::string("stride_") + letter));
  }
  if (booleans().parse(fields.text("bias_vector", "false")) == true) problem.bias = VectorUse::along_m;
  set_activation(problem, fields.text("activation_type", ""));
  if (parse_real(fields.text("beta", "0")).value_or(0) != 0) problem.beta = 1;
  return {problem, call_count(fields.text("call_count", "1"))};
}

// A grouped call repeats its flags, once for each product.
std::vector<Call> read_command(const std::string& line) {
  std::vector<std::string> words = split(line, " \t=");
  std::erase(words, "");
  std::map<std::string, std::vector<std::string>> flags;
  const auto is_flag = [](const std::string& word) { return word.starts_with('-') && !parse_real(word); };
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (!is_flag(words[i])) continue;
    const bool has_value = i + 1 < words.size() && !is_flag(words[i + 1]);
    flags[words[i].substr(words[i].starts_with("--") ? 2 : 1)].push_back(has_value ? words[i + 1] : "true");
  }
  std::vector<Call> calls;
  for (std::size_t product = 0; product == 0 || product < flags["m"].size(); ++product) {
    Fields fields;
    for (const auto& [flag, values] : flags) {
      if (!values.empty()) fields.set(flag, values[std::min(product, values.size() - 1)]);
    }
    calls.push_back(read_hipblaslt(fields));
  }
  return calls;
}

// "float8_e4m3fn_float8_e5m2_bfloat16": the names of 8-bit floats hold the separator themselves.
std::vector<DataType> tunable_types(std::vector<std::string> words) {
  std::vector<DataType> types;
  for (auto word = words.begin(); word != words.end(); ++word) {
    const bool continues = word->starts_with("float8") && word + 1 != words.end();
    types.push_back(logged_type(continues ? *word + "_" + word[1] : *word));
    if (continues) ++word;
  }
  if (types.size() != 1 && types.size() != 3) throw BadValue("the operator names no types");
  return types;
}

// "gemmtunableop_half_tn,tn_768_48_320_b_6_ld_320_320_768"
Call read_tunable_op(const std::string& line, bool is_ended) {
  std::vector<std::string> cells = split(line, ",;\t|\" ");
  std::erase(cells, "");
  const std::vector<std::string> name = split(cells.at(0), "_");
  const std::vector<std::string> signature = split(cells.size() > 1 ? cells[1] : "", "_");
  if (name.size() < 3 || signature.size() < 4 || signature[0].size() != 2)
    throw BadValue("the signature is cut short");
  Fields fields;
  const auto take = [&](std::size_t first, std::initializer_list<const char*> keys) {
    if (first + keys.size() > signature.size()) throw BadValue("the signature is cut short");
    for (const char* key : keys) fields.set(key, signature[first++]);
  };
  take(1, {"m", "n", "k"});
  for (std::size_t i = 4; i < signature.size(); ++i) {
    if (signature[i] == "b") take(i + 1, {"batch"});
    if (signature[i] == "ld") take(i + 1, {"lda", "ldb", "ldd"});
    if (signature[i] == "rw" || signature[i] == "bias") take(i + 1, {signature[i].c_str()});
  }
  // Old files end in K, and so does a new one whose writer was killed within that number.
  if (!is_ended && cells.size() == 2 && !fields.has("lda"))
    throw BadValue("the last line has no line end, so its sizes may be cut short");
  Problem problem;
  problem.shape = {fields.number("m"), fields.number("n"), fields.number("k"), fields.number("batch", 1)};
  problem.trans_a = is_transposed(signature[0].substr(0, 1));
  problem.trans_b = is_transposed(signature[0].substr(1));
  const std::vector<DataType> types = tunable_types({name.begin() + 1, name.end() - 1});
  set_types(problem, types.front(), types[types.size() / 2], types.back(), false);
  for (const auto& [operand, key] :
       {std::pair{&Problem::a, "lda"}, {&Problem::b, "ldb"}, {&Problem::d, "ldd"}})
    set_storage(problem, operand, fields.number(key, 0));
  if (name[0].starts_with("scaled"))
    problem.scale_ab = fields.text("rw", "0") == "1" ? ScaleUse::vector : ScaleUse::scalar;
  if (contains(name[0], "andbias") || fields.text("bias", "none") != "none")
    problem.bias = VectorUse::along_m;
  return {problem};
}

Call read_own(const std::string& line) {
  std::vector<std::string> words = split(line, " \t");
  std::erase(words, "");
  if (words.size() < 2 || parse_integer(words[1]).value_or(0) != call_log_version)
    throw BadValue("the line's format version is unknown");
  if (!words.back().starts_with("batch=")) throw BadValue("the line is cut short");
  Settings settings;
  for (const std::string& word : std::span(words).subspan(2))
    settings.emplace_back(word.substr(0, word.find('=')), word.substr(word.find('=') + 1));
  try {
    auto problem = from_settings<Problem>(settings);
    // The usual type is left unsaid, as in every other kind of log, so that equal calls merge.
    const std::optional<DataType> output = std::exchange(problem.output, {});
    if (output != problem.type().output) problem.output = output;
    return {problem};
  } catch (const UnsupportedValue& error) {
    throw BadValue(std::string(error.what()) + " is not yet supported");
  }
}

}  // namespace

std::optional<std::vector<Call>> calls_in_line(std::string line, bool is_ended) {
  for (char& letter : line) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  const auto from = [&](std::string_view start) { return line.substr(line.find(start)); };
  if (contains(line, "[cublaslt]") || contains(line, "[hipblaslt]")) {
    // Queries at other levels repeat a call's descriptors.
    if (!contains(line, "[trace][") || !contains(line, "matmul]")) return std::vector<Call>{};
    return std::vector{read_trace(line)};
  }
  if (contains(line, "tunableop_") && contains(line.substr(0, line.find("tunableop_")), "gemm"))
    return std::vector{read_tunable_op(line, is_ended)};
  if (line.starts_with("validator") || line.starts_with("\"validator")) return std::vector<Call>{};
  if (contains(line, "hipblaslt-bench ")) return read_command(from("hipblaslt-bench "));
  if (contains(line, "function:") && contains(line, "matmul")) {
    if (!contains(line, "}")) throw BadValue("the entry does not end on its line");
    return std::vector{read_hipblaslt(Fields(boost::erase_all_copy(line, "\""), "{},", ':'))};
  }
  if (contains(line, std::string(call_log_tag) + " ")) return std::vector{read_own(from(call_log_tag))};
  return std::nullopt;
}

}  // namespace tilesmith
