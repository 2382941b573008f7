#include "runtime/library/table.hpp"

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>

namespace tilesmith {
namespace {

using Json = nlohmann::json;
constexpr std::string_view format_name = "tilesmith-table";
constexpr std::string_view seal_start = ",\n \"checksum\": ";

void require(bool condition, std::string_view problem) {
  if (!condition) throw std::invalid_argument(std::string(problem));
}

template <class Enum>
Enum named(const Json& json) {
  const std::optional<Enum> value = from_name<Enum>(json.get<std::string>());
  require(value.has_value(), "unknown name " + json.dump());
  return *value;
}

int bounded(const Json& json, i64 least, i64 most) {
  require(json.is_number_integer() && json.get<i64>() >= least && json.get<i64>() <= most,
          "expected a number from " + std::to_string(least) + " to " + std::to_string(most));
  return json.get<int>();
}

double positive(const Json& json) {
  require(json.is_number() && json.get<double>() > 1e-9 && json.get<double>() < 1e12,
          "expected a positive number");
  return json.get<double>();
}

template <class Pair>
Pair pair_from(const Json& json, int least, int most = 1024) {
  return {bounded(json.at(0), least, most), bounded(json.at(1), least, most)};
}

// Replacing a library deletes the files that its table names, so they must lie inside it.
std::string inner_path(const Json& json) {
  const std::filesystem::path path = json.get<std::string>();
  require(path.is_relative() && std::find(path.begin(), path.end(), "..") == path.end(),
          json.dump() + " lies outside the library");
  return path;
}

Json encode(const EpilogueSource& source) {
  return {{"definition", source.definition},
          {"output", name_of(source.output)},
          {"scales", source.scales},
          {"scales_d", source.scales_d}};
}

Epilogue decode_epilogue(const Json& json) {
  const std::string scales = json.at("scales");
  require(scales.size() <= 4 && scales.find_first_not_of("mna") == std::string::npos,
          "unknown scales " + json.dump());
  return Epilogue({json.at("definition"), named<DataType>(json.at("output")), scales, json.at("scales_d")});
}

// Empty for a kernel that reads any.
Json encode(const Coding& coding) {
  if (coding.codes == Codes::none) return Json::object();
  return {{"codes", name_of(coding.codes)},
          {"scales", name_of(coding.scale)},
          {"group_k", coding.group_k},
          {"by_band", coding.is_by_band},
          {"zeros", coding.has_zeros}};
}

void decode_coding(const Json& json, OperandFormat& format, Coding& coding) {
  require(format == OperandFormat::dense, "an operand is both sparse and quantised");
  format = OperandFormat::quantised;
  if (json.empty()) return;
  const Quantisation like{
      named<Codes>(json.at("codes")),
      named<ScaleType>(json.at("scales")),
      {json.at("by_band") ? tsm::band_rows : 1, bounded(json.at("group_k"), 1, tsm::quantised::block_k)},
      json.at("zeros")};
  coding = like.coding();
  require(like && like.objection().empty() && encode(coding) == json, "unknown coding " + json.dump());
}

// `mixed` and `packed` follow from the others, and are for scripts that pick kernels by them.
Json encode(const ProblemType& type) {
  Json json{{"input", name_of(type.a)},
            {"input_b", name_of(type.b)},
            {"output", name_of(type.output)},
            {"trans_a", type.trans_a},
            {"trans_b", type.trans_b},
            {"sparse", type.formats.sparsity().name},
            {"fast_sums", type.fast_sums},
            {"grouped", type.grouped},
            {"zero_tenths", type.zero_tenths},
            {"mixed", type.a != type.b},
            {"packed", type.formats.a == OperandFormat::packed}};
  if (type.routed) json["routed"] = true;
  if (type.indexed) json["indexed"] = true;
  if (type.quantises_d) json["quantises_d"] = true;
  if (type.pattern != Pattern::whole) json["pattern"] = name_of(type.pattern);
  if (type.epilogue) json["epilogue"] = encode(type.epilogue.graph().source);
  if (type.formats.is_quantised(Side::a)) json["coding_a"] = encode(type.coding_a);
  if (type.formats.is_quantised(Side::b)) json["coding_b"] = encode(type.coding_b);
  return json;
}

OperandFormats decode_formats(const Json& json) {
  const auto found = std::ranges::find(sparsities(), json.get<std::string>(), &Sparsity::name);
  require(found != sparsities().end(), "unknown name " + json.dump());
  return found->formats;
}

ProblemType decode_type(const Json& json) {
  ProblemType type{named<DataType>(json.at("input")),
                   named<DataType>(json.at("input_b")),
                   named<DataType>(json.at("output")),
                   json.at("trans_a"),
                   json.at("trans_b"),
                   decode_formats(json.at("sparse")),
                   json.at("fast_sums"),
                   json.at("grouped"),
                   bounded(json.at("zero_tenths"), 0, 10),
                   json.contains("epilogue") ? decode_epilogue(json.at("epilogue")) : Epilogue()};
  type.routed = json.value("routed", false);
  type.indexed = json.value("indexed", false);
  type.quantises_d = json.value("quantises_d", false);
  if (json.contains("pattern")) type.pattern = named<Pattern>(json.at("pattern"));
  if (json.contains("coding_a")) decode_coding(json.at("coding_a"), type.formats.a, type.coding_a);
  if (json.contains("coding_b")) decode_coding(json.at("coding_b"), type.formats.b, type.coding_b);
  return type;
}

Json encode(const Kernel& kernel) {
  Json json = {
      {"name", kernel.name},          {"threads", kernel.threads}, {"shared_bytes", kernel.shared_bytes},
      {"source", kernel.source_file}, {"code", kernel.code_file},  {"code_bytes", kernel.code_bytes}};
  if (!kernel.portable_file.empty()) json["portable"] = kernel.portable_file;
  if (const auto& tiling = kernel.tiling) {
    json.update({{"family", name_of(tiling->family)},
                 {"type", encode(tiling->type)},
                 {"tile", {tiling->tile.m, tiling->tile.n}},
                 {"depth", tiling->depth},
                 {"stages", tiling->stages},
                 {"cluster", {tiling->cluster.m, tiling->cluster.n}},
                 {"swapped", tiling->swapped},
                 {"a_box", {tiling->a_box.inner, tiling->a_box.outer}},
                 {"b_box", {tiling->b_box.inner, tiling->b_box.outer}},
                 {"d_box", {tiling->d_box.inner, tiling->d_box.outer}},
                 {"cluster_splits", tiling->cluster_splits},
                 {"ping_pong", tiling->ping_pong},
                 {"pace", tiling->pace},
                 {"local_splits", tiling->local_splits},
                 {"resident_blocks", tiling->resident_blocks},
                 {"has_finishers", tiling->has_finishers},
                 {"epilogue_kernel", name_of(tiling->epilogue_kernel)}});
  }
  return json;
}

Kernel decode_kernel(const Json& json) {
  Kernel kernel{json.at("name"),
                bounded(json.at("threads"), 1, 1024),
                bounded(json.at("shared_bytes"), 0, 1 << 20),
                std::nullopt,
                inner_path(json.at("source")),
                inner_path(json.at("code")),
                json.at("code_bytes"),
                inner_path(json.value("portable", ""))};
  if (json.contains("family")) {
    kernel.tiling = Tiling{named<Family>(json.at("family")),
                           decode_type(json.at("type")),
                           pair_from<Extent>(json.at("tile"), 1),
                           bounded(json.at("depth"), 1, 1024),
                           bounded(json.at("stages"), 1, 64),
                           pair_from<Extent>(json.at("cluster"), 1, 16),
                           json.at("swapped"),
                           pair_from<Box>(json.at("a_box"), 0),
                           pair_from<Box>(json.at("b_box"), 0),
                           pair_from<Box>(json.at("d_box"), 0),
                           bounded(json.at("cluster_splits"), 1, 16),
                           json.at("ping_pong"),
                           positive(json.at("pace")),
                           bounded(json.at("local_splits"), 1, 64),
                           bounded(json.at("resident_blocks"), 1, 32),
                           json.at("has_finishers"),
                           named<EpilogueKernel>(json.at("epilogue_kernel"))};
    require(static_cast<bool>(kernel.tiling->type.epilogue) ==
                (kernel.tiling->epilogue_kernel == EpilogueKernel::compiled),
            "a kernel has an epilogue only if it is compiled");
  }
  return kernel;
}

Json encode(const Solution& solution) {
  return {{"kernel", solution.kernel},
          {"splits", solution.splits},
          {"raster_width", solution.raster_width},
          {"stream_k", solution.stream_k},
          {"dependent_launch", solution.dependent_launch},
          {"cache_hints", solution.cache_hints},
          {"prefetch_mib", solution.prefetch_mib}};
}

Solution decode_solution(const Json& json, const std::vector<Kernel>& kernels) {
  const Solution solution{bounded(json.at("kernel"), 0, std::ssize(kernels) - 1),
                          bounded(json.at("splits"), 0, 1 << 20),
                          bounded(json.at("raster_width"), 1, 1 << 20),
                          json.at("stream_k"),
                          json.at("dependent_launch"),
                          json.at("cache_hints"),
                          bounded(json.at("prefetch_mib"), -1, 1024)};
  require(kernels[solution.kernel].tiling.has_value(), "a solution names a helper kernel");
  return solution;
}

// Constants that were fitted for another model mean nothing to this one, which then keeps its own.
CostConstants decode_model(const Json& json) {
  CostConstants constants;
  for (const auto& [name, member] : cost_constant_names) {
    if (!json.contains(name)) return {};
    constants.*member = positive(json.at(std::string(name)));
  }
  return constants;
}

// Each row is one number that names a type with a solution, and then a size. There can be very many.
void decode_tuned(const Json& json, Table& table) {
  std::vector<TunedShape> winners;
  for (const Json& winner : json.at("winners")) {
    winners.push_back({decode_type(winner.at("type")),
                       {},
                       decode_solution(winner, table.kernels),
                       winner.value("gpu", "")});
    require(table.kernels[winners.back().solution.kernel].tiling->serves(winners.back().type),
            "a tuned shape names a kernel of another type");
  }
  table.tuned.reserve(json.at("tuned").size());
  for (const Json& row : json.at("tuned")) {
    require(row.at(0).get<std::size_t>() < winners.size(), "a tuned shape names no winner");
    const Shape shape{row.at(1), row.at(2), row.at(3), row.at(4)};
    require(std::min({shape.m, shape.n, shape.k, shape.batch}) > 0 && shape.k < i64{1} << 47 &&
                shape.multiply_adds() / static_cast<double>(shape.k) < 0x1p47,
            "a tuned size is out of range");
    table.tuned.emplace_back(winners[row.at(0)]).shape = shape;
  }
}

Json encode(const csr::TunedMatrix& tuned) {
  const csr::RowStatistics& rows = tuned.statistics;
  return {{"operation", name_of(tuned.operation)},
          {"type", name_of(tuned.type)},
          {"index_bits", tuned.index_bits},
          {"statistics", {rows.rows, rows.columns, rows.work, rows.most_work}},
          {"threads", tuned.threads},
          {"items", tuned.items}};
}

csr::TunedMatrix decode_matrix(const Json& json) {
  const std::array<i64, 4> counts = json.at("statistics");
  require(std::ranges::min(counts) >= 0 && std::ranges::max(counts) < i64{1} << 62,
          "a tuned matrix's statistics are out of range");
  return {named<csr::Operation>(json.at("operation")), named<DataType>(json.at("type")),
          bounded(json.at("index_bits"), 32, 64),      {counts[0], counts[1], counts[2], counts[3]},
          bounded(json.at("threads"), 1, 1024),        bounded(json.at("items"), 1, 1024)};
}

Targets decode_targets(const Json& json) {
  Targets targets;
  for (const Json& target : json) targets.push_back(inner_path(target));
  require(!targets.empty(), "it lists no targets");
  return targets;
}

int decode_version(const Json& json) {
  require(json.is_object() && json.value("format", "") == format_name, "it is not a tilesmith table");
  const int version = bounded(json.at("version"), 1, 1 << 30);
  require(version <= table_format_version, "its format version " + std::to_string(version) +
                                               " needs a newer tilesmith; this one reads up to " +
                                               std::to_string(table_format_version));
  return version;
}

std::variant<Table, Targets> decode(const Json& json) {
  if (json.contains("targets")) return decode_targets(json.at("targets"));
  Table table;
  table.target = json.at("target");
  table.include_folder = inner_path(json.at("include"));
  for (const Json& header : json.at("headers")) table.headers.push_back(inner_path(header));
  for (const Json& kernel : json.at("kernels")) table.kernels.push_back(decode_kernel(kernel));
  for (const Json& solution : json.at("solutions")) {
    table.solutions.push_back(decode_solution(solution, table.kernels));
  }
  table.constants = decode_model(json.at("model"));
  table.fitted_gpu = json.at("model").value("gpu", "");
  decode_tuned(json, table);
  for (const Json& tuned : json.value("matrices", Json::array()))
    table.tuned_matrices.push_back(decode_matrix(tuned));
  for (const std::string definition : json.value("epilogues", Json::array()))
    table.epilogues[EpilogueDefinition::parse(definition).name] = definition;
  table.checksums = json.value("checksums", table.checksums);
  return table;
}

// One item a line, so that tables read and diff well.
std::string lines(const Json& items) {
  std::string text = "[";
  for (const Json& item : items) text += (text.size() > 1 ? ",\n  " : "\n  ") + item.dump();
  return text + "]";
}

// The whole file. It ends with a checksum of all that comes before.
std::string sealed(const std::string& keys) {
  const std::string text = "{\"format\": " + Json(format_name).dump() +
                           ", \"version\": " + std::to_string(table_format_version) + ", " + keys;
  return text + std::string(seal_start) + Json(checksum(text)).dump() + "}\n";
}

}  // namespace

std::optional<int> Table::find_kernel(std::string_view name) const {
  const auto found = std::ranges::find(kernels, name, &Kernel::name);
  if (found == kernels.end()) return std::nullopt;
  return static_cast<int>(found - kernels.begin());
}

std::string serialise(const Table& table) {
  Json kernels = Json::array();
  Json solutions = Json::array();
  Json tuned = Json::array();
  for (const Kernel& kernel : table.kernels) kernels.push_back(encode(kernel));
  for (const Solution& solution : table.solutions) solutions.push_back(encode(solution));
  Json winners = Json::array();
  std::map<std::tuple<ProblemType, Solution, std::string_view>, std::size_t> numbers;
  for (const auto& [type, shape, solution, gpu] : table.tuned) {
    const auto [entry, is_new] = numbers.try_emplace({type, solution, gpu}, numbers.size());
    if (is_new) winners.emplace_back(encode(solution)).update({{"type", encode(type)}, {"gpu", gpu}});
    tuned.push_back({entry->second, shape.m, shape.n, shape.k, shape.batch});
  }
  Json matrices = Json::array();
  for (const csr::TunedMatrix& each : table.tuned_matrices) matrices.push_back(encode(each));
  Json epilogues = Json::array();
  for (const auto& [name, definition] : table.epilogues) epilogues.push_back(definition);
  Json model{{"gpu", table.fitted_gpu}};
  for (const auto& [name, member] : cost_constant_names) model[std::string(name)] = table.constants.*member;
  return sealed("\"target\": " + Json(table.target).dump() +
                ",\n \"include\": " + Json(table.include_folder).dump() +
                ",\n \"headers\": " + Json(table.headers).dump() + ",\n \"kernels\": " + lines(kernels) +
                ",\n \"solutions\": " + lines(solutions) + ",\n \"model\": " + model.dump() +
                ",\n \"winners\": " + lines(winners) + ",\n \"tuned\": " + lines(tuned) +
                ",\n \"epilogues\": " + lines(epilogues) + ",\n \"matrices\": " + lines(matrices) +
                ",\n \"checksums\": " + Json(table.checksums).dump(2));
}

std::string serialise(const Targets& targets) { return sealed("\"targets\": " + Json(targets).dump()); }

std::string serialise(const ProblemType& type) { return encode(type).dump(); }

ProblemType parse_problem_type(const std::string& text) { return decode_type(Json::parse(text)); }

std::variant<Table, Targets> read_table_or_targets(const Store& library, Upgrade upgrade) {
  const std::string file(table_file_name);
  const std::string text = library.read(file);
  try {
    Json json = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      if (depth > 16) throw std::invalid_argument("it nests too deeply");
      return true;
    });
    if (const int version = decode_version(json); version < table_format_version) {
      require(upgrade != nullptr, "its format version " + std::to_string(version) +
                                      " is of an older tilesmith; " + library.how_to_migrate());
      upgrade(json);
    }
    std::variant<Table, Targets> decoded = decode(json);
    require(!json.contains("checksum") ||
                json.at("checksum") == checksum(std::string_view(text).substr(0, text.rfind(seal_start))),
            "it is damaged; if it was edited on purpose, remove its key \"checksum\"");
    return decoded;
  } catch (const std::exception& error) {
    library.fail(file, error.what());
  }
}

Table read_table(const Store& library, const std::string& listed_target, Upgrade upgrade) {
  const Store inner = library.within(listed_target);
  std::variant<Table, Targets> read = read_table_or_targets(inner, upgrade);
  Table* const table = std::get_if<Table>(&read);
  if (table == nullptr || table->target != listed_target)
    inner.fail(std::string(table_file_name), "it is not a table for " + listed_target);
  return std::move(*table);
}

std::vector<Table> read_tables(const Store& library, Upgrade upgrade) {
  std::variant<Table, Targets> read = read_table_or_targets(library, upgrade);
  if (Table* const table = std::get_if<Table>(&read)) return {std::move(*table)};
  std::vector<Table> tables;
  for (const std::string& target : std::get<Targets>(read))
    tables.push_back(read_table(library, target, upgrade));
  return tables;
}

Table read_table(const Store& library) {
  std::variant<Table, Targets> read = read_table_or_targets(library);
  if (Table* const table = std::get_if<Table>(&read)) return std::move(*table);
  return read_table(library, std::get<Targets>(read).front());
}

}  // namespace tilesmith
