#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"

namespace tilesmith {
namespace {

int sum_registers(const ProblemType& type, int columns) {
  return tsm::run_length * columns * bytes_of(type.sum()) / 4;
}

// As many as leave a thread its registers. Each K-major row has an address of its own.
int resident_blocks(const ProblemType& type, const Parameters& chosen) {
  const int columns = chosen.tile->n;
  if (chosen.epilogue_kernel == EpilogueKernel::interpreted) return 2;
  if (columns <= 2) return 4;
  return sum_registers(type, columns) > 32 && type.k_major(Side::a) && type.k_major(Side::b) ? 2 : 3;
}

class ThinFamily final : public KernelFamily {
 public:
  bool takes(const ProblemType& type, const Target& /*target*/) const override {
    return type.formats.are_dense() && type.has_one_rectangle();
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& /*target*/) const override {
    int columns = std::min(nearest_legal(wanted.tile->n, {1, 2, 4, 8}), 4 * bytes_of(type.a));
    while (sum_registers(type, columns) > 64) columns /= 2;
    const int lanes = nearest_legal(wanted.local_splits.value_or(1), {1, 4, 32});
    // A thread has some 64 registers for loads in flight, and a piece of 16 bytes for each row and column.
    const int pieces = columns > 4 || sum_registers(type, columns) > 32 ? 1 : 2;
    wanted.tile = {tsm::run_length, columns};
    wanted.depth = lanes * pieces * 16 / bytes_of(type.a);
    wanted.local_splits = lanes;
    wanted.stages = wanted.cluster_splits = wanted.prefetch_mib = std::nullopt;
    wanted.swapped = wanted.ping_pong = wanted.stream_k = wanted.cache_hints = std::nullopt;
    wanted.cluster.reset();
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& /*type*/, const Parameters& /*chosen*/,
                          const Target& /*target*/) const override {
    return nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    return {.family = Family::thin,
            .type = type.as_stored(),
            .tile = chosen.tile.value(),
            .depth = chosen.depth.value(),
            .local_splits = chosen.local_splits.value_or(1),
            .resident_blocks = resident_blocks(type, chosen)};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen,
                  const Target& /*target*/) const override {
    const Tiling own = tiling(type, chosen);
    const auto operand = [&](Side side) {
      return nlohmann::json{{"type", name_of(type.element(side))}, {"k_major", type.stored_k_major(side)}};
    };
    const Kernel kernel{kernel_name(type, chosen), Tiling::thin_threads, 0, own};
    const nlohmann::json values{{"name", kernel.name},
                                {"threads", kernel.threads},
                                {"resident_threads", kernel.threads * own.resident_blocks},
                                {"lanes", own.local_splits},
                                {"columns", own.tile.n},
                                {"depth", own.depth},
                                {"sum", name_of(type.sum())},
                                {"output", name_of(type.output)},
                                {"a", operand(Side::a)},
                                {"b", operand(Side::b)}};
    return {kernel, "gemm/thin.cu.j2", values.dump()};
  }

  const Searches& searches(bool is_refining) const override {
    static const Searches first{{"MacroTile", {"4x1", "4x2", "4x4", "4x8"}},
                                {"DepthU", {"64"}},
                                {"ClusterDim", {"1x1"}},
                                {"PingPong", {"false"}},
                                {"ClusterSplitU", {"1"}},
                                {"LocalSplitU", {"1", "4", "32"}},
                                {"StreamK", {"false"}}};
    static const Searches then{{"LocalSplitU", {"1", "4", "32"}},
                               {"GlobalSplitU", {"1", "4", "16", "64", "256", "auto"}}};
    return is_refining ? then : first;
  }
};

}  // namespace

const KernelFamily& thin_family() {
  static const ThinFamily family;
  return family;
}

}  // namespace tilesmith
