#include "tools/operations/gemm/bench/measure.hpp"

#include <fmt/core.h>

#include "runtime/api/handle.hpp"
#include "runtime/gemm/gemm.hpp"
#include "runtime/model/realignment.hpp"
#include "tools/operations/gemm/bench/cublaslt.hpp"
#include "tools/operations/gemm/bench/cusparselt.hpp"
#include "tools/operations/gemm/reference/rotation.hpp"

namespace tilesmith {
namespace {

constexpr u64 workspace_bytes = u64{128} << 20;
constexpr double brief_microseconds = 1000;
constexpr double hopeless_own_time = 1.4;
constexpr Extent reporting_tile{128, 128};

void require(tsm_status status) {
  if (status != TSM_SUCCESS) throw Error(status, tsm_last_error());
}

double host_microseconds(tsm_library& library, const tsm_gemm_args& args, int calls) {
  std::vector<double> times(calls);
  for (double& time : times) time = microseconds_of([&] { require(tsm_gemm(&library, &args, nullptr)); });
  return median(times);
}

std::size_t fastest(const std::vector<double>& times) {
  return std::ranges::min_element(times) - times.begin();
}

bool has_epilogue(const Problem& problem) {
  return problem.bias != VectorUse::none || problem.activation != tsm::Activation::none ||
         problem.reads_c() || problem.scale_ab != ScaleUse::none;
}

// The yardstick for a quantised product is the same one in 16 bits.
Problem unquantised(Problem problem) {
  problem.quantised_a = problem.quantised_b = {};
  if (is_fp8(problem.input)) problem.input = DataType::bf16;
  return problem;
}

// One shape's contenders, with all that must stay alive while they run. Ours is the first.
class Contenders {
 public:
  Contenders(tsm_library& library, Oracle& oracle, const Problem& problem)
      : library_(library),
        oracle_(oracle),
        device_(dynamic_cast<Gpu&>(library.device())),
        current_(device_.make_current()),
        spacer_(device_),
        workspace_(device_, workspace_bytes) {
    // This refuses before the operands are made.
    library.selector().select(problem.request(
        problem.is_quantised() ? library.selector().reader_of(problem.request()) : Family::simt));
    Fixture& fixture = fixtures_.emplace_back(oracle, library, problem, Inputs::random, 1);
    const Rotation& operands = rotate(fixture, fixture.arguments());
    const tsm_gemm_args described = operands.arguments(0);
    const char* kernel = nullptr;
    require(tsm_gemm_kernel_name(&library, &described, &kernel));
    result_.kernel = kernel;
    result_.first_call_us = host_microseconds(library, operands.arguments(0), 1);
    add("tilesmith", fixture, operands, &ours_, [&](int turn, Stream stream) {
      const tsm_gemm_args args = operands.arguments(turn);
      require(tsm_gemm(&library, &args, stream));
    });
  }

  void try_add(const std::string& peer, void (Contenders::*add_peer)()) {
    try {
      (this->*add_peer)();
    } catch (const std::runtime_error& error) {
      result_.warnings.push_back(peer + " is not timed: " + error.what());
    }
  }

  void add_cublaslt() {
    const Problem& own = fixtures_.front().problem();
    Fixture& fixture = own.is_quantised()
                           ? fixtures_.emplace_back(oracle_, library_, unquantised(own), Inputs::random, 1)
                           : fixtures_.front();
    const Rotation& operands = rotate(fixture, fixture.dense_arguments());
    std::vector<Replay::Enqueue> heuristics;
    for (const PeerLaunch& launch : cublaslt_candidates(device_, operands.arguments(0))) {
      try {
        launch(operands.arguments(0), nullptr);
      } catch (const std::runtime_error&) {
        // A later one that cannot run just drops out, but none may stand in for the first.
        if (heuristics.empty()) throw;
        continue;
      }
      heuristics.emplace_back(
          [launch, &operands](int turn, Stream stream) { launch(operands.arguments(turn), stream); });
    }
    if (heuristics.empty()) {
      throw std::runtime_error(has_epilogue(fixture.problem())
                                   ? "it has no algorithm for this shape and epilogue"
                                   : "it has no algorithm for this shape");
    }
    const std::size_t best = fastest(time_briefly(heuristics, operands));
    is_first_heuristic_best_ = best == 0;
    add("cuBLASLt", fixture, operands, &result_.dense_peer_us, heuristics[best]);
    if (!is_first_heuristic_best_)
      add("cuBLASLt's first heuristic", fixture, operands, &result_.first_heuristic_us, heuristics[0]);
  }

