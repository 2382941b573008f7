#include <fmt/core.h>

#include "tools/bench/cublaslt.hpp"
#include "tools/bench/measure.hpp"
#include "tools/bench/shape_list.hpp"
#include "tools/cli/workload.hpp"

namespace tilesmith {
namespace {

struct Suite {
  std::string name;
  std::vector<std::pair<double, std::string>> ratios;  // peer time / our time, and the shape
  int missing = 0;
};

void warn(const std::string& text) { fmt::print(stderr, "warning: {}\n", text); }

bool has_peer() {
  try {
    cublaslt_version();
    return true;
  } catch (const std::runtime_error& error) {
    warn(fmt::format("{}, so its column stays empty", error.what()));
    return false;
  }
}

std::string label_of(const Problem& problem) {
  const auto [m, n, k, batch] = problem.shape;
  return fmt::format("{}, {}x{}x{}{}", problem.type().describe(), m, n, k,
                     batch > 1 ? fmt::format(" x{}", batch) : "");
}

std::string cell(std::optional<double> value) { return value ? fmt::format("{:.3f}", *value) : ""; }

std::optional<Measurement> measure_row(const ShapeList::Row& row, tsm_library& library, Oracle& oracle,
                                       bool with_peer, int rounds) {
  try {
    if (!row.problem) throw Error(TSM_NOT_SUPPORTED, row.unsupported);
    Measurement result = measure(library, oracle, *row.problem, with_peer, rounds);
    for (const std::string& warning : result.warnings) warn(row.place.text() + ": " + warning);
    return result;
  } catch (const Error& error) {
    if (error.status() != TSM_NOT_SUPPORTED && error.status() != TSM_OUT_OF_MEMORY) throw;
    warn(fmt::format("{}: not timed: {}", row.place.text(), error.what()));
    return std::nullopt;
  }
}

void print_suite(const Suite& suite, std::string_view peer) {
  if (suite.ratios.empty()) return;
  double logs = 0;
  for (const auto& [ratio, shape] : suite.ratios) logs += std::log(ratio);
  const auto& [worst, worst_shape] = *std::ranges::min_element(suite.ratios);
  fmt::print("{}: {:.3f}x {} over {} shapes{}; worst {:.3f}x ({})\n", suite.name,
             std::exp(logs / static_cast<double>(suite.ratios.size())), peer, suite.ratios.size(),
             suite.missing > 0 ? fmt::format(", without {} others", suite.missing) : "", worst, worst_shape);
}

}  // namespace

int bench(const BenchOptions& options) {
  const ShapeList list = read_shape_list(options.shapes);
  if (!options.csv.empty()) require_writable(options.csv);
  if (fs::exists(options.csv) && fs::equivalent(options.csv, options.shapes)) {
    throw std::invalid_argument("--csv would overwrite the list of shapes");
  }
  tsm_library library(options.library, open_gpu(options.device, "bench"));
  Oracle oracle(library.device(), Templates());
  const bool with_peer = has_peer();
  if (list.is_sparse) warn("cuSPARSELt is not yet a peer, so peer_us stays empty; dense_us is cuBLASLt's");

  std::vector<std::string> header = list.columns;
  header.insert(header.end(), {"ours_us", "peer_us", "kernel", "host_us"});
  if (list.is_sparse) header.emplace_back("dense_us");
  std::string csv = csv_line(header);
  std::vector<Suite> suites;
  int timed = 0;
  int wrong = 0;
  fmt::print("on {}\n", library.device().info().name);
  for (const ShapeList::Row& row : list.rows) {
    std::optional<Measurement> result = measure_row(row, library, oracle, with_peer, options.rounds);
    if (result && result->complaint) {
      fmt::print(stderr, "FAILED {}: {}: {}\n", row.place.text(), result->kernel, *result->complaint);
      ++wrong;
      result.reset();
    }
    auto suite = std::ranges::find(suites, row.suite, &Suite::name);
    if (suite == suites.end()) suite = suites.insert(suite, {row.suite});
    std::vector<std::string> cells = row.cells;
    const std::optional<double> peer_us = result ? result->dense_peer_us : std::nullopt;
    if (result) {
      ++timed;
      cells.insert(cells.end(), {cell(result->ours_us), list.is_sparse ? "" : cell(peer_us), result->kernel,
                                 cell(result->host_us), cell(peer_us)});
      fmt::print("{:<46} {:9.2f} us {:6.1f} TFLOP/s{}  {}\n", label_of(*row.problem), result->ours_us,
                 2e-6 * row.problem->shape.multiply_adds() / result->ours_us,
                 peer_us ? fmt::format(" {:6.3f}x", *peer_us / result->ours_us) : "", result->kernel);
    }
    if (peer_us) {
      suite->ratios.emplace_back(*peer_us / result->ours_us, label_of(*row.problem));
    } else {
      ++suite->missing;
    }
    cells.resize(header.size());
    csv += csv_line(cells);
  }
  for (const Suite& suite : suites) print_suite(suite, list.is_sparse ? "dense cuBLASLt" : "cuBLASLt");
  if (!options.csv.empty()) write_file(options.csv, csv);
  return wrong > 0 || timed == 0 ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
