#include "generator/table/results.hpp"

#include <fmt/core.h>

#include <fstream>

#include "generator/config/settings_json.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::ordered_json;

TuningResult decode_result(const Json& record) {
  const int version = record.at("version");
  if (version > results_format_version)
    throw BadValue(fmt::format("format version {} needs a newer tilesmith", version));
  TuningResult result{from_settings_json<Problem>(record.at("problem")),
                      from_settings_json<Parameters>(record.at("parameters")),
                      record.at("target"),
                      record.at("gpu"),
                      record.at("versions"),
                      record.at("source"),
                      std::nullopt};
  result.problem.validate();
  const Parameters& chosen = result.parameters;
  if (!chosen.family || !chosen.tile || !chosen.depth)
    throw BadValue("Family, MacroTile or DepthU is missing");
  if (!record.at("us").is_null()) result.microseconds = record.at("us").get<double>();
  return result;
}

}  // namespace

std::string source_stamp(const Table& table, const std::string& kernel) {
  return digest(table.include_folder + table.kernels[table.find_kernel(kernel).value()].source_file)
      .substr(0, 12);
}

std::vector<TuningResult> read_results(const fs::path& file, Notes& notes) {
  std::vector<TuningResult> results;
  Place place{file, 0};
  for (const std::string& line : split(read_file(file), "\n")) {
    ++place.line;
    if (trimmed(line).empty()) continue;
    try {
      results.push_back(decode_result(Json::parse(line)));
    } catch (const Json::parse_error& error) {
      if (error.byte < trimmed(line).size()) throw InputError(place, error.what());
      notes.add(place, "an unfinished record is passed over");
    } catch (const std::exception& error) {
      throw InputError(place, error.what());
    }
  }
  return results;
}

std::string result_line(const TuningResult& result) {
  const Json record = {
      {"version", results_format_version},
      {"problem", settings_json(result.problem)},
      {"parameters", settings_json(result.parameters)},
      {"us", result.microseconds ? Json(std::round(*result.microseconds * 1000) / 1000) : Json()},
      {"target", result.target},
      {"gpu", result.gpu},
      {"versions", result.versions},
      {"source", result.source}};
  return record.dump() + "\n";
}

void append_result(const fs::path& file, const TuningResult& result) {
  std::ifstream existing(file, std::ios::binary);
  const bool is_unfinished = existing.seekg(-1, std::ios::end) && existing.get() != '\n';
  fs::create_directories(fs::absolute(file).parent_path());
  std::ofstream output(file, std::ios::app | std::ios::binary);
  output << (is_unfinished ? "\n" : "") + result_line(result) << std::flush;
  if (!output) throw std::runtime_error(file.string() + ": cannot append a result");
}

std::vector<TuningResult> winners(const std::vector<TuningResult>& results, const Target& target) {
  std::map<std::string, const TuningResult*> latest;
  for (const TuningResult& result : results) {
    if (result.target != target.name) continue;
    latest[describe(settings_of(result.problem)) + describe(settings_of(result.parameters))] = &result;
  }
  // Problems that differ only in layout or epilogue share a table entry. An unaligned one's simt winner must
  // not take it from an aligned one.
  const auto rank = [](const TuningResult& result) {
    return std::pair(result.parameters.family, *result.microseconds);
  };
  std::map<std::pair<ProblemType, Shape>, TuningResult> best;
  for (const auto& [description, result] : latest) {
    const Case today = default_case(result->problem, result->parameters, target);
    if (!result->microseconds || !result->problem.has_product() || today.rejected != nullptr) continue;
    TuningResult contender = *result;
    contender.parameters = today.parameters;
    TuningResult& leader =
        best.try_emplace({result->problem.type().as_stored(), result->problem.shape}, contender)
            .first->second;
    if (rank(contender) < rank(leader)) leader = contender;
  }
  std::vector<TuningResult> fastest;
  fastest.reserve(best.size());
  for (auto& [key, result] : best) fastest.push_back(std::move(result));
  return fastest;
}

}  // namespace tilesmith
