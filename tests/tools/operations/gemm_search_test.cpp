// The search, the fit and the thinning, on an imagined GPU that the cost model misjudges.
#include "tools/operations/gemm/tune/search.hpp"

#include <cmath>

#include "generator/library/calibration.hpp"
#include "generator/library/thinning.hpp"
#include "runtime/model/costs/cost_model.hpp"
#include "tests/helpers.hpp"
#include "tools/operations/gemm/tune/winner_pairs.hpp"

namespace tilesmith {
namespace {

class ImaginedGpu final : public CandidateTimer {
 public:
  double time_of(const Case& each) const {
    CostConstants truth;
    truth.line_cycles = 4;
    truth.tile_start_cycles = 1500;
    truth.reduction_launch_microseconds = 4;
    const Tiling tiling = each.tiling();
    const double quirk =
        1 + 0.02 * std::sin(static_cast<double>(std::hash<std::string>()(each.kernel()) % 1000));
    return quirk * (each.parameters.raster_width == 16 ? wide_raster_factor : 1) *
           KernelCost(tiling, truth)
               .estimate(each.problem.profile(), each.parameters.solution(0), largest_workspace, 132)
               .microseconds;
  }

  std::vector<std::string> build(const std::vector<Case>& cases) override {
    for (const Case& each : cases) kernels.insert(each.kernel());
    return {cases.size(), source};
  }
  Outcome try_out(const Case& each, double cutoff) override {
    ++trials;
    if (cutoff > 0 && time_of(each) > cutoff)
      return {.status = Status::skipped, .microseconds = {time_of(each)}};
    if (each.kernel() == too_large) return {.status = Status::failed, .cause = Cause::memory};
    if (each.kernel() == broken) return {Status::failed, "wrong result"};
    return {.status = Status::passed, .microseconds = {time_of(each)}};
  }
  Outcome race(const std::vector<Case>& cases) override {
    Outcome outcome{Status::passed};
    for (const Case& each : cases) outcome.microseconds.push_back(1.1 * time_of(each));
    outcome.microseconds.front() *= first_place_factor;
    return outcome;
  }

  std::string source = "first";
  std::string broken;
  std::string too_large;
  std::set<std::string> kernels;
  double wide_raster_factor = 1;
  double first_place_factor = 1;  // in a race
  int trials = 0;
};

class Searching : public testing::Test {
 protected:
  static Task task_of(Shape shape, bool trans_b = false) {
    return {{.trans_a = true, .trans_b = trans_b, .shape = shape}, {Parameters{}}};
  }

  // Returns the number of new results.
  std::size_t run(const Task& task, const SearchOptions& options = {}) {
    std::vector<TuningResult> known = results_;
    std::erase_if(known, [&](const TuningResult& result) { return result.problem != task.problem; });
    const std::size_t before = results_.size();
    search(task, target_, options, known, gpu_, [&](TuningResult result) {
      result.target = target_.name;
      results_.push_back(result_from(result_line(result)));
    });
    return results_.size() - before;
  }
  std::vector<TuningResult> current() const { return current_results(results_, target_); }
  TuningResult winner() const { return winners(current()).at(0); }

