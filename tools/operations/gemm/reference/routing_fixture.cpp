#include "tools/operations/gemm/reference/routing_fixture.hpp"

#include <numeric>
#include <random>

namespace tilesmith {
namespace {

Buffer uploaded(Device& device, const std::vector<int>& values) {
  Buffer buffer(device, std::max<std::size_t>(values.size(), 1) * sizeof(int));
  if (!values.empty()) device.copy(buffer.data(), values.data(), values.size() * sizeof(int), nullptr);
  return buffer;
}

// Unevenly, a third of the experts get nothing, and one gets half of all.
int drawn_expert(std::mt19937_64& random, Routing routing, u64 experts) {
  const u64 any = random() % experts;
  if (routing == Routing::random) return static_cast<int>(any);
  return static_cast<int>(random() % 2 == 0 || any % 3 == 0 ? experts / 2 : any);
}

}  // namespace

RoutingFixture::RoutingFixture(Device& device, const Problem& problem, u64 seed) {
  if (!problem.is_routed()) return;
  const auto [m, n, k, batch] = problem.shape;
  std::mt19937_64 random(seed);
  std::vector<int> experts(batch > 0 ? n : 0);
  std::vector<int> ends(batch);
  for (int& expert : experts) ++ends[expert = drawn_expert(random, problem.routing, batch)];
  std::ranges::sort(experts);
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  ends_ = uploaded(device, ends);
  experts_ = uploaded(device, experts);
  if (!problem.is_gathered) return;
  // Those just outside B stand for zeros.
  std::vector<int> sources(n);
  for (int& source : sources) source = static_cast<int>(random() % (n + 2)) - 1;
  sources_ = uploaded(device, sources);
}

void RoutingFixture::add_to(tsm_gemm_args& args) const {
  args.ends = ends_.data();
  args.gather = sources_.data();
  args.gather_n = args.gather != nullptr ? args.n : 0;
}

}  // namespace tilesmith
