#include "generator/table/csr_results.hpp"

#include <fmt/core.h>

#include <fstream>

#include "generator/config/settings_json.hpp"
#include "generator/table/results.hpp"

namespace tilesmith {
namespace {

constexpr int csr_results_version = 1;

CsrResult decode_csr_result(const nlohmann::ordered_json& record) {
  const int version = record.at("version");
  if (version > csr_results_version)
    throw BadValue(fmt::format("format version {} needs a newer tilesmith", version));
  if (record.contains("parameters")) throw BadValue("a GEMM result among CSR results; give each kind a file");
  const std::array<i64, 4> counts = record.at("statistics");
  if (std::ranges::min(counts) < 0 || std::ranges::max(counts) >= i64{1} << 62)
    throw BadValue("the statistics are out of range");
  CsrResult result{from_settings_json<CsrProblem>(record.at("problem")),
                   {counts[0], counts[1], counts[2], counts[3]},
                   std::nullopt,
                   record.at("us"),
                   record.at("target"),
                   record.at("gpu"),
                   record.at("versions"),
                   record.at("source"),
                   record.value("contents", ""),
                   record.value("failed", std::set<std::string>{})};
  if (!record.at("winner").is_null()) result.winner = from_settings_json<CsrParameters>(record.at("winner"));
  result.problem.validate();
  return result;
}

}  // namespace

bool has_csr_results(const fs::path& file) {
  if (file.filename() == csr_results_file_name) return true;
  std::ifstream lines(file);
  for (std::string line; std::getline(lines, line);) {
    const auto record = nlohmann::ordered_json::parse(line, nullptr, false);
    if (record.is_object()) return record.contains("statistics");
  }
  return false;
}

std::vector<CsrResult> read_csr_results(const fs::path& file) {
  std::vector<CsrResult> results;
  Place place{file, 0};
  for (const std::string& line : split(fs::exists(file) ? read_file(file) : "", "\n")) {
    ++place.line;
    try {
      if (!trimmed(line).empty()) results.push_back(decode_csr_result(nlohmann::ordered_json::parse(line)));
    } catch (const std::exception& error) {
      throw InputError(place, damaged_record(error));
    }
  }
  return results;
}

void write_csr_results(const fs::path& file, const std::vector<CsrResult>& results) {
  std::string lines;
  for (const CsrResult& result : results) {
    const csr::RowStatistics& rows = result.statistics;
    nlohmann::ordered_json record = {{"version", csr_results_version},
                                     {"family", CsrCase::family()},
                                     {"problem", settings_json(result.problem)},
                                     {"statistics", {rows.rows, rows.columns, rows.work, rows.most_work}},
                                     {"winner", result.winner ? settings_json(*result.winner) : nullptr},
                                     {"us", result.microseconds},
                                     {"target", result.target},
                                     {"gpu", result.gpu},
                                     {"versions", result.versions},
                                     {"source", result.source}};
    if (!result.contents.empty()) record["contents"] = result.contents;
    if (!result.failed.empty()) record["failed"] = result.failed;
    lines += record.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
  }
  write_file(file, lines);
}

std::set<std::string> failed_kernels(const std::vector<CsrResult>& results, const Target& target) {
  std::set<std::string> kernels;
  for (const CsrResult& result : results) {
    if (result.target == target.name) kernels.insert(result.failed.begin(), result.failed.end());
  }
  return kernels;
}

void add_csr_winners(LibraryPlan& plan, const std::vector<CsrResult>& results, const Target& target) {
  const std::set<std::string> failed = failed_kernels(results, target);
  const auto first = std::ranges::find(results, target.name, &CsrResult::target);
  for (const CsrResult& result : results) {
    if (result.target != target.name || !result.winner) continue;
    require_one_gpu(result.gpu, first->gpu);
    const CsrCase winner{{}, result.problem, *result.winner};
    if (winner.fits(target) && !failed.contains(winner.kernel())) plan.add_tuned(winner, result.statistics);
  }
}

}  // namespace tilesmith
