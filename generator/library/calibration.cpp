#include "generator/library/calibration.hpp"

#include <fmt/core.h>

#include <cmath>

#include "runtime/model/costs/cost_model.hpp"

namespace tilesmith {
namespace {

constexpr int rounds = 24;
constexpr double level_weight = 0.2;
constexpr double nudge = 1.02;
constexpr double hopeless =
    2;  // candidates slower than this many times the best teach nothing about a choice

// How much evidence it takes to move a value, and how far it may go.
struct Prior {
  double weight;
  double most_factor;
};
constexpr Prior constant_prior{0.02, 6};
constexpr Prior pace_prior{5, 1.3};

struct Sample {
  Tiling* tiling;
  CallProfile call;
  Solution solution;
  double log_time;
};

// The times of one problem that were taken in the same way.
using Contest = std::vector<Sample>;

class Fit {
 public:
  Fit(const std::vector<TuningResult>& results, const Target& target)
      : multiprocessors_(target.multiprocessors) {
    std::map<std::pair<std::string, bool>, Contest> contests;
    for (const TuningResult& result : results) {
      if (!result.microseconds) continue;
      multiprocessors_ = result.multiprocessors.value_or(multiprocessors_);
      const Case each = result.as_case();
      Tiling* const tiling = &tilings.try_emplace(each.kernel(), each.tiling()).first->second;
      contests[{describe(settings_of(each.problem)), result.is_final()}].push_back(
          {tiling, each.problem.profile(), each.parameters.solution(0), std::log(*result.microseconds)});
    }
    for (auto& [key, contest] : contests) {
      if (contest.size() > 1) contests_.push_back(std::move(contest));
    }
  }

  void drop_hopeless() {
    for (Contest& contest : contests_) {
      const double limit = best_of(contest) + std::log(hopeless);
      std::erase_if(contest, [&](const Sample& sample) { return sample.log_time > limit; });
    }
  }

  std::vector<double> qualities() const {
    std::vector<double> qualities;
    for (const Contest& contest : contests_) {
      const auto chosen =
          std::ranges::min_element(contest, {}, [&](const Sample& sample) { return predict(sample); });
      qualities.push_back(std::exp(best_of(contest) - chosen->log_time));
    }
    return qualities;
  }

  // One Gauss-Newton step in the logarithm of a constant.
  void improve(double CostConstants::*member) {
    const std::vector<double> before = errors();
    constants.*member *= nudge;
    const std::vector<double> after = errors();
    constants.*member /= nudge;
    Slope slope;
    for (std::size_t i = 0; i < before.size(); ++i) slope.add(before[i], after[i]);
    slope.move(constants.*member, CostConstants{}.*member, constant_prior);
  }

  // The same for every kernel's pace at once. Each is a small part of its contests, whose means hardly move.
  void improve_paces() {
    const std::vector<double> before = errors();
    std::map<Tiling*, Slope> slopes;
    auto error = before.begin();
    for (const Contest& contest : contests_) {
      for (const Sample& sample : contest) {
        const double plain = predict(sample);
        sample.tiling->pace *= nudge;
        slopes[sample.tiling].add(*error, *error + predict(sample) - plain);
        sample.tiling->pace /= nudge;
        ++error;
      }
    }
    for (const auto& [tiling, slope] : slopes) slope.move(tiling->pace, 1, pace_prior);
  }

  CostConstants constants;
  std::map<std::string, Tiling> tilings;

 private:
  struct Slope {
    double gradient = 0;
    double curvature = 0;

    void add(double error, double nudged_error) {
      const double derivative = (nudged_error - error) / std::log(nudge);
      gradient += derivative * error;
      curvature += derivative * derivative;
    }
    void move(double& value, double usual, Prior prior) const {
      const double step = -(gradient + prior.weight * std::log(value / usual)) / (curvature + prior.weight);
      value = std::clamp(value * std::exp(std::clamp(step, -0.2, 0.2)), usual / prior.most_factor,
                         usual * prior.most_factor);
    }
  };

  static double best_of(const Contest& contest) {
    return std::ranges::min_element(contest, {}, &Sample::log_time)->log_time;
  }

  double predict(const Sample& sample) const {
    return std::log(KernelCost(*sample.tiling, constants)
                        .estimate(sample.call, sample.solution, largest_workspace, multiprocessors_)
                        .microseconds);
  }

  // Of each sample, less most of the mean of its contest.
  std::vector<double> errors() const {
    std::vector<double> errors;
    for (const Contest& contest : contests_) {
      double total = 0;
      for (const Sample& sample : contest) total += errors.emplace_back(predict(sample) - sample.log_time);
      for (double& error : std::span(errors).last(contest.size()))
        error -= (1 - level_weight) * total / static_cast<double>(contest.size());
    }
    return errors;
  }

  int multiprocessors_;
  std::vector<Contest> contests_;
};

// So that the last bits of a logarithm do not change a table.
double tidy(double value) { return std::stod(fmt::format("{:.4g}", value)); }

const SurveyedGpu* surveyed_gpu_of(const std::vector<TuningResult>& results) {
  if (results.empty()) return nullptr;
  const auto* const found = std::ranges::find(surveyed_gpus, results.front().gpu, &SurveyedGpu::name);
  return found != surveyed_gpus.end() ? found : nullptr;
}

}  // namespace

Calibration calibrate(const std::vector<TuningResult>& current, const Target& target) {
  // A survey's times far outnumber a tuning's. It leaves only the paces of the families that it lacks.
  const SurveyedGpu* const surveyed = target.has_wgmma ? surveyed_gpu_of(current) : nullptr;
  std::vector<TuningResult> evidence = current;
  std::erase_if(evidence, [&](const TuningResult& result) {
    return surveyed != nullptr && result.parameters.family == Family::wgmma;
  });
  Fit fit(evidence, target);
  fit.drop_hopeless();
  if (surveyed != nullptr) fit.constants = fit.constants.with_memory(surveyed->memory_bytes_per_microsecond);
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, member] : cost_constant_names) {
      if (surveyed == nullptr) fit.improve(member);
    }
    // The constants go first, since only they carry over to kernels that were not timed.
    if (round >= rounds / 2) fit.improve_paces();
  }
  Calibration calibration;
  if (surveyed == nullptr && !current.empty()) {
    calibration.gpu = current.front().gpu;
    for (const auto& [name, member] : cost_constant_names)
      calibration.constants.*member = tidy(fit.constants.*member);
  }
  for (const auto& [kernel, tiling] : fit.tilings) calibration.paces[kernel] = tidy(tiling.pace);
  return calibration;
}

std::vector<double> choice_qualities(const std::vector<TuningResult>& current, const Calibration& calibration,
                                     const Target& target) {
  std::vector<TuningResult> brief = current;
  std::erase_if(brief, std::mem_fn(&TuningResult::is_final));
  Fit fit(brief, target);
  fit.constants = calibration.constants;
  if (const SurveyedGpu* surveyed = surveyed_gpu_of(current); surveyed != nullptr && target.has_wgmma)
    fit.constants = fit.constants.with_memory(surveyed->memory_bytes_per_microsecond);
  for (auto& [kernel, tiling] : fit.tilings) tiling.pace = calibration.pace_of(kernel);
  return fit.qualities();
}

}  // namespace tilesmith
