#include "tools/operations/gemm/bench/benchmarker.hpp"

#include <fmt/core.h>

#include "runtime/model/error.hpp"
#include "tools/common/console.hpp"
#include "tools/operations/gemm/bench/cublaslt.hpp"
#include "tools/operations/gemm/bench/cusparselt.hpp"
#include "tools/operations/gemm/bench/measure.hpp"
#include "tools/operations/gemm/bench/selection.hpp"

namespace tilesmith {
namespace {

struct PeerColumn {
  const char* column;
  const char* name;
  std::optional<double> Measurement::*time;
};

// The peer, and the one beside it. A list with epilogues stands for programs' calls, and PyTorch does not
// search.
std::array<PeerColumn, 2> peer_columns(const ShapeList& list) {
  constexpr const char* first = "cuBLASLt's first heuristic";
  if (list.is_sparse) {
    return {{{"peer_us", "cuSPARSELt", &Measurement::sparse_peer_us},
             {"dense_us", "dense cuBLASLt", &Measurement::dense_peer_us}}};
  }
  if (list.is_quantised) {
    return {{{"peer_us", "cuBLASLt's first heuristic in 16 bits", &Measurement::first_heuristic_us},
             {"best_peer_us", "cuBLASLt's best heuristic in 16 bits", &Measurement::dense_peer_us}}};
  }
  if (list.has_epilogues) {
    return {{{"peer_us", first, &Measurement::first_heuristic_us},
             {"best_peer_us", "cuBLASLt's best heuristic", &Measurement::dense_peer_us}}};
  }
  return {{{"peer_us", "cuBLASLt", &Measurement::dense_peer_us},
           {"first_us", first, &Measurement::first_heuristic_us}}};
}

// Prints the shape's line, and returns its cells.
std::vector<std::string> present(const ShapeList::Row& row, const Measurement& result,
                                 const std::array<PeerColumn, 2>& peers) {
  const std::optional<double> peer_us = result.*peers[0].time;
  fmt::print("{:<52} {:9.2f} us {:6.1f} TFLOP/s{}  {}\n", row.label(), result.ours_us,
             2e-6 * row.problem.value().shape.multiply_adds() / result.ours_us,
             peer_us ? fmt::format(" {:6.3f}x", *peer_us / result.ours_us) : "", result.kernel);
  return {cell(result.ours_us),
          cell(peer_us),
          result.kernel,
          cell(result.host_us),
          cell(result.*peers[1].time),
          cell(result.best_own_us),
          cell(result.compression_us),
          cell(result.promoted_us),
          cell(result.bytes_per_weight),
          result.own_times};
}

class GemmBenchmark final : public Benchmark {
 public:
  explicit GemmBenchmark(const BenchOptions& options)
      : options_(options), list_(read_shape_list(options.shapes)), columns_(peer_columns(list_)) {
    for (const Place& place : list_.commented) warn(place.text() + ": " + commented_row);
    header = list_.columns;
    header.insert(header.end(),
                  {"ours_us", columns_[0].column, "kernel", "host_us", columns_[1].column, "best_us",
                   "compress_us", "promoted_us", "bytes_per_weight", "own_times", "gpu"});
    peers = {columns_[0].name, columns_[1].name, "the library's best kernel"};
    for (const ShapeList::Row& row : list_.rows)
      rows.push_back({row.place, row.cells, row.label(), {row.suite}});
  }

  void time_selection() const override { tilesmith::time_selection(options_.library, list_); }

  void start(tsm_library& library, double opening_ms) override {
    library_ = &library;
    opening_ms_ = opening_ms;
    oracle_.emplace(library.device(), Templates());
    const bool is_nvidia = !library.device().info().is_amd();
    if (!is_nvidia) warn("there is no peer on AMD GPUs");
    present_ = {is_nvidia && has_peer(cublaslt_version),
                is_nvidia && list_.is_sparse && has_peer(cusparselt_version), options_.all_kernels};
  }

  Times measure(std::size_t index) override {
    const ShapeList::Row& row = list_.rows[index];
    if (!row.problem) throw Error(TSM_NOT_SUPPORTED, row.unsupported);
    const Measurement result =
        tilesmith::measure(*library_, oracle_.value(), *row.problem, present_, options_.rounds);
    for (const std::string& warning : result.warnings) warn(row.place.text() + ": " + warning);
    if (result.complaint) return {result.kernel + ": " + *result.complaint};
    if (const std::optional<double> opening = std::exchange(opening_ms_, std::nullopt))
      fmt::print("opening the library took {:.1f} ms, and the first call {:.1f} ms\n", *opening,
                 result.first_call_us / 1000);
    return {std::nullopt,
            result.ours_us,
            {result.*columns_[0].time, result.*columns_[1].time, result.best_own_us},
            present(row, result, columns_)};
  }

 private:
  const BenchOptions& options_;
  ShapeList list_;
  std::array<PeerColumn, 2> columns_;
  tsm_library* library_ = nullptr;
  std::optional<double> opening_ms_;  // until it is printed
  std::optional<Oracle> oracle_;
  Peers present_;
};

class GemmBenchmarker final : public Benchmarker {
 public:
  bool claims(const fs::path& /*list*/) const override { return true; }

  std::unique_ptr<Benchmark> open(const BenchOptions& options) const override {
    return std::make_unique<GemmBenchmark>(options);
  }

  std::vector<Timing> read_timings(const fs::path& file) const override {
    const ShapeList list = read_shape_list(file);
    std::vector<Timing> timings;
    for (const ShapeList::Row& shape : list.rows) {
      const TimedRow row(list.columns, shape.cells, shape.place);
      const std::optional<double> ours = row.time("ours_us");
      if (!shape.problem || !ours) continue;
      const Problem& problem = *shape.problem;
      const bool lacks_sparse_peer = list.is_sparse && !row.time("peer_us");
      const char* const kind = problem.is_packed() ? "unstructured " : problem.type().is_24() ? "2:4 " : "";
      const PeerColumn peer = peer_columns(list)[lacks_sparse_peer ? 1 : 0];
      const char* const density = problem.is_packed() && !list.is_sparse ? "dense " : "";
      timings.push_back({problem, *ours, shape.label(), row.text("kernel"), row.time(peer.column),
                         fmt::format("{}{}, against {}{}", kind, shape.suite, density, peer.name), file,
                         row.text("gpu")});
    }
    return timings;
  }
};

}  // namespace

const Benchmarker& gemm_benchmarker() {
  static const GemmBenchmarker benchmarker;
  return benchmarker;
}

}  // namespace tilesmith