  const Target target_ = find_target("sm_90a");
  ImaginedGpu gpu_;
  std::vector<TuningResult> results_;
};

TEST_F(Searching, AFewTrialsComeNearTheBestOfAll) {
  for (const Shape shape : {Shape{4096, 388, 4096}, {768, 2048, 3072}, {14336, 4, 4096}}) {
    results_.clear();
    const std::vector<Case> all = shortlist(task_of(shape), target_, true);
    EXPECT_LT(run(task_of(shape)), all.size() / 10);
    const auto time_of = [&](const Case& each) { return gpu_.time_of(each); };
    EXPECT_LT(time_of(winner().as_case()), 1.03 * time_of(std::ranges::min(all, {}, time_of)));
    EXPECT_GT(std::ranges::count(results_, Stage::dropped, &TuningResult::stage), 0);
  }
}

TEST_F(Searching, AnExhaustiveSearchTimesEveryCandidateOnceAndChecksItsWinner) {
  const Task task = task_of({512, 512, 64});
  const std::vector<Case> all = shortlist(task, target_, true);
  const auto time_of = [&](const Case& each) { return gpu_.time_of(each); };
  gpu_.broken = std::ranges::min(all, {}, time_of).kernel();
  run(task, {.exhaustive = true});
  std::multiset<Parameters> timed;
  for (const TuningResult& result : results_) {
    if (!result.is_final()) timed.insert(result.parameters);
  }
  const double won = time_of(winner().as_case());
  for (const Case& each : all) {
    EXPECT_EQ(timed.count(each.parameters), 1) << each.description();
    EXPECT_TRUE(each.kernel() == gpu_.broken || won <= time_of(each)) << each.description();
  }
  EXPECT_NE(winner().as_case().kernel(), gpu_.broken);
}

TEST_F(Searching, ItResumesFromAnyPointAndRetimesWhatIsStale) {
  const Task task = task_of({1024, 388, 4096});
  const std::size_t whole = run(task);
  const std::string best = winner().as_case().description();
  EXPECT_EQ(run(task), 0);
  results_.resize(whole / 2);
  EXPECT_EQ(run(task), whole - whole / 2);
  EXPECT_EQ(winner().as_case().description(), best);

  gpu_.source = "changed";
  EXPECT_GT(run(task), whole / 2);
  EXPECT_EQ(winner().source, "changed");
}

TEST_F(Searching, AWinnerThatNowFailsLosesItsPlace) {
  const Task task = task_of({1024, 388, 4096});
  run(task);
  gpu_.broken = winner().as_case().kernel();
  gpu_.source = "changed";
  run(task);
  EXPECT_NE(winner().as_case().kernel(), gpu_.broken);
}

TEST_F(Searching, ALackOfMemoryBansNoKernel) {
  const Task task = task_of({1024, 388, 4096});
  gpu_.too_large = shortlist(task, target_, false).front().kernel();
  run(task);
  EXPECT_NE(winner().as_case().kernel(), gpu_.too_large);
  EXPECT_EQ(failed_kernels(results_, target_), std::set<std::string>{});
}

TEST_F(Searching, ASpentBudgetEndsTheCompilingButStillTunesTheLaunch) {
  SearchOptions options;
  gpu_.wide_raster_factor = 0.95;
  options.spent = [&] { return gpu_.trials / 10.0; };
  run(task_of({1024, 388, 4096}), options);
  EXPECT_LE(gpu_.kernels.size(), 16);
  EXPECT_EQ(winner().parameters.raster_width, 16);
  EXPECT_EQ(winner().stage, Stage::won);
  options.must_stop = [] { return true; };
  EXPECT_EQ(run(task_of({64, 64, 64}), options), 0);
}

TEST_F(Searching, TheFittedModelChoosesBetterOnOtherShapes) {
  for (const Shape shape : {Shape{4096, 4096, 512}, {512, 512, 8192}, {8192, 32, 4096}, {1024, 1024, 1024}})
    run(task_of(shape));
  const Calibration fitted = calibrate(current(), target_);
  EXPECT_NEAR(fitted.constants.line_cycles, 4, 0.7);
  results_.clear();
  for (const Shape shape : {Shape{3000, 200, 2048}, {640, 768, 6000}, {2048, 2048, 256}}) run(task_of(shape));
  const double worst = std::ranges::min(choice_qualities(current(), fitted, target_));
  EXPECT_GT(worst, 0.95);
  EXPECT_GT(worst, std::ranges::min(choice_qualities(current(), {}, target_)));
}

TEST_F(Searching, ThinningKeepsWhatTheHeavyShapeNeeds) {
  Task thin = task_of({8192, 8, 4096});
  thin.calls = 1e6;
  for (const Task& task : {thin, task_of({4096, 4096, 4096}), task_of({512, 512, 512})}) run(task);
  const std::string needed = winners(current()).back().as_case().kernel();
  const Thinned one = keep_best_kernels(current(), 1, target_);
  for (const TuningResult& result : one.results) EXPECT_EQ(result.as_case().kernel(), needed);
  EXPECT_LT(keep_best_kernels(current(), 2, target_).slowdown, one.slowdown);

  run(task_of({512, 512, 512}, true));
  EXPECT_THROW(keep_best_kernels(current(), 1, target_), std::invalid_argument);
}

TEST_F(Searching, APairOfWinnersFavoursNoPlaceAndTimesNoWrongKernel) {
  const std::vector<Case> all = shortlist(task_of({512, 512, 64}), target_, true);
  WinnerPair pair{{all.back(), all.front()}};
  gpu_.first_place_factor = 0.8;
  ASSERT_EQ(time_pair(pair, gpu_), std::nullopt);
  const double truth = gpu_.time_of(all.back()) / gpu_.time_of(all.front());
  EXPECT_GT(truth, 1.5);
  EXPECT_NEAR(time_ratio({&pair, 1}), truth, 1e-9);
  for (const Case& each : pair.winners) {
    gpu_.broken = each.kernel();
    EXPECT_EQ(time_pair(pair, gpu_), each.description() + ": wrong result");
  }
}

TEST_F(Searching, PairsAreWeightedByTheFirstTuningsCalls) {
  const auto winner_at = [&](int n, double calls) {
    const Case each = default_case(task_of({512, n, 64}).problem, {}, target_);
    return TuningResult{.problem = each.problem, .parameters = each.parameters, .calls = calls};
  };
  Pairing pairing = pair_winners({winner_at(8, 3), winner_at(16, 1), winner_at(24, 1)},
                                 {winner_at(32, 1), winner_at(24, 50), winner_at(8, 1)}, target_);
  ASSERT_EQ(pairing.pairs.size(), 2);
  for (const int side : {0, 1}) {
    ASSERT_EQ(pairing.unpaired.at(side).size(), 1);
    EXPECT_EQ(pairing.unpaired.at(side).front().problem.shape.n, side == 0 ? 16 : 32);
  }
  pairing.pairs[0].microseconds = {2, 1};
  pairing.pairs[1].microseconds = {4, 5};
  EXPECT_EQ(time_ratio(pairing.pairs), 1.25);
}

// The shipped results are real times. A change that makes the model misjudge them would misjudge other shapes
// too.
TEST_F(Searching, TheModelStillAgreesWithTheRecordedTimes) {
  Notes notes;
  results_ = read_results(source_folder() / "configs/tuned/h100.jsonl", notes);
  // These were timed without a spacer, which only long products do not feel.
  std::set<std::string> brief;
  for (const TuningResult& result : winners(current())) {
    if (*result.microseconds < 25) brief.insert(result.problem.label());
  }
  std::erase_if(results_, [&](const TuningResult& result) { return brief.contains(result.problem.label()); });
  const Calibration fitted = calibrate(current(), target_);
  double errors = 0;
  const std::vector<TuningResult> best = winners(current());
  for (const TuningResult& result : best) {
    errors += std::abs(
        std::log(default_case(result.problem, result.parameters, target_).estimate / *result.microseconds));
  }
  EXPECT_LT(std::exp(errors / static_cast<double>(best.size())), 1.15);
  for (const double quality : choice_qualities(current(), fitted, target_)) EXPECT_GT(quality, 0.8);
}

}  // namespace
}  // namespace tilesmith
