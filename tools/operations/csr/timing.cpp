#include "tools/operations/csr/timing.hpp"

namespace tilesmith {

CsrContender contender_on(CsrFixture& fixture, csr::Plan& plan) {
  fixture.analyse(plan);
  const bool is_whole = fixture.problem().operation == csr::Operation::spgemm;
  return {plan.suite().kernels().back().name(),
          [&, is_whole] {
            if (!is_whole) fixture.analyse(plan);
          },
          [&, is_whole](int /*turn*/, Stream stream) {
            if (is_whole) fixture.analyse(plan, stream);
            fixture.run(plan, stream);
          }};
}

std::vector<double> time_waiting(const Gpu& gpu, const std::vector<std::function<void()>>& actions,
                                 int rounds) {
  const auto finish = [&] {
    gpu.graphs().check(gpu.graphs().wait_for_stream(nullptr), "finish the GPU's work");
  };
  finish();
  std::vector<std::vector<double>> times(actions.size());
  for (std::size_t turn = 0; turn < rounds * actions.size(); ++turn) {
    const std::size_t next = (turn + turn / actions.size()) % actions.size();
    times[next].push_back(microseconds_of([&] {
      actions[next]();
      finish();
    }));
  }
  std::vector<double> medians(times.size());
  std::ranges::transform(times, medians.begin(), median);
  return medians;
}

std::vector<double> time_contenders(Gpu& gpu, csr::Operation operation,
                                    const std::vector<CsrContender>& contenders, int rounds,
                                    double microseconds) {
  if (operation == csr::Operation::spgemm) {
    std::vector<std::function<void()>> calls;
    calls.reserve(contenders.size());
    for (const CsrContender& each : contenders) calls.emplace_back([&each] { each.launch(0, nullptr); });
    return time_waiting(gpu, calls, rounds);
  }
  const Spacer spacer(gpu);
  std::vector<std::unique_ptr<Replay>> replays;
  replays.reserve(contenders.size());
  for (const CsrContender& each : contenders)
    replays.push_back(std::make_unique<Replay>(spacer, 1, microseconds, each.launch));
  const int settling_rounds = std::min(rounds / 2, 8);
  return time_in_turns(replays, rounds, settling_rounds);
}

}  // namespace tilesmith
