#include "tools/harness/outcome.hpp"

#include <nlohmann/json.hpp>

#include "generator/config/keys.hpp"

namespace tilesmith {

using Json = nlohmann::json;

std::string to_line(const Job& job) {
  const auto [kernel, splits, band, stream_k, dependent_launch, cache_hints] = job.solution;
  return Json::array({settings_of(job.problem), job.seed, job.timed, kernel, splits, band, stream_k,
                      dependent_launch, cache_hints})
      .dump();
}

Job job_from(const std::string& line) {
  const Json json = Json::parse(line);
  return {from_settings<Problem>(json.at(0).get<Settings>()),
          {json.at(3), json.at(4), json.at(5), json.at(6), json.at(7), json.at(8)},
          json.at(1),
          json.at(2)};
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
