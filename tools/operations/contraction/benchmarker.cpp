#include "tools/interface/benchmarker.hpp"

#include <fmt/format.h>

#include "runtime/contraction/contraction_run.hpp"
#include "runtime/gemm/gemm.hpp"
#include "tools/harness/buffer_rotation.hpp"
#include "tools/harness/timing.hpp"
#include "tools/operations/contraction/fixture.hpp"
#include "tools/operations/contraction/operation.hpp"
#include "tools/operations/gemm/bench/cublaslt.hpp"
#include "tools/readers/contraction_list.hpp"

namespace tilesmith {
namespace {

using namespace contraction;

struct TensorRotation : BufferRotation {
  TensorRotation(Device& device, const ContractionFixture& fixture)
      : BufferRotation(device, {&fixture.buffer(of_a), &fixture.buffer(of_b), &fixture.buffer(of_d)}) {}

  template <class Arguments>
  Arguments placed(Arguments args, int turn) const {
    std::tie(args.a, args.b, args.d) = std::tuple(data(0, turn), data(1, turn), data(2, turn));
    return args;
  }
};

// Packed, with K contiguous. It fits the same memory, unless a tensor is summed, broadcast or gated.
std::optional<tsm_gemm_args> gemm_like(const ContractionProblem& problem, const ContractionFixture& fixture) {
  const auto [m, n, k, batch] = problem.shape();
  const auto fits = [&, count = batch](Role role, i64 rows, i64 columns) {
    return Shape{rows, columns, bytes_of(problem.type_of(role)), count}.multiply_adds() <=
           static_cast<double>(fixture.buffer(role).bytes());
  };
  if (!fits(of_a, m, k) || !fits(of_b, n, k) || !fits(of_d, m, n)) return std::nullopt;
  tsm_gemm_args args = TSM_GEMM_ARGS_INIT;
  std::tie(args.m, args.n, args.k, args.batch, args.trans_a) = std::tuple(m, n, k, batch, TSM_OP_T);
  args.a_type = args.b_type = static_cast<tsm_type>(problem.input);
  args.d_type = static_cast<tsm_type>(problem.type_of(of_d));
  std::tie(args.lda, args.ldb, args.ldd, args.ldc) = std::tuple(k, k, m, m);
  std::tie(args.stride_a, args.stride_b, args.stride_d, args.stride_c) =
      std::tuple(m * k, n * k, m * n, m * n);
  return args;
}

std::string copies_in(const std::vector<Step>& steps) {
  std::set<char> names;
  for (const Step& step : steps) {
    if (const auto* const copy = std::get_if<CopyStep>(&step)) names.insert("ABCD"[copy->role]);
  }
  return names.empty() ? "none" : std::string(names.begin(), names.end());
}

// What stands in for the runtime's own choices.
struct Forced {
  std::optional<Copies> copies;
  std::optional<bool> is_indexed;
  std::optional<Solution> solution;

  ContractionCall of(const tsm_contraction_args& args) const {
    ContractionCall call(&args);
    std::tie(call.whole.wanted_copies, call.whole.is_indexed) = std::tie(copies, is_indexed);
    return call;
  }
};

class ContractionBenchmark final : public Benchmark {
 public:
  explicit ContractionBenchmark(const BenchOptions& options)
      : rounds_(options.rounds),
        times_all_(options.all_kernels),
        list_(read_contraction_list(options.shapes)) {
    header = list_.columns;
    header.insert(header.end(), {"ours_us", "peer_us", "copies", "kernel", "gpu"});
    peers = {"cuBLASLt's GEMM of the same size"};
    for (const ContractionList::Row& row : list_.rows)
      rows.push_back({row.place, row.cells, row.problem.label(), {name_of(row.problem.input)}});
  }

  void time_selection() const override {
    throw std::invalid_argument("--selection takes a list of GEMM shapes");
  }

  void start(tsm_library& library, double /*opening_ms*/) override {
    library_ = &library;
    auto& gpu = dynamic_cast<Gpu&>(library.device());
    current_ = gpu.make_current();
    oracle_.emplace(gpu, Templates());
    spacer_.emplace(gpu);
    peer_workspace_ = Buffer(gpu, largest_workspace);
    has_peer_ = !gpu.info().is_amd() && has_peer(cublaslt_version);
  }

