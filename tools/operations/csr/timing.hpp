// Times contending ways to one CSR product, in turns.
#pragma once

#include "tools/harness/timing.hpp"
#include "tools/operations/csr/fixture.hpp"

namespace tilesmith {

struct CsrContender {
  std::string name;
  std::function<void()> analyse;  // what later calls reuse; nothing for SpGEMM, whose launch is all of it
  Replay::Enqueue launch;
};

// Analyses once, and is named after the kernels that this chose. Both must outlive it.
CsrContender contender_on(CsrFixture& fixture, csr::Plan& plan);

// Each one's median by the host's clock, for work that waits for the device.
std::vector<double> time_waiting(const Gpu& gpu, const std::vector<std::function<void()>>& actions,
                                 int rounds);

// Each one's median: by the host's clock for SpGEMM, and else from graphs of about `microseconds`, with
// the spacer.
std::vector<double> time_contenders(Gpu& gpu, csr::Operation operation,
                                    const std::vector<CsrContender>& contenders, int rounds,
                                    double microseconds);

}  // namespace tilesmith
