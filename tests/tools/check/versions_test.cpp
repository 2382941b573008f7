// The drivers and compilers that tilesmith leans on: too old a one is named, and the allowed ones work.
#include <fmt/core.h>

#include "runtime/library/table.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class Versions : public ScratchTest {
 protected:
  static Finished with(Command environment, const Command& more, const Command& arguments) {
    environment.insert(environment.end(), more.begin(), more.end());
    environment.push_back(built_program());
    environment.insert(environment.end(), arguments.begin(), arguments.end());
    return run_command(environment);
  }

  fs::path small_config() const {
    return file("config.yaml",
                "Problems: [{DataType: f16, Transpose: TN, M: 8, N: 8, K: 64, Parameters: {MacroTile: 64x64, "
                "DepthU: 64, ClusterDim: 1x1, GlobalSplitU: 1}}]");
  }
};

TEST_F(Versions, AnOldDriverIsRefusedOnOpening) {
  EXPECT_TRUE(
      ended(with(with_double(), {"DOUBLE_VERSION=12080"}, {"check", small_config(), "--device", "cuda"}), 2,
            {"the driver is for CUDA 12.8, but tilesmith needs CUDA 13.0"}));
  EXPECT_TRUE(ended(
      with(with_double("hip"), {"DOUBLE_VERSION=50422803"}, {"check", small_config(), "--device", "hip"}), 2,
      {"HIP is of ROCm 5.4, but tilesmith needs 5.5"}));
}

TEST_F(Versions, Rocm60RunsKernelsWithoutHiddenArgumentsAndRefusesOthers) {
  SKIP_WITHOUT_AMD_COMPILER();
  Command check{"check", small_config(), "--device", "hip", "--failures", path("failures")};
  EXPECT_TRUE(ended(with(with_double("hip"), {"DOUBLE_VERSION=60032830"}, check), 0, {"1 passed"}));
  plant("include/tsm/arch/hip/basic.h", "packet->block_size[0]", "__builtin_amdgcn_workgroup_size_x()");
  check.insert(check.end(), {"--templates", path("templates")});
  EXPECT_TRUE(contains(with(with_double("hip"), {"DOUBLE_VERSION=60032830"}, check).output,
                       "a hidden argument that ROCm 6.0 does not know"));
}

TEST_F(Versions, AnOldClangIsNamedBeforeItCompilesAnything) {
  for (const auto& [version, target, least] : {std::tuple{18, "gfx942", 19}, {19, "gfx950", 20}}) {
    const fs::path clang =
        file("clang", fmt::format("#!/bin/sh\necho 'AMD clang version {}.0.0git'\n", version));
    fs::permissions(clang, fs::perms::owner_all);
    EXPECT_TRUE(ended(with({"env"}, {"TILESMITH_HIP_COMPILER=" + clang.string()},
                           {"generate", small_config(), "--target", target, "-o", path("library")}),
                      2,
                      {fmt::format("is clang {}, but {} needs clang {} or later", version, target, least)}));
  }
}

TEST_F(Versions, DoctorCompilesEachFamilyAndRunsAKernel) {
  EXPECT_TRUE(ended(
      with(with_double(), {}, {"doctor"}), 0,
      {"one each of bf16x6, bitmap, csr, dmma, mma, quantised, simt, thin, transposing, wgmma for sm_90a",
       "gave the right answer", "\nnvdisasm ", "\nllvm-objdump "}));
}

TEST_F(Versions, DoctorFailsIfAKernelDoesNotCompile) {
  plant("include/tsm/operands/copies.h", "namespace tsm {", "#error planted\nnamespace tsm {");
  fs::create_directories(path("bin"));
  fs::create_directories(path("share/tilesmith"));
  fs::copy(built_program(), path("bin"));
  fs::rename(path("templates"), path("share/tilesmith/templates"));
  EXPECT_TRUE(
      ended(run_command({path("bin/tilesmith"), "doctor"}), 1, {"FAILED: cannot compile mma", "planted"}));
}

class Nvrtc : public Versions, public testing::WithParamInterface<const char*> {};
INSTANTIATE_TEST_SUITE_P(The, Nvrtc, testing::Values("oldest", "newest"),
                         [](const auto& run) { return run.param; });

TEST_P(Nvrtc, CompilesEveryFamilyAndHelper) {
  // The other tests compile with a version that differs from it only by patches.
  if (GetParam() == std::string("oldest")) {
    SKIP_AS_SLOW();
  }
  const fs::path folder = built_program("") / "../nvrtc" / GetParam() / "nvidia/cu13/lib";
  if (!fs::exists(folder)) GTEST_SKIP() << "needs the wheels that `tools/setup test` fetches";
  std::string preload = "LD_PRELOAD=";
  for (const fs::path& file : fs::directory_iterator(folder)) {
    if (file.string().find(".alt.") == std::string::npos && file.string().find(".so.") != std::string::npos)
      preload += file.string() + ":";
  }
  // A cache of its own, since NVRTC does not tell its patch level.
  const Command environment{"env", preload, "TILESMITH_CACHE=" + (folder / "cache").string()};
  const fs::path config = file("config.yaml", R"(Problems:
  - {Transpose: TN, M: 64, N: 64, K: 64, Parameters: {MacroTile: 64x64, ClusterDim: 1x1, GlobalSplitU: 1},
     Sizes: [{DataType: f16, Sparse: [none, A, unstructured]}, {DataType: f64}]}
  - {DataType: f32, M: 64, N: 64, K: 64, Parameters: {Family: [bf16x6, dmma], MacroTile: 64x32, ClusterDim: 1x1}}
  - {DataType: tf32, Transpose: NT, M: 64, N: 64, K: 64, Parameters: {Family: transposing, MacroTile: 64x32, ClusterDim: 1x1}}
  - {DataType: f16, CodesA: int4, Transpose: TN, M: 64, N: 16, K: 128, Parameters: {MacroTile: 64x16}}
  - {DataType: f16, M: 4, N: 4, K: 4, Parameters: {MacroTile: 4x4}}
  - {Operation: [SpMV, SpMM, SpGEMM], DataType: f32, IndexBits: 32, Parameters: {WorkGroupSize: 256, ItemsPerThread: 4}}
)");
  ASSERT_TRUE(
      ended(with(environment, {}, {"generate", config, "--target", "sm_90a", "-o", path("hopper")}), 0));
  std::set<Family> families;
  for (const Kernel& kernel : read_table(path("hopper")).kernels) {
    if (kernel.tiling) families.insert(kernel.tiling->family);
  }
  families.insert(Family::mx);  // only AMD has it
  EXPECT_EQ(families.size(), names(Family{}).size());
  const std::string text = read_file(config);
  file("config.yaml", text.substr(0, text.rfind("  - {Operation")));
  ASSERT_TRUE(
      ended(with(environment, {}, {"generate", config, "--target", "sm_80", "-o", path("ampere")}), 0));

  // The PTX names its compiler, which must be the wheel's and not the toolkit's.
  const std::string ptx =
      read_file(path("ampere") / read_table(path("ampere")).kernels.front().portable_file);
  EXPECT_TRUE(contains(ptx, "\n.version 9.0\n")) << "the least driver takes no later one";
  for (const fs::path& entry : fs::directory_iterator(folder / "../../..")) {
    const std::string name = entry.stem();
    if (entry.extension() == ".dist-info") {
      EXPECT_TRUE(contains(ptx, "V" + name.substr(name.rfind('-') + 1)));
    }
  }
}

}  // namespace
}  // namespace tilesmith
