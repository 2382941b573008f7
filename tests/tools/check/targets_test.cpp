// Every target, in layers: its code is compiled and inspected, and its source runs on the emulator.
#include <fmt/core.h>

#include <boost/algorithm/string/finder.hpp>
#include <boost/algorithm/string/iter_find.hpp>
#include <nlohmann/json.hpp>
#include <regex>

#include "generator/emit/compiler.hpp"
#include "generator/emit/hip_compiler.hpp"
#include "generator/families/cases.hpp"
#include "generator/families/mma/mma_instructions.hpp"
#include "runtime/library/table.hpp"
#include "tests/helpers.hpp"
#include "tools/operations/gemm/reference/oracle.hpp"

namespace tilesmith {
namespace {

class EveryTarget : public ScratchTest, public testing::WithParamInterface<const char*> {
 protected:
  static fs::path configs() { return source_folder() / "configs/targets"; }

  // What a tool from beside the compiler says of each kernel. It takes longer to start than to read them all.
  std::vector<std::string> llvm(const std::string& tool, const std::string& option,
                                const Table& table) const {
    Command command{fs::canonical(hip_compiler()).parent_path() / tool, option};
    for (const Kernel& kernel : table.kernels) command.push_back(path("library") / kernel.code_file);
    const Finished run = run_command(command);
    if (run.status != 0) throw std::runtime_error(run.output);
    std::vector<std::string> parts;
    boost::iter_split(parts, run.output, boost::first_finder(path("library").string()));
    parts.erase(parts.begin());
    return parts;
  }

  void inspect_amd_code(const Kernel& kernel, const std::string& notes, const std::string& assembly) const {
    EXPECT_TRUE(contains(notes, kernel.code_file) && contains(assembly, kernel.code_file));
    for (const auto& [field, value] : {std::pair{"max_flat_workgroup_size", kernel.threads},
                                       {"wavefront_size", target_.wave_size},
                                       {"vgpr_spill_count", 0},
                                       {"group_segment_fixed_size", 0}}) {
      EXPECT_TRUE(std::regex_search(notes, std::regex(fmt::format("{}: +{}\n", field, value)))) << field;
    }
    EXPECT_FALSE(contains(notes, "hidden_"));
    // An interpreter keeps its values in an array, which it indexes at run time.
    const bool interprets = kernel.name.starts_with("interpret_") || kernel.name.ends_with("_EP_any");
    EXPECT_TRUE(interprets || !contains(assembly, "scratch_"));
    if (!kernel.tiling || kernel.tiling->family != Family::mma) return;
    EXPECT_EQ(assembly.find("tensor_load_to_lds") != std::string::npos, kernel.name.ends_with("_TDM3"));
    const MatrixInstruction instruction = matrix_instruction(kernel.tiling->type, target_).value();
    const char* const unit = target_.wave_size == 64 ? (instruction.is_sparse ? "smfmac" : "mfma")
                                                     : (instruction.is_sparse ? "swmmac" : "wmma");
    const std::string sum = name_of(instruction.sum());
    EXPECT_TRUE(contains(assembly, fmt::format("v_{}_{}_16x16x{}", unit, sum, instruction.k)));
  }

  void inspect_ptx(const Kernel& kernel) const {
    const std::string ptx = read_file(path("library") / kernel.portable_file);
    EXPECT_TRUE(contains(ptx, fmt::format(".maxntid {}", kernel.threads)));
    if (!kernel.tiling || kernel.tiling->family != Family::mma) return;
    EXPECT_TRUE(contains(ptx, "cp.async"));
    EXPECT_TRUE(contains(ptx, kernel.tiling->type.formats.are_dense() ? "mma.sync" : "mma.sp"));
  }

