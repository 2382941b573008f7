// AMD's main loop: its results on the emulator, what it cannot do without, and its machine code.
#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "generator/emit/hip_compiler.hpp"
#include "generator/families/target.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

// gfx1250 loses a switch of register banks that comes straight after an s_setreg. And clang 22 misplaces one
// that follows a barrier, unless it sees only one piece of assembly.
void expect_sound_bank_switches(const std::vector<std::string>& lines) {
  const auto is_unsound = [](const std::string& first, const std::string& second) {
    const auto has = [](const std::string& line, const char* word) {
      return line.find(word) != std::string::npos;
    };
    return (has(first, "s_setreg") && has(second, "s_set_vgpr_msb")) ||
           (has(first, "s_barrier_signal") && !has(second, "s_barrier_wait"));
  };
  EXPECT_TRUE(std::ranges::adjacent_find(lines, is_unsound) == lines.end());
}

class AmdLoop : public ScratchTest {
 protected:
  static fs::path every_way() { return source_folder() / "configs/amd/main_loop.yaml"; }
  static fs::path mx() { return source_folder() / "configs/amd/mx.yaml"; }

  Finished check_those_with(const std::string& target, const std::string& tag) const {
    return check_file(every_way(), {"--target", target, "--filter", tag});
  }

  // By name.
  std::map<std::string, nlohmann::json> inspected(const fs::path& config, const std::string& target,
                                                  const std::string& names = "mma_*") const {
    const Finished made = tilesmith({"generate", config, "--target", target, "--strict", "-o", path(target)});
    if (made.status != 0) throw std::runtime_error(made.output);
    const auto all =
        nlohmann::json::parse(tilesmith({"inspect", path(target), names, "--json", "--asm"}).output);
    std::map<std::string, nlohmann::json> kernels;
    for (const nlohmann::json& kernel : all.at("kernels")) kernels[kernel.at("name")] = kernel;
    return kernels;
  }

  // Of llvm-mca's cycles for the main loop, in which the matrix unit is busy.
  double matrix_share(const nlohmann::json& kernel) const {
    std::string loop;
    for (const std::string line : kernel.at("assembly")) {
      if (line.starts_with("> ")) loop += line.substr(2) + "\n";
    }
    const Finished run = run_command(
        {fs::canonical(hip_compiler()).parent_path() / "llvm-mca", "--json", "-mtriple=amdgcn-amd-amdhsa",
         "-mcpu=" + kernel.at("target").get<std::string>(), file("loop.s", loop)});
    const auto all = nlohmann::json::parse(run.output);
    const nlohmann::json& region = all.at("CodeRegions").at(0);
    const nlohmann::json& units = all.at("TargetInfo").at("Resources");
    const auto matrix_unit = std::find(units.begin(), units.end(), "HWXDL") - units.begin();
    double pressure = 0;  // the sum over all instructions comes last
    for (const nlohmann::json& use : region.at("ResourcePressureView").at("ResourcePressureInfo")) {
      if (use.at("ResourceIndex") == matrix_unit) pressure = use.at("ResourceUsage");
    }
    const nlohmann::json& summary = region.at("SummaryView");
    return summary.at("Iterations").get<double>() * pressure / summary.at("TotalCycles").get<double>();
  }
};

TEST_F(AmdLoop, EveryWayPassesOnTheEmulator) {
  for (const char* const target : {"gfx950", "gfx1250"})
    EXPECT_TRUE(ended(check_file(every_way(), {"--target", target, "--all"}), 0, {"14 passed, 0 failed"}));
}

TEST_F(AmdLoop, EveryWayCompilesToItsInstructions) {
  SKIP_AS_SLOW();
  SKIP_WITHOUT_AMD_COMPILER();
  for (const auto& [target, instructions] :
       {std::pair{"gfx950", std::vector{"v_mfma_f32_32x32x16_f16", "v_smfmac_f32_32x32x16_f16", "offen lds",
                                        "ds_read_b64_tr_b16", "v_perm_b32"}},
        {"gfx1250", {"tensor_load_to_lds", "s_barrier_wait 0xfffd", "ds_load_tr16_b128"}}}) {
    std::string code;
    for (const auto& [name, kernel] : inspected(every_way(), target)) code += kernel.at("assembly").dump();
    for (const char* const instruction : instructions)
      EXPECT_NE(code.find(instruction), std::string::npos) << instruction;
  }
}

