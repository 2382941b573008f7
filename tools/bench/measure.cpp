#include "tools/bench/measure.hpp"

#include <chrono>

#include "tools/bench/cublaslt.hpp"
#include "tools/harness/timing.hpp"

namespace tilesmith {
namespace {

constexpr u64 workspace_bytes = u64{128} << 20;
constexpr double round_microseconds = 4000;
constexpr double audition_microseconds = 1000;
constexpr int settling_rounds = 8;
constexpr Extent reporting_tile{128, 128};

void require(tsm_status status) {
  if (status != TSM_SUCCESS) throw Error(status, tsm_last_error());
}

// Heuristics are compared in interleaved rounds too, or the card's throttling would choose among them.
std::optional<PeerLaunch> best_peer(const CudaDevice& device, const Rotation& rotation) {
  struct Contender {
    PeerLaunch launch;
    std::unique_ptr<Replay> replay;
    std::vector<double> times;
  };
  std::vector<Contender> contenders;
  for (const PeerLaunch& launch : cublaslt_candidates(rotation.arguments(0))) {
    const auto enqueue = [&](int turn, Stream stream) { launch(rotation.arguments(turn), stream); };
    contenders.push_back(
        {launch, std::make_unique<Replay>(device, rotation.copies(), audition_microseconds, enqueue), {}});
  }
  if (contenders.empty()) return std::nullopt;
  for (int round = 0; round < 5; ++round) {
    for (Contender& contender : contenders) contender.times.push_back(contender.replay->run());
  }
  return std::ranges::min_element(contenders, {}, [](const Contender& each) { return median(each.times); })
      ->launch;
}

double host_microseconds(tsm_library& library, const tsm_gemm_args& args) {
  // Few enough that the queue never fills.
  constexpr int calls = 21;
  std::vector<double> times;
  for (int call = 0; call < calls; ++call) {
    const auto start = std::chrono::steady_clock::now();
    require(tsm_gemm(&library, &args, nullptr));
    times.push_back(
        std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count());
  }
  return median(times);
}

}  // namespace

Measurement measure(tsm_library& library, Oracle& oracle, const Problem& problem, bool with_peer,
                    int rounds) {
  auto& device = dynamic_cast<CudaDevice&>(library.device());
  const CudaDevice::Scope scope(device);
  const Buffer workspace(device, workspace_bytes);
  const auto with_workspace = [&](tsm_gemm_args args) {
    args.workspace = workspace.data();
    args.workspace_size = workspace.bytes();
    return args;
  };
  Measurement result;
  const char* kernel = nullptr;
  const tsm_gemm_args described = with_workspace(problem.arguments());
  require(tsm_gemm_kernel_name(&library, &described, &kernel));
  result.kernel = kernel;

  Fixture fixture(oracle, library, problem, Inputs::random, 1);
  const Rotation our_operands(device, with_workspace(fixture.arguments()));
  Replay ours(device, our_operands.copies(), round_microseconds, [&](int turn, Stream stream) {
    const tsm_gemm_args args = our_operands.arguments(turn);
    require(tsm_gemm(&library, &args, stream));
  });

  const Rotation peer_operands(device, with_workspace(fixture.dense_arguments()));
  std::optional<Replay> peer;
  if (const auto launch = with_peer ? best_peer(device, peer_operands) : std::nullopt) {
    peer.emplace(device, peer_operands.copies(), round_microseconds,
                 [&](int turn, Stream stream) { (*launch)(peer_operands.arguments(turn), stream); });
  } else if (with_peer) {
    result.warnings.emplace_back("cuBLASLt has no algorithm for this shape");
  }

  std::vector<double> our_times;
  std::vector<double> peer_times;
  // The first rounds only bring the card to the clock that it holds under this load. Each side goes first in
  // turn.
  for (int round = -settling_rounds; round < rounds; ++round) {
    if (round == 0) {
      our_times.clear();
      peer_times.clear();
    }
    if (round % 2 == 0) our_times.push_back(ours.run());
    if (peer) peer_times.push_back(peer->run());
    if (round % 2 != 0) our_times.push_back(ours.run());
  }
  result.ours_us = median(our_times);
  if (peer) result.dense_peer_us = median(peer_times);

  const auto complaint_about = [&](Replay& replay) {
    fixture.reset();
    replay.run();
    return fixture.verify(reporting_tile);
  };
  result.complaint = complaint_about(ours);
  if (const auto complaint = peer ? complaint_about(*peer) : std::nullopt) {
    result.warnings.push_back("cuBLASLt disagrees with the reference: " + *complaint);
  }
  result.host_us = host_microseconds(library, our_operands.arguments(0));
  fixture.verify(reporting_tile);  // waits for those calls, before their memory goes
  return result;
}

}  // namespace tilesmith
