#include "tools/bench/bench.hpp"

#include <fmt/core.h>

#include "runtime/model/error.hpp"
#include "tools/bench/speedups.hpp"
#include "tools/common/console.hpp"
#include "tools/common/devices.hpp"
#include "tools/common/outputs.hpp"
#include "tools/harness/timing.hpp"

namespace tilesmith {
namespace {

std::optional<Benchmark::Times> try_measuring(Benchmark& benchmark, std::size_t row) {
  try {
    return benchmark.measure(row);
  } catch (const Error& error) {
    if (!std::set<int>{TSM_NOT_SUPPORTED, TSM_OUT_OF_MEMORY, TSM_TOO_LARGE}.contains(error.status())) throw;
    warn(fmt::format("{}: not timed: {}", benchmark.rows[row].place.text(), error.what()));
    return std::nullopt;
  }
}

std::string line_of(const Cells& header, Cells cells, const std::optional<Benchmark::Times>& times,
                    const std::string& gpu) {
  if (times) cells.insert(cells.end(), times->cells.begin(), times->cells.end());
  cells.resize(header.size());
  if (header.back() == "gpu") cells.back() = gpu;
  return csv_line(cells);
}

void add_speedups(Speedups& speedups, const std::vector<std::string>& peers, const Benchmark::Row& row,
                  const std::optional<Benchmark::Times>& times) {
  for (const std::string& suite : row.suites) {
    for (std::size_t i = 0; i < peers.size(); ++i) {
      const std::optional<double> peer_us = times ? times->peers_us.at(i) : std::nullopt;
      speedups.add(suite, peers[i], peer_us ? std::optional(*peer_us / times->ours_us) : std::nullopt,
                   row.label);
    }
  }
}

}  // namespace

int bench(const BenchOptions& options) {
  require_safe_outputs({options.csv}, {options.shapes, options.library});
  std::optional<tsm_library> library;  // it must outlive the benchmark
  const std::unique_ptr<Benchmark> benchmark = benchmarker_for(options.shapes).open(options);
  if (options.selection) {
    benchmark->time_selection();
    return exit_success;
  }
  const std::shared_ptr<Device> gpu = open_gpu(options.device, "bench");
  const double opening_us = microseconds_of([&] { library.emplace(options.library, gpu); });
  fmt::print("on {}\n", gpu->info().name);
  benchmark->start(*library, opening_us / 1000);

  std::string csv = csv_line(benchmark->header);
  Speedups speedups;
  bool has_timed = false;
  bool has_wrong = false;
  for (std::size_t i = 0; i < benchmark->rows.size(); ++i) {
    const Benchmark::Row& row = benchmark->rows[i];
    std::optional<Benchmark::Times> times = try_measuring(*benchmark, i);
    std::fflush(stdout);
    if (times && times->failure) {
      fmt::print(stderr, "FAILED {}: {}\n", row.place.text(), *times->failure);
      has_wrong = true;
      times.reset();
    }
    has_timed = has_timed || times;
    csv += line_of(benchmark->header, row.cells, times, gpu->info().name);
    if (!options.csv.empty()) write_file(options.csv, csv);  // so that a run that is cut short loses nothing
    add_speedups(speedups, benchmark->peers, row, times);
  }
  speedups.print();
  return has_wrong || !has_timed ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
