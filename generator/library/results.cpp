#include "generator/library/results.hpp"

#include <cmath>

#include "generator/library/records.hpp"

namespace tilesmith {
namespace {

std::vector<TuningResult> current_among(const std::vector<TuningResult>& results,
                                        const std::set<std::string>& failed, const Target& target) {
  std::vector<TuningResult> current;
  std::set<std::pair<std::string, bool>> replaced;
  for (auto result = results.rbegin(); result != results.rend(); ++result) {
    if (result->target != target.name || !result->problem.has_product()) continue;
    if (!current.empty()) require_one_gpu(result->gpu, current.front().gpu);
    const Case today = default_case(result->problem, result->parameters, target);
    if (result->microseconds && !failed.empty() && failed.contains(result->as_case().kernel())) continue;
    if (today.rejected != nullptr || !replaced.emplace(today.description(), result->is_final()).second)
      continue;
    if (!result->microseconds) replaced.emplace(today.description(), !result->is_final());
    current.emplace_back(*result).parameters = today.parameters;
  }
  std::ranges::reverse(current);
  return current;
}

}  // namespace

TuningResult decode_gemm_result(const nlohmann::ordered_json& record) {
  require_version(record, results_format_version);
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
  if (result.microseconds && !(*result.microseconds > 0)) throw BadValue("us is not positive");
  const std::optional<Stage> stage = from_name<Stage>(record.value("stage", "checked"));
  if (!stage) throw BadValue("unknown stage");
  result.stage = *stage;
  result.calls = record.value("calls", 1.0);
  if (!(result.calls > 0)) throw BadValue("calls is not positive");
  result.failure = record.value("failure", "");
  if (record.contains("multiprocessors")) result.multiprocessors = record.at("multiprocessors").get<int>();
  if (result.multiprocessors.value_or(1) < 1) throw BadValue("multiprocessors is not positive");
  return result;
}

std::vector<TuningResult> read_results(const fs::path& file, Notes& notes) {
  return decode_records(read_records(file), notes, &result_from);
}

std::string result_line(const TuningResult& result) {
  using Json = nlohmann::ordered_json;
  Json record = {
      {"version", results_format_version},
      {"problem", settings_json(settings_of(result.problem))},
      {"parameters", settings_json(settings_of(result.parameters))},
      {"us",
       result.microseconds ? Json(std::max(1.0, std::round(*result.microseconds * 1000)) / 1000) : Json()},
      {"stage", name_of(result.stage)},
      {"calls", result.calls},
      {"target", result.target},
      {"gpu", result.gpu},
      {"versions", result.versions},
      {"source", result.source}};
  if (result.multiprocessors) record["multiprocessors"] = *result.multiprocessors;
  if (!result.failure.empty()) record["failure"] = result.failure;
  return record.dump(-1, ' ', false, Json::error_handler_t::replace) + "\n";
}

TuningResult result_from(const std::string& line) {
  return decode_gemm_result(nlohmann::ordered_json::parse(line));
}

void append_result(const fs::path& file, const TuningResult& result) {
  append_lines(file, result_line(result));
}

std::set<std::string> failed_kernels(const std::vector<TuningResult>& results, const Target& target) {
  std::map<std::string, std::vector<const TuningResult*>> failures;  // by kernel
  for (const TuningResult& result : results) {
    const bool is_pass = result.microseconds && result.stage != Stage::dropped;
    if (result.target != target.name || (result.microseconds && (!is_pass || failures.empty()))) continue;
    std::vector<const TuningResult*>& own = failures[result.as_case().kernel()];
    std::erase_if(own, [&](const TuningResult* failure) {
      const bool is_same_case =
          failure->problem == result.problem && failure->parameters == result.parameters;
      return is_same_case || (is_pass && failure->source != result.source);
    });
    if (!is_pass) own.push_back(&result);
  }
  std::set<std::string> kernels;
  for (const auto& [kernel, own] : failures) {
    if (!own.empty()) kernels.insert(kernel);
  }
  return kernels;
}

Case trusted_case(const Case& each, const std::set<std::string>& failed, const Target& target) {
  if (failed.empty() || !failed.contains(each.kernel())) return each;
  return {each.place, each.problem, fallback_parameters(each.problem.type(), target)};
}

std::vector<TuningResult> current_results(const std::vector<TuningResult>& results, const Target& target) {
  return current_among(results, failed_kernels(results, target), target);
}

std::vector<std::vector<TuningResult>> current_results_by_gpu(const std::vector<TuningResult>& results,
                                                              const Target& target) {
  const std::set<std::string> failed = failed_kernels(results, target);  // on any of them
  std::vector<std::vector<TuningResult>> by_gpu;
  std::set<std::string> seen;
  for (const TuningResult& first : results) {
    if (first.target != target.name || !seen.insert(first.gpu).second) continue;
    std::vector<TuningResult> own;
    std::ranges::copy_if(results, std::back_inserter(own),
                         [&](const TuningResult& result) { return result.gpu == first.gpu; });
    if (own = current_among(own, failed, target); !own.empty()) by_gpu.push_back(std::move(own));
  }
  return by_gpu;
}

std::vector<TuningResult> winners(const std::vector<TuningResult>& current) {
  // An unaligned problem's simt winner must not take a shared entry from an aligned one.
  const auto rank = [](const TuningResult* result) {
    return std::tuple(result->parameters.family == Family::simt, result->stage != Stage::won,
                      *result->microseconds);
  };
  std::map<TableKey, const TuningResult*> best;
  for (const TuningResult& result : current) {
    if (!result.microseconds || result.stage == Stage::dropped) continue;
    const TuningResult*& leader = best[table_key(result.problem)];
    if (leader == nullptr || (result.stage == Stage::won && result.problem == leader->problem) ||
        rank(&result) < rank(leader))
      leader = &result;
  }
  std::vector<TuningResult> fastest;
  fastest.reserve(best.size());
  for (const auto& [key, result] : best) fastest.push_back(*result);
  return fastest;
}

}  // namespace tilesmith