  const Target target_ = find_target(GetParam());
};
INSTANTIATE_TEST_SUITE_P(For, EveryTarget,
                         testing::Values("sm_80", "sm_89", "gfx90a", "gfx942", "gfx950", "gfx1100", "gfx1201",
                                         "gfx1250"),
                         [](const auto& run) { return run.param; });

TEST_P(EveryTarget, CodeHasItsMatrixInstructionsAndItsBoundsAndNoSpills) {
  if (std::set<std::string>{"sm_89", "gfx90a", "gfx950", "gfx1100", "gfx1201", "gfx1250"}.contains(
          target_.name)) {
    SKIP_AS_SLOW();
  }
  if (target_.is_amd()) {
    SKIP_WITHOUT_AMD_COMPILER();
  }
  ASSERT_TRUE(ended(
      tilesmith({"generate", configs(), "--target", GetParam(), "--strict", "-o", path("library")}), 0));
  const Table table = read_table(path("library"));
  const auto notes = target_.is_amd() ? llvm("llvm-readelf", "--notes", table) : std::vector<std::string>{};
  const auto assembly = target_.is_amd() ? llvm("llvm-objdump", "-d", table) : std::vector<std::string>{};
  for (std::size_t i = 0; i < table.kernels.size(); ++i) {
    const Kernel& kernel = table.kernels[i];
    SCOPED_TRACE(kernel.name);
    EXPECT_LE(kernel.shared_bytes, target_.shared_bytes);
    target_.is_amd() ? inspect_amd_code(kernel, notes.at(i), assembly.at(i)) : inspect_ptx(kernel);
  }
}

TEST_P(EveryTarget, SourcesPassOnTheEmulator) {
  // These differ from sm_80, gfx942 and gfx1201 chiefly in their matrix instructions.
  const bool has_kin = std::set<std::string>{"sm_89", "gfx90a", "gfx1100"}.contains(target_.name);
  const fs::path own = has_kin && !runs_slow_tests() ? configs() / "portable.yaml" : configs();
  EXPECT_TRUE(ended(check_file(own, {"--target", GetParam(), "--all"}), 0,
                    {"passed on mma", " 0 failed, 0 skipped, 0 rejected"}));
}

TEST_P(EveryTarget, CodePassesOnAGpuThatCanRunIt) {
  SKIP_WITHOUT_GPU();
  const DeviceInfo gpu = open_device("auto")->info();
  if (!gpu.runs(find_target(GetParam()))) GTEST_SKIP() << "the GPU is " << gpu.target;
  EXPECT_TRUE(ended(check_file(configs(), {"--device", "auto", "--target", GetParam(), "--all", "--edges"}),
                    0, {"passed on mma"}));
}

using OtherTargets = ScratchTest;

// Python reads these to generate kernels on demand.
TEST_F(OtherTargets, TheLibrarysConfigsServeThemAll) {
  const Config library = load_configs({source_folder() / "configs/library"});
  for (const Target& target : all_targets()) {
    Config own = library;
    EXPECT_FALSE(expand_cases(own, target).empty()) << target.name;
  }
}

// What the emulator shows of one source holds for every target that has it.
TEST_F(OtherTargets, SomeHaveTheVerySourcesOfAnother) {
  const auto sources = [](const char* name, const Target& sized_like) {
    Target target = find_target(name);
    target.multiprocessors = sized_like.multiprocessors;
    target.shared_bytes = sized_like.shared_bytes;
    Config config = load_configs({source_folder() / "configs/targets"});
    std::set<std::string> all;
    for (const Case& each : expand_cases(config, target)) all.insert(each.plan(target).values);
    return all;
  };
  for (const auto& [name, other] : {std::pair{"sm_86", "sm_89"},
                                    {"sm_120", "sm_89"},
                                    {"sm_100", "sm_80"},
                                    {"gfx1151", "gfx1100"},
                                    {"gfx1200", "gfx1201"}})
    EXPECT_EQ(sources(name, find_target(other)), sources(other, find_target(other))) << name;
}

TEST_F(OtherTargets, ThoseAndTheOlderCdnaCompileADenseAndASparseKernelWithoutSpills) {
  const char* const yaml =
      "Problems: [{DataType: bf16, Sparse: [none, A], M: 107, N: 53, K: 150, LdMultiple: 16, Parameters: "
      "{MacroTile: "
      "64x32, DepthU: 64, GlobalSplitU: 1}}]";
  EXPECT_TRUE(ended(check(yaml, {"--target", "gfx908"}), 0, {"2 passed on mma"}));  // its bf16 is its own
  for (const char* const name :
       {"sm_86", "sm_100", "sm_120", "gfx908", "gfx90a", "gfx1151", "gfx1200", "gfx1250"}) {
    const Target target = find_target(name);
    if (target.is_amd()) {
      SKIP_WITHOUT_AMD_COMPILER();
    }
    Config config = load(yaml);
    const Templates templates;
    for (const Case& each : expand_cases(config, target)) {
      const KernelSource source = templates.source_for(target, templates.render({each.plan(target)}).front());
      const CompiledCode compiled = compile(each.kernel(), source, target);
      EXPECT_FALSE(compiled.code.empty());
      EXPECT_EQ(performance_warnings(compiled.log), std::vector<std::string>{}) << name;
    }
  }
}

TEST_F(OtherTargets, ReductionsAcrossWavesGiveTheSameBitsAtEachSizeAndOptimisationLevel) {
  const fs::path config = source_folder() / "configs/targets/block_reductions.yaml";
  const Target target = find_target("gfx942");
  Config loaded = load_configs({config});
  std::set<int> sizes;
  for (const Case& each : expand_cases(loaded, target)) {
    EXPECT_EQ(each.parameters.local_splits, 4);
    sizes.insert(each.plan(target).kernel.threads);
  }
  EXPECT_EQ(sizes, (std::set{256, 512, 1024}));
  EXPECT_TRUE(
      ended(check_file(config, {"--target", "gfx942", "--opt-levels", "0,3"}), 0, {"6 passed, 0 failed"}));
}

TEST_F(OtherTargets, AReductionAcrossWavesWithoutItsBarrierIsCaught) {
  plant("include/tsm/epilogue/warp_staging.h", "Block::splits > 1 ? sync_block() : sync_warp()",
        "sync_warp()");
  EXPECT_TRUE(ended(check_file(source_folder() / "configs/targets/block_reductions.yaml",
                               {"--target", "gfx942", "--shard", "1/6"}),
                    1, {"shared memory"}));
}

// Whole and ragged tiles, a tail of K, and plain and fused output, in the loop that preloads its fragments.
TEST_F(OtherTargets, AmperesLongLoopTakesEveryEdge) {
  const std::string config =
      "Problems: [{DataType: f16, Transpose: [TN, NT], M: [136, 131], N: 72, K: 300, LdMultiple: 8, Beta: "
      "[0, 1], "
      "Parameters: {MacroTile: 64x64, DepthU: 32, GlobalSplitU: 1}}]";
  EXPECT_TRUE(ended(check(config, {"--target", "sm_80"}), 0, {"8 passed"}));
  plant("include/tsm/operands/dense_copied.h", " && is_inside)", ")");
  EXPECT_TRUE(ended(check(config, {"--target", "sm_80", "--shard", "1/8"}), 1, {"global memory"}));
}

TEST_F(OtherTargets, TheReferenceCompilesForEachVendor) {
  for (const char* const target : {"sm_90a", "sm_80", "gfx942", "gfx1201"}) {
    if (find_target(target).is_amd()) {
      SKIP_WITHOUT_AMD_COMPILER();
    }
    EXPECT_FALSE(compile_oracle(Templates(), find_target(target)).empty());
  }
}

TEST_F(OtherTargets, SomeOfTensilesFilesPassUnchangedWithTheTilesThatTheyAskFor) {
  if (!fs::exists(tensile_configs())) GTEST_SKIP() << "needs " << tensile_configs();
  for (const auto& [name, target] : {std::pair{"tensilelite/lsu_i8.yaml", "gfx942"},
                                     {"gfx1250/spmm_tdm_f16_transposes.yaml", "gfx1250"}}) {
    const Finished run =
        check_file(tensile_configs() / name, {"--target", target, "--sample", "20", "--max-work", "100M"});
    EXPECT_TRUE(ended(run, 0, {"passed on mma"}));
    EXPECT_FALSE(std::regex_search(run.output, std::regex("MacroTile .* is moved"))) << run.output;
  }
}

}  // namespace
}  // namespace tilesmith