  Times measure(std::size_t row) override {
    const ContractionProblem& problem = list_.rows[row].problem;
    ContractionFixture fixture(oracle_.value(), problem, false, 1);
    tsm_contraction_args args = fixture.arguments();
    const Buffer workspace(library_->device(),
                           contraction_workspace_size(only(*library_), ContractionCall(&args)));
    std::tie(args.workspace, args.workspace_size) = std::pair(workspace.data(), workspace.bytes());
    std::string kernel;
    const PlannedContraction planned(only(*library_), ContractionCall(&args));
    planned.enqueue(nullptr,
                    [&](const GemmCall& product) { kernel = PlannedGemm(*library_, product).kernel_name(); });
    if (const auto complaint = fixture.verify()) return {complaint};

    const TensorRotation rotation(library_->device(), fixture);
    std::vector<std::unique_ptr<Replay>> replays;
    replays.push_back(replay_of(args, rotation, {}));
    if (std::optional<tsm_gemm_args> gemm = has_peer_ ? gemm_like(problem, fixture) : std::nullopt) {
      std::tie(gemm->workspace, gemm->workspace_size) =
          std::pair(peer_workspace_.data(), peer_workspace_.bytes());
      const PeerLaunch first = cublaslt_candidates(library_->device(), rotation.placed(*gemm, 0)).at(0);
      first(rotation.placed(*gemm, 0), nullptr);  // it loads its kernel, which a capture cannot
      replays.push_back(std::make_unique<Replay>(
          spacer_.value(), rotation.copies(), round_microseconds,
          [&](int turn, Stream stream) { first(rotation.placed(*gemm, turn), stream); }));
    }
    const std::vector<double> times = time_in_turns(replays, rounds_, std::min(rounds_ / 2, 8));
    const std::optional<double> peer_us = times.size() > 1 ? std::optional(times[1]) : std::nullopt;
    const std::string copies = copies_in(planned.steps());
    fmt::print("{:<28} {:10.2f} us{}  copies {:<4}  {}\n", rows[row].label, times[0],
               peer_us ? fmt::format(" {:6.3f}x", *peer_us / times[0]) : "", copies, kernel);
    if (times_all_) time_other_routes(args, rotation, times[0]);
    return {std::nullopt, times[0], {peer_us}, {cell(times[0]), cell(peer_us), copies, kernel}};
  }

 private:
  std::unique_ptr<Replay> replay_of(const tsm_contraction_args& args, const TensorRotation& rotation,
                                    const Forced& forced) const {
    return std::make_unique<Replay>(
        spacer_.value(), rotation.copies(), round_microseconds, [&](int turn, Stream stream) {
          const tsm_contraction_args own = rotation.placed(args, turn);
          PlannedContraction(only(*library_), forced.of(own), forced.solution).enqueue(stream);
        });
  }

  // Briefly, and unchecked: those that might come near, and each kernel of an indexed one.
  void time_other_routes(const tsm_contraction_args& args, const TensorRotation& rotation,
                         double chosen_us) const {
    for (Copies copies = 0; copies <= all_copies; ++copies) {
      for (const bool is_indexed : {false, true}) {
        Forced forced{copies, is_indexed, std::nullopt};
        const ContractionCall call = forced.of(args);
        const Route route = best_route(call.whole, HUGE_VAL).value();
        if (route.copies != copies || route.indexing.has_value() != is_indexed ||
            route.microseconds > 1.5 * chosen_us)
          continue;
        fmt::print("    copies {:<4} {:10.2f} us, estimated {:.0f}: {} of {} x {} x {}, batch {}{}\n",
                   copies_in(usual_steps_for(call.whole)), time_of(forced, args, rotation),
                   route.microseconds, route.looped.extent(), route.m.extent(), route.n.extent(),
                   route.k.extent(), route.batch.extent(), is_indexed ? ", indexed" : "");
        if (!is_indexed) continue;
        const std::vector<Step> steps = usual_steps_for(call.whole);
        const auto first = std::ranges::find_if(
            steps, [](const Step& step) { return std::holds_alternative<ProductStep>(step); });
        for (const Solution& solution :
             library_->selector().solutions_for(call.product(std::get<ProductStep>(*first)).type)) {
          forced.solution = solution;
          fmt::print("        {:10.2f} us  {}\n", time_of(forced, args, rotation),
                     library_->table().kernels[solution.kernel].name);
        }
      }
    }
  }

  double time_of(const Forced& forced, tsm_contraction_args args, const TensorRotation& rotation) const {
    const Buffer workspace(library_->device(),
                           contraction_workspace_size(only(*library_), forced.of(args), forced.solution));
    std::tie(args.workspace, args.workspace_size) = std::pair(workspace.data(), workspace.bytes());
    return replay_of(args, rotation, forced)->run();
  }

  int rounds_;
  bool times_all_;
  ContractionList list_;
  Library* library_ = nullptr;
  std::shared_ptr<void> current_;
  std::optional<Oracle> oracle_;
  std::optional<Spacer> spacer_;
  Buffer peer_workspace_;
  bool has_peer_ = false;
};

class ContractionBenchmarker final : public Benchmarker {
 public:
  bool claims(const fs::path& list) const override { return is_contraction_list(list); }

  std::unique_ptr<Benchmark> open(const BenchOptions& options) const override {
    return std::make_unique<ContractionBenchmark>(options);
  }

  std::vector<Timing> read_timings(const fs::path& file) const override {
    const ContractionList list = read_contraction_list(file);
    std::vector<Timing> timings;
    for (const auto& [place, cells, problem] : list.rows) {
      const TimedRow row(list.columns, cells, place);
      if (const std::optional<double> ours = row.time("ours_us")) {
        timings.push_back({std::nullopt, *ours, problem.label(), row.text("kernel"), row.time("peer_us"),
                           name_of(problem.input) + " contractions, against a GEMM", file, row.text("gpu")});
      }
    }
    return timings;
  }
};

}  // namespace

const Benchmarker& contraction_benchmarker() {
  static const ContractionBenchmarker benchmarker;
  return benchmarker;
}

}  // namespace tilesmith
