#pragma once

#include "tools/harness/fixture.hpp"

namespace tilesmith {

struct Measurement {
  std::string kernel;
  double ours_us = 0;
  std::optional<double> dense_peer_us;   // cuBLASLt's best
  double host_us = 0;                    // what one tsm_gemm costs the calling thread
  std::optional<std::string> complaint;  // if our result is wrong
  std::vector<std::string> warnings;
};

// Times tsm_gemm and the peer in interleaved rounds, and checks what each of them wrote while it was timed.
Measurement measure(tsm_library& library, Oracle& oracle, const Problem& problem, bool with_peer, int rounds);

}  // namespace tilesmith
