// The families whose producers rewrite each stage before wgmma multiplies it.
#include "generator/families/wgmma/wgmma.hpp"
#include "tsm/operands/slab_layout.h"

namespace tilesmith {
namespace {

class PreparedFamily : public WgmmaFamily {
 public:
  bool interleaves_halves(const ProblemType& /*type*/, const Parameters& /*wanted*/) const override {
    return false;
  }

 protected:
  static bool is_plain(const ProblemType& type) {
    return type.formats.are_dense() && type.has_one_rectangle();
  }

  // A stage has one line of K, and whole patches.
  Parameters in_patches(const ProblemType& type, Parameters wanted, const Target& target) const {
    for (const Side side : both_sides) {
      int& rows = side == Side::a ? wanted.tile->m : wanted.tile->n;
      if (wanted.family == Family::bf16x6 || !type.k_major(side)) rows = round_up(rows, tsm::patch_rows);
    }
    wanted.depth = tsm::patch_line_bytes / bytes_of(type.a);
    wanted.cluster_splits.reset();
    return WgmmaFamily::legalise(type, wanted, target);
  }

  static Searches with_tiles(const std::vector<std::string>& tiles) {
    return {{"MacroTile", tiles}, {"DepthU", {"64"}}, {"ClusterSplitU", {"1"}}};
  }
};

class TransposingFamily final : public PreparedFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return WgmmaFamily::takes(type, target) && is_plain(type) && type != type.as_stored();
  }

  // tf32 needs no patches on the left.
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    const Side left = type.k_major(Side::a) ? Side::b : Side::a;
    if (!wanted.swapped && type.a == DataType::tf32 && wanted.tile->along(left) % tsm::band_rows == 0)
      wanted.swapped = left == Side::b;
    return in_patches(type, wanted, target);
  }

  const Searches& searches(bool /*is_refining*/) const override {
    static const Searches all =
        with_tiles({"128x256", "256x128", "128x192", "192x128", "128x128", "128x96", "96x128", "128x64",
                    "64x128", "64x64", "128x32", "32x128", "64x32", "32x64", "64x16", "16x64"});
    return all;
  }
};

class Bf16x6Family final : public PreparedFamily {
 public:
  bool takes(const ProblemType& type, const Target& target) const override {
    return target.runs_warp_specialised() && type.a == DataType::f32 && is_plain(type);
  }

  // A consumer has one band, and two sets of its sums.
  Parameters legalise(const ProblemType& type, Parameters wanted, const Target& target) const override {
    wanted.tile = {nearest_legal(wanted.tile->m, {64, 128}),
                   nearest_legal(wanted.tile->n, {32, 64, 96, 128})};
    wanted.swapped = false;
    wanted.ping_pong = wanted.tile->m == 64;
    return in_patches(type, wanted, target);
  }

  const Searches& searches(bool /*is_refining*/) const override {
    static const Searches all = with_tiles({"128x128", "128x96", "128x64", "64x64", "128x32"});
    return all;
  }
};

}  // namespace

const KernelFamily& transposing_family() {
  static const TransposingFamily family;
  return family;
}

const KernelFamily& bf16x6_family() {
  static const Bf16x6Family family;
  return family;
}

}  // namespace tilesmith
