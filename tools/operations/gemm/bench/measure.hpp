#pragma once

#include "runtime/api/handle.hpp"
#include "tools/operations/gemm/reference/fixture.hpp"

namespace tilesmith {

struct Measurement {
  std::string kernel;
  double ours_us = 0;
  std::optional<double> dense_peer_us;       // cuBLASLt's best
  std::optional<double> first_heuristic_us;  // cuBLASLt's own choice
  std::optional<double> sparse_peer_us;      // cuSPARSELt's searched plan
  std::optional<double> promoted_us;         // where ours_us is with fast accumulation
  std::optional<double> best_own_us;         // the fastest kernel in the library
  std::optional<double> compression_us;      // tsm_compress24 or tsm_pack, by the host's clock
  std::optional<double> bytes_per_weight;    // of packed weights
  std::string own_times;                     // of each of the library's kernels, briefly
  double first_call_us = 0;  // on the host, with the loading of kernels that no earlier shape used
  double host_us = 0;        // what one tsm_gemm costs the calling thread
  std::optional<std::string> complaint;  // if our result is wrong
  std::vector<std::string> warnings;
};

struct Peers {
  bool cublaslt = false;
  bool cusparselt = false;
  bool own_kernels = false;
};

// Times tsm_gemm and the peers in interleaved rounds, and checks what each of them writes.
Measurement measure(tsm_library& library, Oracle& oracle, Problem problem, Peers peers, int rounds);

// In own_times. The row already tells the types and the layout.
std::string launch_label(const Kernel& kernel, const Division& division);

}  // namespace tilesmith
