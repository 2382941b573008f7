#include "tools/report/report.hpp"

#include <fmt/core.h>

#include "generator/emit/templates.hpp"
#include "support/text.hpp"
#include "tools/check/report.hpp"
#include "tools/common/console.hpp"
#include "tools/common/outputs.hpp"
#include "tools/interface/all_results.hpp"
#include "tools/report/charts.hpp"
#include "tools/report/kernel_section.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

// So that a page of a long run still opens.
constexpr std::size_t most_listed = 500;

std::string first_target(const Results& results, const std::string& gpu) {
  for (const AnyResult& result : results) {
    if (result.gpu.find(gpu) != std::string::npos) return result.target;
  }
  return std::string(default_target);
}

Json check_section(const fs::path& file) {
  const Json report = read_check_report(file);
  Json section = {{"file", file.filename()},
                  {"device", report.at("device")},
                  {"sampled", report.at("sampled")},
                  {"failures", Json::array()},
                  {"coverage", nullptr}};
  for (const auto& [status, name] : names(Status{})) section[std::string(name)] = 0;
  try {
    for (const Json& each : report.at("cases")) {
      Json& count = section[each.at("status").get<std::string>()];
      count = count.get<int>() + 1;
      if (each.at("status") != "failed" || section["failures"].size() == most_listed) continue;
      section["failures"].push_back({{"name", each.value("place", "") + " " + each.value("kernel", "")},
                                     {"message", each.value("message", "")},
                                     {"rerun", each.value("rerun", "")}});
    }
    if (report.contains("coverage")) {
      const Json& coverage = report.at("coverage");
      std::vector<std::string> gaps = coverage.at("gaps");
      gaps.resize(std::min(gaps.size(), most_listed));
      section["coverage"] = {{"supported", coverage.at("supported").get<int>()},
                             {"missing", coverage.at("missing").get<int>()},
                             {"gaps", gaps}};
    }
  } catch (const Json::exception& error) {
    throw InputError({file}, error.what());
  }
  return section;
}

bool has_results(const fs::path& folder) {
  return std::ranges::any_of(tuned_operations(), [&](const Operation& each) {
    return fs::exists(folder / each.results->files().results);
  });
}

Json with_texts_for_xml(Json values) {
  if (values.is_string()) return for_xml(values);
  if (!values.is_structured()) return values;
  for (Json& value : values) value = with_texts_for_xml(std::move(value));
  return values;
}

}  // namespace

int report(const ReportOptions& options) {
  require_safe_outputs({options.output}, options.inputs);
  std::vector<Timing> timings;
  std::vector<fs::path> result_files;
  Json checks = Json::array();
  std::vector<fs::path> libraries;
  for (const fs::path& input : options.inputs) {
    const std::string extension = input.extension();
    if (is_library(input)) {
      libraries.push_back(input);
      if (has_results(input)) result_files.push_back(input);
    } else if (fs::is_directory(input) || same_word(extension, ".jsonl")) {
      result_files.push_back(input);
    } else if (same_word(extension, ".json")) {
      checks.push_back(check_section(input));
    } else {
      std::ranges::move(benchmarker_for(input).read_timings(input), std::back_inserter(timings));
    }
  }
  Results results = read_all_results(result_files);
  const Target target =
      find_target(options.target.empty() ? first_target(results, options.gpu) : options.target);
  keep_results_of(results, options.gpu, target);
  const bool has_bench = !timings.empty();
  Json tunings = Json::array();
  for (const Operation& operation : tuned_operations()) {
    if (Json section = operation.results->section(results, target); !section.is_null())
      tunings.push_back(std::move(section));
    if (!has_bench)
      std::ranges::move(operation.results->timings(results, target), std::back_inserter(timings));
  }

  const bool is_chart = same_word(options.output.extension().string(), ".svg");
  Json kernels = Json::array();
  for (const fs::path& library : libraries) {
    // A tuning's results outlive its library, which may be of an older version or for another target.
    if (!is_chart) kernels.push_back(kernel_section(library, options.target, !has_results(library)));
  }

  const Json values = {{"speed", speed_chart(timings)},
                       {"roofline", roofline(timings)},
                       {"tunings", tunings},
                       {"libraries", kernels},
                       {"checks", checks}};
  if (libraries.empty() && std::ranges::all_of(values, &Json::empty))
    throw std::invalid_argument("the inputs hold nothing to report");
  if (is_chart && values.at("speed").is_null())
    throw std::invalid_argument("no input has a peer's times, so there is no chart");
  const KernelPlan page{
      {}, is_chart ? "report/speed.svg.j2" : "report/page.html.j2", with_texts_for_xml(values).dump()};
  write_file(options.output, Templates().render({page}).front());
  fmt::print("wrote {}\n", options.output.string());
  return exit_success;
}

}  // namespace tilesmith