TEST_F(AmdLoop, TheLargeKernelsKeepTheirInstructionCountsAndTheirShareOfTheMatrixUnit) {
  SKIP_WITHOUT_AMD_COMPILER();
  if (!contains(hip_compiler_version(find_target("gfx942")), "version 22."))
    GTEST_SKIP() << "the counts are clang 22's";
  struct Limit {
    const char* layout;
    double instructions;  // at most, for each matrix instruction
    double share = 0;
  };
  const std::map<std::string, std::vector<Limit>> limits{
      {"gfx942", {{"TN", 1.5, 0.92}, {"NT", 2.2, 0.88}, {"NN", 1.9, 0.88}, {"SN", 2.3, 0.85}}},
      {"gfx950", {{"TN", 1.9, 0.92}, {"NT", 2.4, 0.88}}},
      {"gfx1201", {{"TN", 2.9}}},
      {"gfx1250", {{"TN", 4.6}}}};
  for (const auto& [target, own] : limits) {
    std::vector<std::string> sizes;
    for (const Limit& limit : own)
      sizes.push_back(limit.layout[0] == 'S' ? "{Sparse: A, Transpose: TN}"
                                             : fmt::format("{{Transpose: {}}}", limit.layout));
    const auto kernels =
        inspected(file("large.yaml",
                       fmt::format("Problems: [{{DataType: f16, M: 4096, N: 4096, K: 4096, Sizes: [{}]}}]",
                                   fmt::join(sizes, ", "))),
                  target);
    for (const Limit& limit : own) {
      const auto& [name, kernel] = *kernels.lower_bound(fmt::format("mma_f16_f16_{}", limit.layout));
      SCOPED_TRACE(fmt::format("{} {}", target, name));
      const nlohmann::json& loop = kernel.at("main_loop");
      EXPECT_EQ(loop.at("branches"), 1);
      if (target == "gfx1250") expect_sound_bank_switches(kernel.at("assembly"));
      EXPECT_LE(loop.at("before_first_matrix"), 24);
      EXPECT_LE(loop.at("total"), limit.instructions * loop.at("matrix").get<double>());
      if (limit.share > 0) {
        EXPECT_GE(matrix_share(kernel), limit.share);
      }
    }
  }
}

TEST_F(AmdLoop, DirectLoadsAreAwaitedOnceAndOnlyWhenDue) {
  SKIP_WITHOUT_AMD_COMPILER();
  if (!contains(hip_compiler_version(find_target("gfx950")), "version 22."))
    GTEST_SKIP() << "the waits are clang 22's";
  const auto kernels =
      inspected(file("direct.yaml",
                     "Problems: [{DataType: f16, Transpose: TN, M: 4096, N: 4096, K: 4096, "
                     "Parameters: {DirectToLds: 1, MacroTile: 128x128, DepthU: 32, Stages: 4}}]"),
                "gfx950");
  std::vector<std::string> waits;
  for (const std::string line : kernels.begin()->second.at("assembly")) {
    if (line.starts_with("> ") && contains(line, "vmcnt")) waits.push_back(line);
  }
  ASSERT_EQ(waits.size(), 1);
  EXPECT_TRUE(contains(waits[0], "vmcnt(8)"));  // two k-blocks of four loads
}

TEST_F(AmdLoop, LargeKernelsThatConvertTheirOperandsDoNotSpill) {
  SKIP_WITHOUT_AMD_COMPILER();
  EXPECT_EQ(inspected(file("converted.yaml",
                           "Problems: [{M: 4096, N: 4096, K: 4096, Transpose: TN, "
                           "Sizes: [{DataType: e4m3}, {DataType: f16, Sparse: A}]}]"),
                      "gfx1100")
                .size(),
            2);
}