  // Each tensor-core solution of the library that takes the call, with its K whole, and shared as the model
  // likes.
  void add_own_kernels() {
    const Rotation& operands = rotations_.front();
    const tsm_gemm_args described = operands.arguments(0);
    const GemmCall given(&described);
    const PlannedGemm planned(library_, given);
    const GemmCall& call = planned.call();
    const Selector& selector = library_.selector();
    std::vector<Replay::Enqueue> launches;
    std::vector<std::string> labels;
    for (Solution solution : selector.solutions_for(call.type)) {
      const Family family = selector.tiling_of(solution).family;
      if (family == Family::simt || !competes(family, call.shape)) continue;
      if (family != Family::wgmma && selector.obstacle(solution, call, realignment_bytes(call)) != nullptr)
        continue;
      const Division modelled = PlannedGemm(library_, call, solution).choice().division;
      for (int variant = 0; variant < (modelled.needs_reduction() ? 2 : 1); ++variant, solution.splits = 1) {
        labels.push_back(
            launch_label(library_.table().kernels[solution.kernel], variant == 0 ? modelled : Division{}));
        launches.emplace_back([&, solution](int turn, Stream stream) {
          const tsm_gemm_args args = operands.arguments(turn);
          gemm(library_, GemmCall(&args), stream, solution);
        });
      }
    }
    if (launches.empty()) return;
    const std::vector<double> times = time_briefly(launches, operands, hopeless_own_time);
    for (std::size_t i = 0; i < times.size(); ++i)
      result_.own_times += fmt::format("{}{}={:.4g}", i > 0 ? " " : "", labels[i], times[i]);
    add("the library's best kernel", fixtures_.front(), operands, &result_.best_own_us,
        launches[fastest(times)]);
  }

  void add_promoted() {
    const Rotation& operands = rotations_.front();
    add("tilesmith with promoted sums", fixtures_.front(), operands, &result_.promoted_us,
        [&](int turn, Stream stream) {
          tsm_gemm_args args = operands.arguments(turn);
          args.flags &= ~TSM_FAST_ACCUMULATION;
          require(tsm_gemm(&library_, &args, stream));
        });
  }

  void add_cusparselt() {
    if (has_epilogue(fixtures_.front().problem()))
      throw std::runtime_error("bench calls it only without an epilogue");
    const Problem padded = padded_for_cusparselt(fixtures_.front().problem());
    const bool is_padded = padded != fixtures_.front().problem();
    Fixture& fixture =
        is_padded ? fixtures_.emplace_back(oracle_, library_, padded, Inputs::random, 1) : fixtures_.front();
    const Rotation& operands =
        is_padded ? rotations_.emplace_back(device_, fixture.arguments()) : rotations_.front();
    const tsm_gemm_args dense = fixture.dense_arguments();
    add("cuSPARSELt", fixture, operands, &result_.sparse_peer_us,
        cusparselt_launch(device_, padded, padded.formats.is_compressed(Side::a) ? dense.a : dense.b,
                          operands));
  }

  Measurement run(int rounds) {
    const std::vector<double> times = time_in_turns(replays_, rounds);
    for (std::size_t i = 0; i < entries_.size(); ++i) {
      *entries_[i].time = times[i];
      const std::optional<std::string> complaint = check(entries_[i], *replays_[i]);
      if (i == 0) result_.complaint = complaint;
      if (i > 0 && complaint)
        result_.warnings.push_back(entries_[i].name + " disagrees with the reference: " + *complaint);
    }
    result_.ours_us = ours_.value();
    if (is_first_heuristic_best_) result_.first_heuristic_us = result_.dense_peer_us;
    // Few enough calls that the queue never fills.
    result_.host_us = host_microseconds(library_, rotations_.front().arguments(0), 21);
    fixtures_.front().verify(reporting_tile);  // waits for those calls, before their memory goes
    if (!fixtures_.front().problem().type().formats.are_dense())
      result_.compression_us = compression_microseconds(fixtures_.front());
    if (const tsm_gemm_args args = fixtures_.front().arguments(); args.sparse == TSM_PACKED_A) {
      result_.bytes_per_weight = static_cast<double>(args.packed.bytes) /
                                 Shape{args.m, 1, args.k, args.packed.batch}.multiply_adds();
    }
    return result_;
  }

