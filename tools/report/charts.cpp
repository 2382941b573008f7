#include <fmt/core.h>

#include <cmath>

#include "support/text.hpp"
#include "tools/report/charts.hpp"
#include "tools/workload/shape_list.hpp"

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

// An H100 SXM's, from its data sheet.
constexpr double terabytes_per_second = 3.35;
double peak_teraflops(const ProblemType& type) {
  if (!suits_wgmma(type.input)) return 67;
  return 1979.0 / bytes_of(type.input) * (type.is_24() ? 2 : 1);
}

double flops_of(const Problem& problem) {
  return (is_complex(problem.input) ? 8 : 2) * problem.shape.multiply_adds();
}

double bytes_moved(const Problem& problem) {
  const auto bytes = [&](const Matrix& matrix, bool is_sparse) {
    const double size = bytes_of(matrix.type);
    return Shape{matrix.inner, matrix.outer, 1, matrix.batch}.multiply_adds() *
           (!is_sparse       ? size
            : problem.packed ? size * (100 - problem.zeros_percent) / 100 + 0.125
                             : size / 2 + (size == 4 ? 0.25 : 0.125));
  };
  return bytes(problem.matrix_a(), problem.sparse == Sparsity::a) +
         bytes(problem.matrix_b(), problem.sparse == Sparsity::b) + bytes(problem.matrix_d(), false);
}

}  // namespace

std::vector<Timing> read_timings(const fs::path& file) {
  const ShapeList list = read_shape_list(file);
  const auto column = [&](const char* name) {
    return std::ranges::find_if(list.columns,
                                [&](const std::string& known) { return same_word(known, name); }) -
           list.columns.begin();
  };
  if (column("ours_us") == std::ssize(list.columns))
    throw InputError({file}, "the column 'ours_us' is missing: this is not bench's output");
  std::vector<Timing> timings;
  for (const ShapeList::Row& row : list.rows) {
    const auto cell = [&](const char* name) {
      return column(name) < std::ssize(row.cells) ? row.cells[column(name)] : "";
    };
    const auto time = [&](const char* name) -> std::optional<double> {
      if (cell(name).empty()) return std::nullopt;
      const double value = parse_real(cell(name)).value_or(0);
      if (!(value >= 1e-3 && value <= 1e12))
        throw InputError(
            row.place,
            fmt::format("column '{}': {} is not a time in microseconds, written with a decimal point", name,
                        quote(cell(name))));
      return value;
    };
    if (!row.problem || !time("ours_us")) continue;
    const bool is_dense_peer = list.is_sparse && !time("peer_us");
    timings.push_back({row.suite, *row.problem, cell("kernel"), *time("ours_us"),
                       is_dense_peer    ? "dense cuBLASLt"
                       : list.is_sparse ? "cuSPARSELt"
                                        : "cuBLASLt",
                       time(is_dense_peer ? "dense_us" : "peer_us")});
  }
  return timings;
}

Json speed_chart(const std::vector<Timing>& timings) {
  std::vector<std::pair<std::string, std::vector<const Timing*>>> suites;
  double least = 0.5;
  double most = 2;
  for (const Timing& timing : timings) {
    if (!timing.peer_microseconds) continue;
    const std::string name = fmt::format("{}{}, against {}", timing.problem.type().is_24() ? "2:4 " : "",
                                         timing.suite, timing.peer);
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
      shapes.push_back({{"label", timing->problem.label()},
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

Json roofline(const std::vector<Timing>& timings) {
  if (timings.empty()) return nullptr;
  const auto intensity = [](const Timing& timing) {
    return flops_of(timing.problem) / bytes_moved(timing.problem);
  };
  const auto speed = [](const Timing& timing) {
    return flops_of(timing.problem) / timing.microseconds / 1e6;
  };
  std::set<double> peaks;
  for (const Timing& timing : timings) peaks.insert(peak_teraflops(timing.problem.type()));
  const double top = std::max(*peaks.rbegin(), speed(std::ranges::max(timings, {}, speed)));
  const LogAxis x(std::min(1.0, intensity(std::ranges::min(timings, {}, intensity))),
                  std::max(top, intensity(std::ranges::max(timings, {}, intensity))), 10);
  const LogAxis y(std::min(x.start(), speed(std::ranges::min(timings, {}, speed))), top, 10);

  Json chart = {{"x_ticks", x.ticks()},
                {"y_ticks", y.ticks()},
                {"start", y.at(x.start() * terabytes_per_second)},
                {"bandwidth", terabytes_per_second}};
  for (const double peak : peaks)
    chart["roofs"].push_back({{"peak", peak}, {"x", x.at(peak / terabytes_per_second)}, {"y", y.at(peak)}});
  for (const Timing& timing : timings) {
    chart["points"].push_back({{"label", timing.problem.label()},
                               {"teraflops", speed(timing)},
                               {"is_sparse", timing.problem.type().is_24()},
                               {"x", x.at(intensity(timing))},
                               {"y", y.at(speed(timing))}});
  }
  return chart;
}

}  // namespace tilesmith