TEST_F(AmdLoop, ASparseKernelReadsOnlyAsFarAheadAsItsRegistersAllow) {
  SKIP_WITHOUT_AMD_COMPILER();
  const fs::path config =
      file("ahead.yaml",
           "Problems: [{DataType: i8, DestDataType: i8, Sparse: A, Transpose: TN, M: 4096, N: 4096, "
           "K: 4096, Parameters: {MacroTile: 256x256, DepthU: 128, MatrixInstM: 32, MIWaveGroup: 4x2, "
           "PrefetchLocalRead: 2}}]");
  EXPECT_EQ(inspected(config, "gfx942").size(), 1);
}

TEST_F(AmdLoop, MxOperandsPassOnTheEmulator) {
  for (const char* const target : {"gfx950", "gfx1250"}) {
    EXPECT_TRUE(ended(check_file(mx(), {"--target", target, "--all"}), 0, {"10 passed on mx", " 0 failed"}));
  }
  EXPECT_TRUE(ended(check_file(mx(), {"--target", "gfx942", "--shard", "1/10"}), 0, {"1 passed on mma"}));
}

TEST_F(AmdLoop, EightBitCodesMustTakeTheOrderOfFourBitOnes) {
  plant("include/tsm/operands/amd/mx_reader.h", "0x6024", "0x6420");
  EXPECT_TRUE(ended(check_file(mx(), {"--target", "gfx950", "--filter", "K=512*e3m2"}), 1, {"1 failed"}));
}

TEST_F(AmdLoop, LargeMxKernelsHaveTheNativeInstructionAndNoSpills) {
  SKIP_WITHOUT_AMD_COMPILER();
  const fs::path config = file("large.yaml",
                               "Problems: [{DataType: bf16, Transpose: TN, M: 4096, N: 4096, K: 4096, "
                               "CodesA: mxfp4, CodesB: [mxfp4, e2m3]}]");
  for (const auto& [target, instruction] : {std::pair{"gfx950", "v_mfma_scale_f32_16x16x128_f8f6f4"},
                                            {"gfx1250", "v_wmma_scale_f32_16x16x128_f8f6f4"}}) {
    const auto kernels = inspected(config, target, "mx_*");
    EXPECT_EQ(kernels.size(), 2);
    for (const auto& [name, kernel] : kernels) {
      EXPECT_TRUE(contains(kernel.at("assembly").dump(), instruction)) << name;
      EXPECT_EQ(kernel.at("main_loop").at("branches"), 1) << name;
      EXPECT_LE(kernel.at("main_loop").at("total"),
                (contains(target, "950") ? 10 : 24) * kernel.at("main_loop").at("matrix").get<int>())
          << name;
    }
  }
}

TEST_F(AmdLoop, ASingleStageNeedsItsSecondBarrier) {
  plant("include/tsm/mainloops/amd/interleaved.h", "return sync_block();", "return;");
  EXPECT_TRUE(ended(check_those_with("gfx950", "K=320*_S1_MI32"), 1, {"missing barrier"}));
}

TEST_F(AmdLoop, DirectLoadsAndMovesMustBeAwaited) {
  plant("include/tsm/mainloops/amd/stage_ring.h", "wait<greater(Stages - 2, 0)>();", "wait<Stages - 1>();");
  EXPECT_TRUE(ended(check_those_with("gfx950", "K=320*_S3_DTL1"), 1, {"before its wait"}));
  EXPECT_TRUE(ended(check_those_with("gfx1250", "K=320*_S3_CD2x2_TDM3"), 1, {"before its wait"}));
}

TEST_F(AmdLoop, NoLoadMayPassTheEndOfAnOperandWithShortLines) {
  plant("include/tsm/operands/amd/dense_buffered.h", "* size >= width;", "* size >= 0;");
  EXPECT_TRUE(ended(check_those_with("gfx950", "DataType=f32*K=33"), 1, {"out-of-bounds"}));
}

// A real buffer reaches 2 GiB, which would take the harness too long to fill.
TEST_F(AmdLoop, OperandsBeyondTheReachOfABufferAreFetchedPieceByPiece) {
  plant("include/tsm/arch/host/buffers.h", "nowhere = 1U << 31;", "nowhere = 1U << 13;");
  EXPECT_TRUE(ended(check_those_with("gfx950", "f16_NS_"), 0, {"2 passed"}));
}

}  // namespace
}  // namespace tilesmith