 private:
  struct Entry {
    std::string name;
    Fixture& fixture;
    std::optional<double>* time;
    Replay::Enqueue launch;  // it may own memory that the graph uses
  };

  const Rotation& rotate(Fixture& fixture, tsm_gemm_args args) {
    args.workspace = workspace_.data();
    args.workspace_size = workspace_.bytes();
    fixture.reset();  // so that a call in place finds C in every copy of D
    return rotations_.emplace_back(device_, args);
  }

  static std::optional<std::string> check(const Entry& entry, Replay& replay) {
    entry.fixture.reset();
    // A graph may come to the same D many times, and in place each of them adds to it.
    if (entry.fixture.problem().c_equals_d) {
      entry.launch(0, nullptr);
    } else {
      replay.run();
    }
    return entry.fixture.verify(reporting_tile);
  }

  // They take turns too, or the card's throttling would choose among them. One that takes `hopeless` times
  // the best in a first round gets no more.
  std::vector<double> time_briefly(const std::vector<Replay::Enqueue>& launches, const Rotation& operands,
                                   double hopeless = std::numeric_limits<double>::infinity()) {
    std::vector<std::unique_ptr<Replay>> replays;
    replays.reserve(launches.size());
    for (const Replay::Enqueue& launch : launches)
      replays.push_back(std::make_unique<Replay>(spacer_, operands.copies(), brief_microseconds, launch));
    std::vector<double> times = time_in_turns(replays, 1, 0);
    const double limit = hopeless * std::ranges::min(times);
    std::vector<std::unique_ptr<Replay>> hopeful;
    for (std::size_t i = 0; i < times.size(); ++i) {
      if (times[i] <= limit) hopeful.push_back(std::move(replays[i]));
    }
    const std::vector<double> better_times = time_in_turns(hopeful, 5, 0);
    auto better = better_times.begin();
    for (double& time : times) time = time <= limit ? *better++ : time;
    return times;
  }

  // It waits for the GPU itself.
  double compression_microseconds(Fixture& fixture) {
    std::vector<double> times(5);
    for (double& time : times) time = microseconds_of([&] { fixture.compress_again(library_); });
    return median(times);
  }

  void add(const std::string& name, Fixture& fixture, const Rotation& operands, std::optional<double>* time,
           const Replay::Enqueue& launch) {
    replays_.push_back(std::make_unique<Replay>(spacer_, operands.copies(), round_microseconds, launch));
    entries_.push_back({name, fixture, time, launch});
  }

  tsm_library& library_;
  Oracle& oracle_;
  Gpu& device_;
  std::shared_ptr<void> current_;
  Spacer spacer_;
  Buffer workspace_;
  std::deque<Fixture> fixtures_;
  std::deque<Rotation> rotations_;
  std::vector<Entry> entries_;
  std::vector<std::unique_ptr<Replay>> replays_;
  std::optional<double> ours_;
  bool is_first_heuristic_best_ = false;
  Measurement result_;
};

}  // namespace

std::string launch_label(const Kernel& kernel, const Division& division) {
  const std::size_t start = std::min(kernel.name.find("GROUPED"), kernel.name.find("MT"));
  const Family family = kernel.tiling.value().family;
  return fmt::format("{}{}/{}", is_companion(family) ? name_of(family) + "_" : "", kernel.name.substr(start),
                     division.workers > 0 ? "SK" : std::to_string(division.splits));
}

Measurement measure(tsm_library& library, Oracle& oracle, Problem problem, Peers peers, int rounds) {
  // cuSPARSELt never promotes its sums of 8-bit floats, and all sides must sum alike.
  problem.fast_sums =
      peers.cusparselt && !problem.formats.are_dense() && is_fp8(problem.input) && !has_epilogue(problem);
  Contenders contenders(library, oracle, problem);
  if (problem.fast_sums) contenders.try_add("tilesmith with promoted sums", &Contenders::add_promoted);
  if (peers.cublaslt) contenders.try_add("cuBLASLt", &Contenders::add_cublaslt);
  if (peers.cusparselt && problem.type().is_24())
    contenders.try_add("cuSPARSELt", &Contenders::add_cusparselt);
  if (peers.own_kernels) contenders.try_add("the library's best kernel", &Contenders::add_own_kernels);
  return contenders.run(rounds);
}

}  // namespace tilesmith
