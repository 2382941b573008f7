#include "tools/harness/outcome.hpp"

#include <nlohmann/json.hpp>

#include "generator/config/keys.hpp"

namespace tilesmith {

using Json = nlohmann::json;

std::string to_line(const Job& job) {
  const auto [kernel, splits, band] = job.solution;
  return Json::array({settings_of(job.problem), kernel, splits, band, job.seed, job.timed}).dump();
}

Job job_from(const std::string& line) {
  const Json json = Json::parse(line);
  return {from_settings<Problem>(json.at(0).get<Settings>()),
          {json.at(1), json.at(2), json.at(3)},
          json.at(4),
          json.at(5)};
}

std::string to_line(const Outcome& outcome) {
  return Json::array({name_of(outcome.status), outcome.message, outcome.bits,
                      outcome.microseconds.value_or(0), outcome.random_bits})
      .dump(-1, ' ', false, Json::error_handler_t::replace);
}

Outcome outcome_from(const std::string& line) {
  const Json json = Json::parse(line);
  const double microseconds = json.at(3);
  return {from_name<Status>(json.at(0).get<std::string>()).value(), json.at(1), json.at(2),
          microseconds > 0 ? std::optional(microseconds) : std::nullopt, json.at(4)};
}

}  // namespace tilesmith
