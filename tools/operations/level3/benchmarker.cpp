#include "tools/interface/benchmarker.hpp"

#include <fmt/format.h>

#include "runtime/gemm/gemm.hpp"
#include "runtime/level3/routine_run.hpp"
#include "tools/common/console.hpp"
#include "tools/harness/buffer_rotation.hpp"
#include "tools/harness/timing.hpp"
#include "tools/operations/level3/cublas.hpp"
#include "tools/operations/level3/fixture.hpp"
#include "tools/operations/level3/operation.hpp"
#include "tools/readers/routine_list.hpp"

namespace tilesmith {
namespace {

std::string suite_of(const RoutineList::Row& row) {
  const Routine routine = row.problem.value().routine;
  return (is_triangular(routine) ? name_of(routine) : "symmetric") +
         (row.suite.empty() ? "" : " " + row.suite);
}

class RoutineRotation : public BufferRotation {
 public:
  RoutineRotation(Device& device, const RoutineFixture& fixture)
      : BufferRotation(device,
                       {&fixture.a().buffer, is_in_place(fixture.arguments()) ? nullptr : &fixture.b().buffer,
                        &fixture.c().buffer}),
        args_(fixture.arguments()) {}

  tsm_level3_args arguments(int turn) const {
    tsm_level3_args args = args_;
    std::tie(args.a, args.b, args.c) =
        std::tuple(data(0, turn), data(is_in_place(args_) ? 2 : 1, turn), data(2, turn));
    return args;
  }

 private:
  static bool is_in_place(const tsm_level3_args& args) { return args.b == args.c; }

  tsm_level3_args args_;
};

class RoutineBenchmark final : public Benchmark {
 public:
  explicit RoutineBenchmark(const BenchOptions& options)
      : rounds_(options.rounds), list_(read_routine_list(options.shapes)) {
    if (options.all_kernels) refuse_gemm_options();
    header = list_.columns;
    header.insert(header.end(), {"ours_us", "peer_us", "kernel", "gpu"});
    peers = {"cuBLAS"};
    for (const RoutineList::Row& row : list_.rows) {
      Row& own = rows.emplace_back(Row{row.place, row.cells});
      if (!row.problem) continue;
      own.label = row.problem->label();
      own.suites = {suite_of(row)};
      if (row.problem->input == DataType::f64) own.suites.push_back(suite_of(row) + ", f64");
    }
  }

  void time_selection() const override { refuse_gemm_options(); }

  void start(tsm_library& library, double /*opening_ms*/) override {
    library_ = &library;
    auto& gpu = dynamic_cast<Gpu&>(library.device());
    current_ = gpu.make_current();
    oracle_.emplace(gpu, Templates());
    spacer_.emplace(gpu);
    workspace_ = Buffer(gpu, largest_workspace + workspace_alignment);
    if (!gpu.info().is_amd() && has_peer(cublas_version)) cublas_.emplace(gpu);
  }

  Times measure(std::size_t row) override {
    const std::optional<RoutineProblem>& problem = list_.rows[row].problem;
    if (!problem) throw Error(TSM_NOT_SUPPORTED, "GEMM belongs in a list of shapes");
    RoutineFixture fixture(oracle_.value(), *problem, RoutineFixture::Values::gentle, 1);
    std::vector<std::string> kernels;
    fixture.reset();
    run(fixture.arguments(), nullptr, [&](const GemmCall& product) {
      const std::string& name = PlannedGemm(*library_, product).kernel_name();
      if (std::ranges::count(kernels, name) == 0) kernels.push_back(name);
    });
    if (const auto complaint = fixture.verify()) return {complaint};

    fixture.reset();
    const RoutineRotation rotation(library_->device(), fixture);
    std::vector<std::unique_ptr<Replay>> replays;
    const auto add = [&](const auto& enqueue) {
      replays.push_back(std::make_unique<Replay>(
          spacer_.value(), rotation.copies(), round_microseconds,
          [&](int turn, Stream stream) { enqueue(rotation.arguments(turn), stream); }));
    };
    add([&](const tsm_level3_args& args, Stream stream) { run(args, stream); });
    if (cublas_ && CublasRoutines::has(fixture.arguments())) {
      cublas_->enqueue(rotation.arguments(0), nullptr);  // it loads its kernels, which a capture cannot
      add([&](const tsm_level3_args& args, Stream stream) { cublas_->enqueue(args, stream); });
    }
    const std::vector<double> times = time_in_turns(replays, rounds_, std::min(rounds_ / 2, 8));
    const std::optional<double> peer_us = times.size() > 1 ? std::optional(times[1]) : std::nullopt;
    const std::string names = fmt::format("{}", fmt::join(kernels, " "));
    fmt::print("{:<40} {:10.2f} us{}  {}\n", rows[row].label, times[0],
               peer_us ? fmt::format(" {:6.3f}x", *peer_us / times[0]) : "",
               kernels.empty() ? "" : kernels.back());
    return {std::nullopt, times[0], {peer_us}, {cell(times[0]), cell(peer_us), names}};
  }

 private:
  [[noreturn]] static void refuse_gemm_options() {
    throw std::invalid_argument("--selection and --all-kernels take a list of GEMM shapes");
  }

  void run(tsm_level3_args args, Stream stream, const PlannedRoutine::Note& note = {}) const {
    std::tie(args.workspace, args.workspace_size) = std::pair(workspace_.data(), workspace_.bytes());
    PlannedRoutine(only(*library_), RoutineCall(&args)).enqueue(stream, note);
  }

  int rounds_;
  RoutineList list_;
  Library* library_ = nullptr;
  std::shared_ptr<void> current_;
  std::optional<Oracle> oracle_;
  std::optional<Spacer> spacer_;
  Buffer workspace_;
  std::optional<CublasRoutines> cublas_;
};

class RoutineBenchmarker final : public Benchmarker {
 public:
  bool claims(const fs::path& list) const override { return is_routine_list(list); }

  std::unique_ptr<Benchmark> open(const BenchOptions& options) const override {
    return std::make_unique<RoutineBenchmark>(options);
  }

  std::vector<Timing> read_timings(const fs::path& file) const override {
    const RoutineList list = read_routine_list(file);
    std::vector<Timing> timings;
    for (const RoutineList::Row& each : list.rows) {
      const TimedRow row(list.columns, each.cells, each.place);
      const std::optional<double> ours = row.time("ours_us");
      if (!ours || !each.problem) continue;
      timings.push_back({std::nullopt, *ours, each.problem->label(), row.text("kernel"), row.time("peer_us"),
                         suite_of(each) + ", against cuBLAS", file, row.text("gpu")});
    }
    return timings;
  }
};

}  // namespace

const Benchmarker& routine_benchmarker() {
  static const RoutineBenchmarker benchmarker;
  return benchmarker;
}

}  // namespace tilesmith
