#include <bit>

#include "generator/config/codecs.hpp"

namespace tilesmith {
namespace {

template <class Value>
Field<Parameters> parameter(const Codec<Value>& codec, std::optional<Value> Parameters::*member) {
  return field(or_else("auto", codec), member);
}

Codec<Extent> tiles() {
  Codec<Extent> codec = extents(8, 512);
  codec.legal += "; or 4x1, 4x2, 4x4 or 4x8";
  codec.parse = [of_block = codec.parse, any = extents(1, 8).parse](std::string_view text) {
    const std::optional<Extent> tile = any(text);
    return tile && is_thin_tile(*tile) && std::has_single_bit<unsigned>(tile->n) ? tile : of_block(text);
  };
  return codec;
}

// Tiles differ in kind by how many warpgroups and bands share their rows.
std::string tile_feature(const Problem& /*problem*/, const Parameters& chosen) {
  if (is_multistage(chosen.family.value()) || chosen.family == Family::dmma) {
    return chosen.tile->m == chosen.tile->n  ? "square tile"
           : chosen.tile->m > chosen.tile->n ? "tall tile"
                                             : "wide tile";
  }
  if (chosen.family == Family::bitmap) return fmt::format("tile of {} rows", chosen.tile->m);
  if (!has_matrix_instructions(chosen.family.value()))
    return fmt::format("tile {}x{}", chosen.tile->m, chosen.tile->n);
  return fmt::format("tile of {} rows", chosen.swapped.value() ? chosen.tile->n : chosen.tile->m);
}

std::string depth_feature(const Problem& problem, const Parameters& chosen) {
  if (chosen.family == Family::thin || reads_codes(chosen.family.value())) return "";  // it is not free
  if (!is_only_for_hopper(chosen.family.value())) return fmt::format("DepthU {}", chosen.depth.value());
  return fmt::format("DepthU of {} bytes", chosen.depth.value() * bytes_of(problem.input));
}

std::string stages_feature(const Problem& /*problem*/, const Parameters& chosen) {
  return !chosen.stages ? "" : chosen.stages == 2 ? "2 stages" : "over 2 stages";
}

std::string cluster_feature(const Problem& /*problem*/, const Parameters& chosen) {
  if (!chosen.cluster) return "";
  const auto [m, n] = *chosen.cluster;
  return m * n == 1 ? "no cluster" : n == 1 ? "cluster along M" : m == 1 ? "cluster along N" : "2-D cluster";
}

std::string swap_feature(const Problem& problem, const Parameters& chosen) {
  if (!chosen.swapped || !problem.formats.are_dense() || (problem.is_quantised() && !is_fp8(problem.input)))
    return "";
  return *chosen.swapped ? "swapped operands" : "unswapped operands";
}

std::string split_feature(const Problem& /*problem*/, const ParametersInEffect& chosen) {
  if (!chosen.splits || chosen.stream_k) return "";
  return chosen.division.splits > 1 ? "GSU > 1" : "GSU 1";
}

std::string stream_k_feature(const Problem& /*problem*/, const ParametersInEffect& chosen) {
  return chosen.stream_k && chosen.division.workers > 0 ? "stream-K" : "";
}

template <class Value>
Feature if_unusual(std::optional<Value> Parameters::*member, const std::string& name) {
  return [=](const Problem& /*problem*/, const Parameters& chosen) { return chosen.*member ? name : ""; };
}

std::string raster_feature(const Problem& /*problem*/, const Parameters& chosen) {
  return chosen.raster_width == 1 ? "plain tile order" : "tiles in raster groups";
}

std::string prefetch_feature(const Problem& /*problem*/, const Parameters& chosen) {
  return chosen.prefetch_mib == 0 ? "no prefetch" : "";
}

std::vector<Key<Parameters>> source_keys() {
  return {
      {"Family",
       "The kind of kernel. `auto` is `wgmma`, `mma`, `bitmap`, `quantised` or `mx`, whichever takes the "
       "type. `transposing`, `bf16x6`, `dmma` and `thin` stand beside it where they are faster",
       parameter(names_of<Family>(), &Parameters::family),
       {"auto", "auto", "auto", "auto", "auto", "auto", "simt", "simt", "transposing", "transposing",
        "bf16x6", "dmma"},
       nullptr},
      {"MacroTile",
       "The part of D that one block computes. One of 4 rows is a thread's, and asks for `thin`",
       parameter(tiles(), &Parameters::tile),
       {"64x64", "64x40", "128x32", "128x128", "32x128", "192x48", "48x192", "256x16", "16x256", "64x128",
        "128x64", "4x1", "4x8"},
       tile_feature,
       "MT",
       {"128x256", "256x128", "256x192", "192x256", "128x224", "224x128", "128x208", "208x128", "128x192",
        "192x128", "128x176", "176x128", "96x64",   "128x160", "160x128", "128x128", "128x96",  "96x128",
        "64x256",  "256x64",  "128x64",  "64x128",  "112x64",  "48x128",  "32x128",  "128x32",  "64x64",
        "48x64",   "32x64",   "64x32",   "128x16",  "16x128",  "64x16",   "16x64",   "128x8",   "64x8"}},
      {"DepthU",
       "The logical K of one pipeline stage. The searched values are for 16-bit types; others get as many "
       "bytes, and targets but `sm_90a` half as many",
       parameter(integers(1, 1024), &Parameters::depth),
       {"8", "16", "32", "64", "128", "256", "512"},
       depth_feature,
       "DU",
       {"64", "128", "256"}},
      {"Stages",
       "Pipeline stages. `auto` is as many as fit, up to 8, or 12 on `bitmap` and `quantised`, 4 on `mma`, "
       "and 2 on AMD. "
       "Only there can it be 1",
       parameter(integers(1, 16), &Parameters::stages),
       {"2", "auto"},
       stages_feature,
       "S",
       {},
       {"3", "4"}},
      {"ClusterDim",
       "Blocks along M and N that share their loads by multicast",
       parameter(extents(1, 16), &Parameters::cluster),
       {"1x1", "2x1", "1x2", "2x2", "4x1", "1x4"},
       cluster_feature,
       "CD",
       {"1x1", "2x1", "1x2"}},
      {"SwapOperands",
       "Makes B the instruction's left operand, whose rows come in 64s. A 2:4 operand is always the left one",
       parameter(booleans(), &Parameters::swapped),
       {"false", "true"},
       swap_feature,
       "SWAP"},
      {"PingPong",
       "Two consumers take turns at whole tiles of 64 or 128 rows, so that each one's epilogue runs under "
       "the other's products",
       parameter(booleans(), &Parameters::ping_pong),
       {"false", "true"},
       if_unusual(&Parameters::ping_pong, "ping-pong"),
       "PP",
       {"false", "true"},
       {},
       "false"},
      {"ClusterSplitU",
       "Blocks of a cluster that share one tile's K, and add their sums through shared memory",
       parameter(integers(1, 8), &Parameters::cluster_splits),
       {"1", "1", "1", "1", "1", "1", "2", "4"},
       if_unusual(&Parameters::cluster_splits, "K split in a cluster"),
       "CSU",
       {"1", "2", "4", "8"},
       {},
       "1"},
  };
}

Key<Parameters> local_split_key() {
  return {"LocalSplitU",
          "Sets of warps in an `mma`, `bitmap` or `quantised` block that share its K, and add their sums "
          "through shared "
          "memory. On `thin`, 1, 4 or 32 lanes that share a tile's K",
          parameter(integers(1, most_local_splits), &Parameters::local_splits),
          {"1", "1", "1", "1", "2", "32"},
          if_unusual(&Parameters::local_splits, "K split in a block"),
          "LSU",
          {},
          {},
          "1"};
}

Key<Parameters> epilogue_kernel_key() {
  return {"EpilogueKernel",
          "How the kernel computes [the problem's epilogue](epilogues.md#kernels). `auto` is `compiled` for "
          "an `Epilogue`",
          parameter(names_of<EpilogueKernel>(), &Parameters::epilogue_kernel),
          {"general", "compiled", "interpreted"},
          [](const Problem& problem, const Parameters& chosen) -> std::string {
            if (chosen.is_general()) return problem.epilogue.empty() ? "" : "a second pass";
            return name_of(*chosen.epilogue_kernel) + " epilogue";
          },
          "EP",
          {"general", "compiled"},
          {},
          "general"};
}

std::vector<Key<Parameters>> launch_keys() {
  const Codec<bool> tensile_modes = words<bool>(
      {{false, {"false", "0", "no", "off"}}, {true, {"true", "1", "2", "3", "4", "5", "yes", "on"}}});
  return {
      {"GlobalSplitU",
       "Blocks that share one tile's K; never more than K has k-blocks or the workspace holds. `auto` asks "
       "the "
       "cost model at each "
       "call",
       parameter(integers(1, 4096), &Parameters::splits),
       {"1", "3"},
       split_feature,
       "",
       {"1", "2", "4", "8", "auto"}},
      {"WorkGroupMapping",
       "Tiles are visited in raster groups this many clusters wide along N, for reuse in L2. `auto` is 8",
       parameter(integers(1, 1024), &Parameters::raster_width),
       {"1", "2"},
       raster_feature,
       "",
       {},
       {"1", "4", "16"}},
      {"StreamK",
       "The tiles of a last, partial wave are shared by k-blocks among all multiprocessors, and added in the "
       "order of K. Tensile's modes 1 to 5 are all this",
       parameter(tensile_modes, &Parameters::stream_k),
       {"false", "true"},
       stream_k_feature,
       "",
       {"false", "true"},
       {},
       "false"},
      {"DependentLaunch",
       "A kernel sets itself up while the one before it finishes",
       parameter(booleans(), &Parameters::dependent_launch),
       {"true", "true", "false"},
       if_unusual(&Parameters::dependent_launch, "no dependent launch"),
       "",
       {},
       {"false"},
       "true"},
      {"CacheHints",
       "A matrix of over 24 MiB that passes through once leaves L2 first",
       parameter(booleans(), &Parameters::cache_hints),
       {"true", "true", "false"},
       if_unusual(&Parameters::cache_hints, "no cache hints"),
       "",
       {},
       {"false"},
       "true"},
      {"EarlyPrefetch",
       "The most MiB of A and B that a kernel for `sm_90a` brings to L2 while it waits for the one before. "
       "`auto` is 8 "
       "if M or N is at most 128, else 4",
       parameter(integers(0, 32), &Parameters::prefetch_mib),
       {"auto", "auto", "0", "16"},
       prefetch_feature},
  };
}

}  // namespace

const std::vector<Key<Parameters>>& parameter_keys() {
  static const std::vector<Key<Parameters>> keys = [] {
    std::vector<Key<Parameters>> all = source_keys();
    all.push_back(local_split_key());
    std::ranges::copy(amd_keys(), std::back_inserter(all));
    all.push_back(epilogue_kernel_key());
    std::ranges::move(launch_keys(), std::back_inserter(all));
    return all;
  }();
  return keys;
}

}  // namespace tilesmith
