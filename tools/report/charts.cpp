#include "tools/report/charts.hpp"

#include <fmt/core.h>

#include <cmath>

#include "tools/report/data_sheets.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

// From values to a share of an axis, with ticks at the powers of `base`.
struct LogAxis {
  LogAxis(double least, double most, double base_)
      : base(base_),
        first(std::floor(std::log(least) / std::log(base) + 1e-9)),
        last(std::max(first + 1, std::ceil(std::log(most) / std::log(base) - 1e-9))) {}

  double at(double value) const { return (std::log(value) / std::log(base) - first) / (last - first); }
  double start() const { return std::pow(base, first); }
  Json ticks() const {
    Json all = Json::array();
    for (int power = static_cast<int>(first); power <= last; ++power) {
      all.push_back(
          {{"at", at(std::pow(base, power))}, {"label", fmt::format("{:g}", std::pow(base, power))}});
    }
    return all;
  }

  double base;
  double first;
  double last;
};

double flops_of(const Problem& problem) {
  return (is_complex(problem.input) ? 8 : 2) * problem.shape.multiply_adds();
}

double bytes_moved(const Problem& problem) {
  const ProblemType type = problem.type();
  const auto bytes = [&](const Matrix& matrix, OperandFormat format, const Coding& coding = {}) {
    // Packed weights count their non-zeros and a bit for each weight, and not the packets' padding.
    return Shape{matrix.inner, matrix.outer, 1, matrix.batch}.multiply_adds() *
           (format == OperandFormat::packed
                ? bytes_of(matrix.type) * (100.0 - problem.zeros_percent) / 100 + 0.125
            : format == OperandFormat::quantised ? bytes_per_value(coding)
                                                 : row_of(format).bytes_per_element(matrix.type, 0));
  };
  return bytes(problem.matrix_a(), type.formats.a, type.coding_a) +
         bytes(problem.matrix_b(), type.formats.b, type.coding_b) +
         bytes(problem.matrix_d(), OperandFormat::dense);
}

std::string short_name(const fs::path& file, const std::set<fs::path>& all) {
  return std::ranges::count(all, file.stem(), &fs::path::stem) == 1 ? file.stem() : file;
}

}  // namespace

Json speed_chart(const std::vector<Timing>& timings) {
  std::vector<std::pair<std::string, std::vector<const Timing*>>> suites;
  std::map<std::string, std::set<fs::path>> files;  // of each suite
  for (const Timing& timing : timings) files[timing.suite].insert(timing.file);
  double least = 0.5;
  double most = 2;
  for (const Timing& timing : timings) {
    if (!timing.peer_microseconds) continue;
    const bool is_ambiguous = files[timing.suite].size() > 1;
    const std::string name =
        timing.suite +
        (is_ambiguous ? fmt::format(" ({})", short_name(timing.file, files[timing.suite])) : "");
    auto suite = std::ranges::find(suites, name, &decltype(suites)::value_type::first);
    if (suite == suites.end()) suite = suites.insert(suite, {name, {}});
    suite->second.push_back(&timing);
    least = std::min(least, *timing.peer_microseconds / timing.microseconds);
    most = std::max(most, *timing.peer_microseconds / timing.microseconds);
  }
  if (suites.empty()) return nullptr;
  const LogAxis axis(least, most, 2);
  Json chart = {{"ticks", axis.ticks()}, {"level", axis.at(1)}};
  for (const auto& [name, members] : suites) {
    Json shapes = Json::array();
    double logs = 0;
    for (const Timing* timing : members) {
      const double ratio = *timing->peer_microseconds / timing->microseconds;
      logs += std::log(ratio);
      shapes.push_back({{"label", timing->label},
                        {"kernel", timing->kernel},
                        {"us", timing->microseconds},
                        {"peer_us", *timing->peer_microseconds},
                        {"ratio", ratio},
                        {"at", axis.at(ratio)}});
    }
    const double mean = std::exp(logs / static_cast<double>(members.size()));
    chart["suites"].push_back({{"name", name}, {"shapes", shapes}, {"mean", mean}, {"at", axis.at(mean)}});
  }
  return chart;
}

Json roofline(std::vector<Timing> timings) {
  std::erase_if(timings, [](const Timing& timing) { return !timing.problem; });
  if (timings.empty()) return nullptr;
  const auto intensity = [](const Timing& timing) {
    return flops_of(*timing.problem) / bytes_moved(*timing.problem);
  };
  const auto speed = [](const Timing& timing) {
    return flops_of(*timing.problem) / timing.microseconds / 1e6;
  };
  const std::string& gpu = timings.front().gpu;
  const bool has_one_gpu = std::ranges::count(timings, gpu, &Timing::gpu) == std::ssize(timings);
  const std::optional<DataSheet> sheet = has_one_gpu ? data_sheet_of(gpu) : std::nullopt;
  std::set<double> peaks;
  double top = speed(std::ranges::max(timings, {}, speed));
  for (const Timing& timing : timings) {
    if (sheet) top = std::max(top, *peaks.insert(sheet->peak_teraflops(timing.problem->type())).first);
  }
  const LogAxis x(std::min(1.0, intensity(std::ranges::min(timings, {}, intensity))),
                  std::max(top, intensity(std::ranges::max(timings, {}, intensity))), 10);
  const LogAxis y(std::min(x.start(), speed(std::ranges::min(timings, {}, speed))), top, 10);

  Json chart = {{"x_ticks", x.ticks()},
                {"y_ticks", y.ticks()},
                {"has_one_gpu", has_one_gpu},
                {"gpu", gpu},
                {"roofs", Json::array()}};
  if (sheet) {
    const double bandwidth = sheet->terabytes_per_second;
    chart.update({{"model", sheet->model}, {"start", y.at(x.start() * bandwidth)}, {"bandwidth", bandwidth}});
    for (const double peak : peaks)
      chart["roofs"].push_back({{"peak", peak}, {"x", x.at(peak / bandwidth)}, {"y", y.at(peak)}});
  }
  for (const Timing& timing : timings) {
    chart["points"].push_back({{"label", timing.problem->label()},
                               {"teraflops", speed(timing)},
                               {"is_sparse", timing.problem->type().is_24()},
                               {"x", x.at(intensity(timing))},
                               {"y", y.at(speed(timing))}});
  }
  return chart;
}

}  // namespace tilesmith
