#include <nlohmann/json.hpp>

#include "generator/families/family.hpp"

namespace tilesmith {
namespace {

using Json = nlohmann::json;

constexpr int most_stages = 4;
constexpr int least_warps = 4;
constexpr int most_warps = 8;  // more would leave each too few registers

// One operand's part of a stage. The padding puts a warp's reads of one fragment into different banks.
struct Slice {
  Slice(int rows, int depth, bool is_k_major, int element_bytes)
      : k_major(is_k_major),
        pitch(k_major ? depth + 4 : rows + 32 / element_bytes),
        elements(pitch * (k_major ? rows : depth)) {}

  Json values() const { return {{"k_major", k_major}, {"pitch", pitch}, {"elements", elements}}; }

  bool k_major;
  int pitch;
  int elements;
};

struct MmaGeometry {
  MmaGeometry(const ProblemType& type, const Parameters& chosen)
      : element_bytes(bytes_of(type.input)),
        tile(chosen.tile.value()),
        warp{std::min(tile.m, is_complex(type.input) ? 32 : 64),
             std::min(tile.n, is_complex(type.input) ? 16 : 32)},
        a(tile.m, chosen.depth.value(), type.a_k_major(), element_bytes),
        b(tile.n, chosen.depth.value(), type.b_k_major(), element_bytes) {
    while (warps() < least_warps) (warp.m > warp.n ? warp.m : warp.n) /= 2;
  }

  int warps() const { return tile.area() / warp.area(); }
  int staging_pitch() const { return warp.m + tsm::run_length; }
  int shared_bytes(int stages) const {
    return element_bytes * std::max(stages * (a.elements + b.elements), warps() * 8 * staging_pitch());
  }

  int element_bytes;
  Extent tile;
  Extent warp;
  Slice a;
  Slice b;
};

class MmaFamily final : public KernelFamily {
 public:
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.tile = {nearest_legal(wanted.tile->m, {32, 64, 128}),
                   nearest_legal(wanted.tile->n, {16, 32, 64, 128})};
    // Deeper stages would unroll into more loads than there are registers.
    wanted.depth = std::min(nearest_legal(wanted.depth.value(), {8, 16, 32, 64}), 256 / bytes_of(type.input));
    wanted.cluster.reset();
    wanted.swapped.reset();
    wanted.ping_pong.reset();
    wanted.cluster_splits.reset();
    if (!wanted.stages) wanted.stages = stages_that_fit(MmaGeometry(type, wanted), most_stages, target);
    return wanted;
  }

  const Rule* broken_rule(const ProblemType& type, const Parameters& chosen,
                          const Target& target) const override {
    const MmaGeometry geometry(type, chosen);
    if (geometry.warps() > most_warps) return &registers_rule;
    return geometry.shared_bytes(chosen.stages.value()) > target.shared_bytes ? &shared_memory_rule : nullptr;
  }

  Tiling tiling(const ProblemType& type, const Parameters& chosen) const override {
    return {Family::mma, type.as_stored(), chosen.tile.value(), chosen.depth.value(), chosen.stages.value()};
  }

  KernelPlan plan(const ProblemType& type, const Parameters& chosen) const override {
    const MmaGeometry geometry(type, chosen);
    const Kernel kernel{kernel_name(type, chosen), 32 * geometry.warps(),
                        geometry.shared_bytes(chosen.stages.value()), tiling(type, chosen)};
    const Json values{{"name", kernel.name},
                      {"input", name_of(type.input)},
                      {"grouped", type.grouped},
                      {"threads", kernel.threads},
                      {"stages", chosen.stages.value()},
                      {"depth", chosen.depth.value()},
                      {"tile", {{"m", geometry.tile.m}, {"n", geometry.tile.n}}},
                      {"warp", {{"m", geometry.warp.m}, {"n", geometry.warp.n}}},
                      {"a", geometry.a.values()},
                      {"b", geometry.b.values()},
                      {"staging_pitch", geometry.staging_pitch()}};
    return {kernel, "mma.cu.j2", values.dump()};
  }
};

}  // namespace

const KernelFamily& mma_family() {
  static const MmaFamily family;
  return family;
}

}  // namespace tilesmith
