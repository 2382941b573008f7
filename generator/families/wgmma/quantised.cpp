// Quantised operands on Hopper. Beside a 16-bit one, threads decode the codes into wgmma's registers. Two of
// e4m3 are multiplied as they are.
#include "generator/families/wgmma/wgmma.hpp"
#include "generator/families/wgmma/wgmma_geometry.hpp"

namespace tilesmith {
namespace {

constexpr int most_quantised_stages = 12;
constexpr int most_consumers = 4;

class QuantisedFamily final : public WgmmaFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return target.runs_warp_specialised() && type.formats.are_quantised();
  }

  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    const std::optional<int> stages = std::exchange(wanted.stages, 2);
    const int local_splits = wanted.local_splits.value_or(1);
    wanted.depth = tsm::quantised::block_k;
    if (!is_fp8(type.a)) {
      wanted.swapped = type.formats.is_quantised(Side::b);
      // With arrivals on a peer's barriers in the loop, ptxas serialises its products.
      wanted.cluster = {1, 1};
    }
    wanted = WgmmaFamily::legalise(type, wanted, target);

    const bool swapped = wanted.swapped.value();
    const int rows = swapped ? wanted.tile->n : wanted.tile->m;
    if (is_fp8(type.a)) {
      // A stage has whole units of scales.
      const int step =
          type.coding(swapped ? Side::a : Side::b).is_by_band ? tsm::band_rows : tsm::quantised::unit_rows;
      int& columns = swapped ? wanted.tile->m : wanted.tile->n;
      columns = round_up(columns, step);
    } else if (rows != 192 && !wanted.ping_pong.value_or(false)) {
      wanted.local_splits =
          std::min(nearest_legal(local_splits, {1, 2, 4}), most_consumers / ceil_div(rows, 128));
    }
    // Each warpgroup has stages of its own.
    const int turns = wanted.local_splits.value_or(1);
    const int fitting =
        stages ? *stages : stages_that_fit(WgmmaGeometry(type, wanted), most_quantised_stages, target);
    wanted.stages = std::max({2, turns, fitting / turns * turns});
    return wanted;
  }

  const Searches& searches(bool /*is_refining*/) const override {
    static const Searches own{
        {"MacroTile", {"256x160", "256x128", "128x256", "128x192", "192x128", "128x128", "256x96", "128x96",
                       "256x64",  "192x64",  "128x64",  "64x128",  "64x64",   "256x32",  "128x32", "64x32",
                       "256x16",  "128x16",  "64x16",   "256x8",   "128x8",   "64x8"}},
        {"DepthU", {"128"}},
        {"LocalSplitU", {"1", "2", "4"}}};
    return own;
  }
};

}  // namespace

const KernelFamily& quantised_family() {
  static const QuantisedFamily family;
  return family;
}

}  // namespace tilesmith
