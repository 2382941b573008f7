#include "tools/bench/csr_bench.hpp"

#include <fmt/core.h>

#include "tools/bench/cusparse.hpp"
#include "tools/bench/standings.hpp"
#include "tools/cli/workload.hpp"

namespace tilesmith {
namespace {

using csr::Operation;
using Contestant = CusparseAlgorithm;  // ours takes the same form, and comes first

struct Times {
  std::string name;
  double call_us;
  double analysis_us;
};

// By the host's clock and in turns, for work that waits for the device.
std::vector<double> time_waiting(const Gpu& gpu, const std::vector<std::function<void()>>& actions,
                                 int rounds) {
  std::vector<std::vector<double>> times(actions.size());
  for (std::size_t turn = 0; turn < rounds * actions.size(); ++turn) {
    const std::size_t next = (turn + turn / actions.size()) % actions.size();
    times[next].push_back(microseconds_of([&] {
      actions[next]();
      gpu.graphs().check(gpu.graphs().wait_for_stream(nullptr), "finish the GPU's work");
    }));
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

std::vector<Times> race(const Gpu& gpu, const std::vector<Contestant>& contestants, bool waits, int rounds) {
  std::vector<std::function<void()>> analyses;
  std::vector<std::function<void()>> calls;
  for (const Contestant& each : contestants) {
    analyses.push_back(each.analyse);
    calls.emplace_back([&each] { each.launch(0, nullptr); });
  }
  const std::vector<double> analysis_us = time_waiting(gpu, analyses, rounds);
  std::vector<std::unique_ptr<Replay>> replays;
  for (const Contestant& each : waits ? std::span<const Contestant>() : contestants)
    replays.push_back(std::make_unique<Replay>(gpu, 1, round_microseconds, each.launch));
  const std::vector<double> call_us =
      waits ? time_waiting(gpu, calls, rounds) : time_in_turns(replays, rounds);
  std::vector<Times> times(contestants.size());
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = {contestants[i].name, call_us[i], analysis_us[i]};
  return times;
}

// Ours, then the best peer's if one ran. Nothing if our result is wrong.
std::vector<Times> measure(Library& library, const MatrixList::Row& row, Operation operation, bool with_peer,
                           int rounds) {
  auto& gpu = dynamic_cast<Gpu&>(library.device());
  const std::shared_ptr<void> current = gpu.make_current();
  CsrProblem problem = row.problem;
  problem.operation = operation;
  CsrFixture fixture(gpu, problem, 1, 0);
  csr::Plan plan(library);
  fixture.fill(false);
  fixture.analyse(plan);
  fixture.run(plan);
  if (const auto complaint = fixture.verify()) {
    fmt::print(stderr, "FAILED {}: {}: {}\n", row.place.text(), name_of(operation), *complaint);
    return {};
  }

  const bool is_whole = operation == Operation::spgemm;
  std::vector<Contestant> contestants{{plan.suite().kernels().back().name(),
                                       [&] {
                                         if (!is_whole) fixture.analyse(plan);
                                       },
                                       [&](int /*turn*/, Stream stream) {
                                         if (is_whole) fixture.analyse(plan, stream);
                                         fixture.run(plan, stream);
                                       }}};
  // An algorithm that drops out frees its buffers before the next one starts.
  for (std::vector<Contestant> peers = with_peer ? cusparse_algorithms(gpu, fixture)
                                                 : std::vector<Contestant>{};
       Contestant & next : peers) {
    const Contestant peer = std::move(next);
    try {
      peer.analyse();
      peer.launch(0, nullptr);
      contestants.push_back(peer);
    } catch (const std::runtime_error& error) {
      warn(fmt::format("{}: cuSPARSE's {} {} drops out: {}", row.place.text(), name_of(operation), peer.name,
                       error.what()));
    }
  }
  std::vector<Times> times = race(gpu, contestants, is_whole, rounds);
  std::ranges::sort(times.begin() + 1, times.end(), {}, &Times::call_us);
  times.resize(std::min<std::size_t>(times.size(), 2));
  return times;
}

}  // namespace

int bench_csr(const MatrixList& list, const BenchOptions& options) {
  if (options.selection || options.all_kernels)
    throw std::invalid_argument("--selection and --all-kernels take a list of GEMM shapes");
  Library library(options.library, open_gpu(options.device, "bench"));
  fmt::print("on {}\n", library.device().info().name);
  const bool with_peer = !is_amd(library.device().info().target) && has_peer(cusparse_version);
  Cells header = list.columns;
  header.insert(header.end(), {"operation", "ours_us", "kernel", "analysis_us", "peer_us", "peer_algorithm",
                               "peer_analysis_us"});
  std::string csv = csv_line(header);
  Standings standings;
  bool has_wrong = false;
  int timed = 0;
  for (const Operation operation : {Operation::spmv, Operation::spmm, Operation::spgemm}) {
    for (const MatrixList::Row& row : list.rows) {
      std::vector<Times> times;
      try {
        times = measure(library, row, operation, with_peer, options.rounds);
        has_wrong = has_wrong || times.empty();
      } catch (const Error& error) {
        if (error.status() != TSM_NOT_SUPPORTED && error.status() != TSM_OUT_OF_MEMORY &&
            error.status() != TSM_TOO_LARGE)
          throw;
        warn(fmt::format("{}: not timed: {}", row.place.text(), error.what()));
      }
      Cells cells = row.cells;
      cells.push_back(name_of(operation));
      for (const Times& each : times)
        cells.insert(cells.end(), {cell(each.call_us), each.name,
                                   operation == Operation::spgemm ? "" : cell(each.analysis_us)});
      cells.resize(header.size());
      csv += csv_line(cells);
      const std::optional<double> ratio =
          times.size() == 2 ? std::optional(times[1].call_us / times[0].call_us) : std::nullopt;
      for (const char* part : {"", row.problem.is_file() ? ", real" : ", generated"})
        standings.add(name_of(operation) + part, "cuSPARSE", ratio, row.name);
      if (times.empty()) continue;
      ++timed;
      fmt::print("{:<7} {:<24} {:11.2f} us{}\n", name_of(operation), row.name, times[0].call_us,
                 ratio ? fmt::format(" {:6.3f}x", *ratio) : "");
    }
  }
  standings.print();
  if (!options.csv.empty()) write_file(options.csv, csv);
  return has_wrong || timed == 0 ? exit_check_failed : exit_success;
}

}  // namespace tilesmith
