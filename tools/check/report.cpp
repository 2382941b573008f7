#include "tools/check/report.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>
#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>

#include "generator/config/settings_json.hpp"
#include "support/files.hpp"
#include "tools/interface/workload.hpp"

namespace tilesmith {
namespace {

constexpr int report_version = 1;
constexpr int most_failures_shown = 20;
constexpr const char* nothing_ran = "nothing ran, which is not a pass";

std::string unsupported_message(const UnsupportedBlock& block) {
  return block.feature + " is not yet supported";
}

bool has_run_nothing(const CheckReport& report) {
  return report.count(Status::passed) + report.count(Status::failed) == 0;
}

std::string pass_text(const CaseResult& result) {
  if (!result.of->has_product()) return "passed with nothing to multiply";
  const std::string& caveat = result.outcome.message;
  return "passed on " + result.of->family() + (caveat.empty() ? "" : ", but " + caveat);
}

std::string failure_text(const CaseResult& result) {
  return fmt::format("FAILED {}: {}\n  {}\n  rerun: {}\n{}", result.of->place().text(),
                     result.of->description(), boost::replace_all_copy(result.outcome.message, "\n", "\n  "),
                     result.rerun, result.shrunk.empty() ? "" : "  minimal case: " + result.shrunk + "\n");
}

}  // namespace

// XML is UTF-8, and cannot hold most control characters or the last two of the first plane, even escaped.
std::string for_xml(const std::string& bytes) {
  using Json = nlohmann::json;
  std::string text = Json::parse(Json(bytes).dump(-1, ' ', false, Json::error_handler_t::replace));
  std::ranges::replace_if(
      text, [](unsigned char c) { return c < ' ' && c != '\n'; }, '?');
  for (const char* excluded : {"\uFFFE", "\uFFFF"}) boost::replace_all(text, excluded, "?");
  return text;
}

bool CheckReport::is_pass() const {
  return count(Status::failed) == 0 && count(Status::passed) > 0 && unsupported_files.empty() &&
         !(coverage && coverage->missing > 0);
}

int CheckReport::count(Status status) const {
  int cases = status == Status::skipped ? static_cast<int>(unsupported.size()) : 0;
  for (const CaseResult& result : results) cases += result.outcome.status == status ? 1 : 0;
  return cases;
}

std::string CheckReport::text() const {
  std::string text;
  int failures = 0;
  std::map<std::string, int> tallies;
  for (const CaseResult& result : results) {
    const Status status = result.outcome.status;
    if (status == Status::failed && failures++ < most_failures_shown) text += failure_text(result);
    if (status == Status::skipped) ++tallies["skipped: " + result.outcome.message];
    if (status == Status::passed) ++tallies[pass_text(result)];
  }
  if (failures > most_failures_shown)
    text += fmt::format("... and {} more failures\n", failures - most_failures_shown);
  if (coverage) {
    for (const std::string& gap : coverage->gaps) text += "never crossed: " + gap + "\n";
    text += fmt::format("coverage: {} of {} pairs of features crossed\n",
                        coverage->supported - coverage->missing, coverage->supported);
  }
  for (const auto& [what, number] : tallies) text += fmt::format("{} {}\n", number, what);
  for (const std::string& file : unsupported_files)
    text += "NOT CHECKED " + unsupported_file_text(file) + "\n";
  if (has_run_nothing(*this)) text += std::string(nothing_ran) + "\n";
  return text + fmt::format("{} passed, {} failed, {} skipped, {} rejected, on {}\n", count(Status::passed),
                            count(Status::failed), count(Status::skipped), count(Status::rejected),
                            device.name);
}

std::string CheckReport::json() const {
  using Json = nlohmann::ordered_json;
  Json report = {{"version", report_version},
                 {"device", device.name},
                 {"target", target},
                 {"seed", seed},
                 {"sampled", is_sampled}};
  if (!shard.empty()) report["shard"] = shard;
  for (const auto& [name, value] : sweep) report["sweep"][name] = value;
  if (!unsupported_files.empty()) report["unsupported_files"] = unsupported_files;
  for (const auto& [status, name] : names(Status{})) report[std::string(name)] = count(status);
  Json cases = Json::array();
  for (const auto& [of, outcome, rerun, shrunk] : results) {
    Json entry = {{"id", of->id()},
                  {"kernel", of->kernel()},
                  {"family", of->family()},
                  {"status", name_of(outcome.status)},
                  {"place", of->place().text()},
                  {"problem", settings_json(of->problem())},
                  {"parameters", settings_json(of->parameters())}};
    for (const auto& [name, value] : {std::pair{"message", &outcome.message},
                                      {"bits", &outcome.bits},
                                      {"rerun", &rerun},
                                      {"shrunk", &shrunk}}) {
      if (!value->empty()) entry[name] = *value;
    }
    if (const std::optional<int> splits = of->splits()) entry["splits"] = *splits;
    cases.push_back(std::move(entry));
  }
  for (const UnsupportedBlock& block : unsupported) {
    cases.push_back({{"kernel", ""},
                     {"family", ""},
                     {"status", "skipped"},
                     {"place", block.place.text()},
                     {"message", unsupported_message(block)}});
  }
  report["cases"] = std::move(cases);
  if (coverage)
    report["coverage"] = {
        {"supported", coverage->supported}, {"missing", coverage->missing}, {"gaps", coverage->gaps}};
  return report.dump(1, ' ', false, Json::error_handler_t::replace) + "\n";
}

nlohmann::ordered_json read_check_report(const fs::path& file) {
  using Json = nlohmann::ordered_json;
  const std::string text = read_file(file);
  try {
    Json report = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
      return depth <= 16 ? true : throw BadValue("it nests too deeply");
    });
    if (report.at("version").get<int>() > report_version)
      throw BadValue("its format version needs a newer tilesmith");
    const Json files = report.value("unsupported_files", Json::array());
    const bool is_whole = files.is_array() && std::ranges::all_of(files, &Json::is_string) &&
                          report.value("sweep", Json::object()).is_object() &&
                          report.at("device").is_string() && report.at("target").is_string() &&
                          report.at("sampled").is_boolean() &&
                          std::ranges::all_of(report.at("cases"), [](const Json& each) {
                            return from_name<Status>(each.at("status").get<std::string>()).has_value();
                          });
    if (!is_whole) throw BadValue("a value is of the wrong kind");
    return report;
  } catch (const std::exception& error) {
    throw InputError({file}, std::string("not a report of tilesmith check: ") + error.what());
  }
}

