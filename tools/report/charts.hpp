// The charts of a report, as values for templates/report/. Each is null if there is nothing to show.
#pragma once

#include <nlohmann/json.hpp>

#include "generator/table/results.hpp"

namespace tilesmith {

// One measured shape.
struct Timing {
  std::string suite;
  Problem problem;
  std::string kernel;
  double microseconds;
  std::string peer;
  std::optional<double> peer_microseconds;
};

// From a CSV file that bench wrote. Throws InputError.
std::vector<Timing> read_timings(const fs::path& file);

nlohmann::json speed_chart(const std::vector<Timing>& timings);
nlohmann::json roofline(const std::vector<Timing>& timings);

}  // namespace tilesmith
