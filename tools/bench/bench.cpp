#include <fmt/core.h>

#include <chrono>

#include "tools/bench/cublaslt.hpp"
#include "tools/bench/cusparselt.hpp"
#include "tools/bench/measure.hpp"
#include "tools/bench/selection.hpp"
#include "tools/cli/workload.hpp"
#include "tools/workload/shape_list.hpp"

namespace tilesmith {
namespace {

// A suite's ratios to one peer.
struct Standing {
  std::string suite;
  std::string peer;
  std::vector<std::pair<double, std::string>> ratios;  // peer time / our time, and the shape
  int missing = 0;
};

void warn(const std::string& text) { fmt::print(stderr, "warning: {}\n", text); }

bool has_peer(std::string (*version)()) {
  try {
    fmt::print("beside {}\n", version());
    return true;
  } catch (const std::runtime_error& error) {
    warn(fmt::format("{}; its column stays empty", error.what()));
    return false;
  }
}

std::string cell(std::optional<double> value) { return value ? fmt::format("{:.3f}", *value) : ""; }

std::optional<Measurement> measure_row(const ShapeList::Row& row, tsm_library& library, Oracle& oracle,
                                       Peers peers, int rounds) {
  try {
    if (!row.problem) throw Error(TSM_NOT_SUPPORTED, row.unsupported);
    Measurement result = measure(library, oracle, *row.problem, peers, rounds);
    for (const std::string& warning : result.warnings) warn(row.place.text() + ": " + warning);
    return result;
  } catch (const Error& error) {
    if (error.status() != TSM_NOT_SUPPORTED && error.status() != TSM_OUT_OF_MEMORY) throw;
    warn(fmt::format("{}: not timed: {}", row.place.text(), error.what()));
    return std::nullopt;
  }
}

class Standings {
 public:
  void add(const ShapeList::Row& row, const std::string& peer, const std::optional<Measurement>& result,
           std::optional<double> Measurement::*time) {
    auto standing = std::ranges::find_if(
        all_, [&](const Standing& known) { return known.suite == row.suite && known.peer == peer; });
    if (standing == all_.end()) standing = all_.insert(standing, {row.suite, peer});
    if (result && *result.*time) {
      standing->ratios.emplace_back(*(*result.*time) / result->ours_us, row.problem->label());
    } else {
      ++standing->missing;
    }
  }

  void print() const {
    for (const auto& [suite, peer, ratios, missing] : all_) {
      if (ratios.empty()) continue;
      double logs = 0;
      for (const auto& [ratio, shape] : ratios) logs += std::log(ratio);
      const auto& [worst, worst_shape] = *std::ranges::min_element(ratios);
      fmt::print("{}: {:.3f}x {} over {} shapes{}; worst {:.3f}x ({})\n", suite,
                 std::exp(logs / static_cast<double>(ratios.size())), peer, ratios.size(),
                 missing > 0 ? fmt::format(", without {} others", missing) : "", worst, worst_shape);
    }
  }

 private:
  std::vector<Standing> all_;
};

// Prints the shape's line, and returns its cells.
std::vector<std::string> present(const Problem& problem, const Measurement& result, bool is_sparse) {
  const std::optional<double> peer_us = is_sparse ? result.sparse_peer_us : result.dense_peer_us;
  fmt::print("{:<46} {:9.2f} us {:6.1f} TFLOP/s{}  {}\n", problem.label(), result.ours_us,
             2e-6 * problem.shape.multiply_adds() / result.ours_us,
             peer_us ? fmt::format(" {:6.3f}x", *peer_us / result.ours_us) : "", result.kernel);
  return {cell(result.ours_us),
          cell(peer_us),
          result.kernel,
          cell(result.host_us),
          cell(is_sparse ? result.dense_peer_us : result.first_heuristic_us),
          cell(result.best_own_us),
          cell(result.compression_us)};
}

}  // namespace

int bench(const BenchOptions& options) {
  const ShapeList list = read_shape_list(options.shapes);
  if (options.selection) {
    time_selection(options.library, list);
    return exit_success;
  }
  if (!options.csv.empty()) require_writable(options.csv);
  require_no_input(options.csv, {options.shapes});
  const std::shared_ptr<Device> gpu = open_gpu(options.device, "bench");
  const auto start = std::chrono::steady_clock::now();
  tsm_library library(options.library, gpu);
  const std::chrono::duration<double, std::milli> opening = std::chrono::steady_clock::now() - start;
  Oracle oracle(*gpu, Templates());
  fmt::print("on {}\n", gpu->info().name);
  const bool is_nvidia = !is_amd(gpu->info().target);
  if (!is_nvidia) warn("there is no peer on AMD GPUs");
  const Peers peers{is_nvidia && has_peer(cublaslt_version),
                    is_nvidia && list.is_sparse && has_peer(cusparselt_version), options.all_kernels};

  std::vector<std::string> header = list.columns;
  header.insert(header.end(), {"ours_us", "peer_us", "kernel", "host_us",
                               list.is_sparse ? "dense_us" : "first_us", "best_us", "compress_us"});
  std::string csv = csv_line(header);
  Standings standings;
  int timed = 0;
  int wrong = 0;
  for (const ShapeList::Row& row : list.rows) {
    std::optional<Measurement> result = measure_row(row, library, oracle, peers, options.rounds);
    if (result && result->complaint) {
      fmt::print(stderr, "FAILED {}: {}: {}\n", row.place.text(), result->kernel, *result->complaint);
      ++wrong;
      result.reset();
    }
    if (result && timed++ == 0)
      fmt::print("opening the library took {:.1f} ms, and the first call {:.1f} ms\n", opening.count(),
                 result->first_call_us / 1000);
    std::vector<std::string> cells = row.cells;
    if (result) std::ranges::move(present(*row.problem, *result, list.is_sparse), std::back_inserter(cells));
    cells.resize(header.size());
    csv += csv_line(cells);
    if (list.is_sparse) standings.add(row, "cuSPARSELt", result, &Measurement::sparse_peer_us);
    standings.add(row, list.is_sparse ? "dense cuBLASLt" : "cuBLASLt", result, &Measurement::dense_peer_us);
    if (!list.is_sparse)
      standings.add(row, "cuBLASLt's first heuristic", result, &Measurement::first_heuristic_us);
    standings.add(row, "the library's best kernel", result, &Measurement::best_own_us);
  }
  standings.print();
  if (!options.csv.empty()) write_file(options.csv, csv);
  return wrong > 0 || timed == 0 ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