std::string CheckReport::junit() const {
  using boost::property_tree::ptree;
  ptree document;
  ptree& suite = document.add_child("testsuites.testsuite", {});
  suite.put("<xmlattr>.name", for_xml("tilesmith check on " + device.name));
  // A CI server reads only this file, so whatever else keeps the run from passing is a failed test in it.
  std::vector<std::pair<std::string, std::string>> objections;
  objections.reserve(unsupported_files.size());
  for (const std::string& file : unsupported_files)
    objections.emplace_back(file, unsupported_file_text(file));
  if (has_run_nothing(*this)) objections.emplace_back("tilesmith", nothing_ran);
  if (coverage && coverage->missing > 0)
    objections.emplace_back("tilesmith", counted(coverage->missing, "pair") + " of features never crossed");
  suite.put("<xmlattr>.tests", results.size() + unsupported.size() + objections.size());
  suite.put("<xmlattr>.failures", count(Status::failed) + objections.size());
  suite.put("<xmlattr>.skipped", count(Status::skipped) + count(Status::rejected));
  const auto add = [&](const Place& place, const std::string& name, const Outcome& outcome,
                       const std::string& body) {
    ptree& test = suite.add_child("testcase", {});
    test.put("<xmlattr>.classname", for_xml(place.text()));
    test.put("<xmlattr>.name", for_xml(name));
    if (outcome.status == Status::passed) return;
    test.add(outcome.status == Status::failed ? "failure" : "skipped", for_xml(body))
        .put("<xmlattr>.message", for_xml(outcome.message.substr(0, outcome.message.find('\n'))));
  };
  for (const CaseResult& result : results) {
    add(result.of->place(), result.of->description(), result.outcome,
        result.outcome.status == Status::failed ? failure_text(result) : "");
  }
  for (const UnsupportedBlock& block : unsupported)
    add(block.place, block.feature, {Status::skipped, unsupported_message(block)}, "");
  for (const auto& [subject, objection] : objections)
    add({subject}, objection, {Status::failed, objection}, "");
  std::ostringstream text;
  write_xml(text, document, boost::property_tree::xml_writer_make_settings<std::string>(' ', 1));
  return text.str();
}

}  // namespace tilesmith
