// inspect, and the same figures in a report. The kernels are among those that other tests compile.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "generator/emit/compiler.hpp"
#include "generator/families/target.hpp"
#include "generator/library/results.hpp"
#include "tests/helpers.hpp"
#include "tools/machine_code/disassemblers.hpp"
#include "tools/machine_code/inspection.hpp"

namespace tilesmith {
namespace {

bool has_disassembler(Vendor vendor) {
  try {
    return !find_disassembler(vendor).instructions.empty();
  } catch (const MissingDisassembler&) {
    return false;
  }
}

#define SKIP_WITHOUT_DISASSEMBLER(vendor) \
  if (!has_disassembler(vendor)) GTEST_SKIP() << how_to_get_disassembler(vendor)

class Inspect : public ScratchTest {
 protected:
  static constexpr const char* wgmma_name = "wgmma_f16_f32_TN_MT64x64_DU64_S8_CD1x1";
  static constexpr const char* wgmma_block =
      "DestDataType: f32, Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1}";
  static constexpr const char* mma_block = "Parameters: {MacroTile: 96x32, DepthU: 16}";

  fs::path library(const std::string& targets, const std::string& block,
                   const std::string& name = "library") const {
    const fs::path config = file(
        "config.yaml",
        "Problems: [{DataType: f16, Transpose: TN, M: 107, N: 53, K: 150, LdMultiple: 16, " + block + "}]");
    const Finished run = tilesmith({"generate", config, "--target", targets, "-o", path(name)});
    if (run.status != 0) throw std::runtime_error(run.output);
    return path(name);
  }

  static nlohmann::json kernels(const fs::path& of, const std::string& pattern) {
    const nlohmann::json all =
        nlohmann::json::parse(tilesmith({"inspect", of, pattern, "--json", "--asm"}).output);
    EXPECT_EQ(all.at("version"), 1);
    return all.at("kernels");
  }

  static Finished without_nvidias_tools(Command arguments) {
    arguments.insert(arguments.begin(), {"env", "TILESMITH_CUDA_TOOLS=/nonexistent", built_program()});
    return run_command(arguments);
  }

  // The kinds add up, and the assembly marks as many.
  static void expect_consistent(const nlohmann::json& kernel) {
    SCOPED_TRACE(kernel.at("name"));
    const nlohmann::json& loop = kernel.at("main_loop");
    int sum = 0;
    for (const auto& [kind, name] : names(InstructionKind{})) sum += loop.at(std::string(name)).get<int>();
    EXPECT_EQ(loop.at("total"), sum);
    const std::vector<std::string> lines = kernel.at("assembly");
    EXPECT_EQ(std::ranges::count_if(lines, [](const auto& line) { return line.starts_with(">  "); }), sum);
    EXPECT_LT(sum, lines.size() * 3 / 4) << "that is the loop of tiles";
    EXPECT_GT(kernel.at("registers").at("vector"), 0);
    EXPECT_GT(kernel.at("occupancy").at("blocks"), 0);
  }
};

TEST_F(Inspect, AWgmmaKernelsLoopIsOneKBlockOfItsConsumer) {
  SKIP_WITHOUT_DISASSEMBLER(Vendor::nvidia);
  const nlohmann::json found = kernels(library("sm_90a", wgmma_block), "_f16_f32_");
  ASSERT_EQ(found.size(), 2);
  for (const nlohmann::json& kernel : found) expect_consistent(kernel);
  const nlohmann::json& wgmma = found[0];
  EXPECT_EQ(wgmma.at("name"), wgmma_name);
  EXPECT_EQ(wgmma.at("main_loop").at("matrix"), 64 / 16);
  EXPECT_EQ(wgmma.at("main_loop").at("mnemonics").at("HGMMA.64x64x16.F32"), 64 / 16);
  EXPECT_EQ(wgmma.at("main_loop").at("global_loads"), 0);
  EXPECT_TRUE(wgmma.at("registers").at("scalar").is_null());
  EXPECT_EQ(wgmma.at("spills").at("scratch_bytes"), 0);
  EXPECT_EQ(wgmma.at("occupancy").at("limited_by"), nlohmann::json{"shared memory"});
  const nlohmann::json& simt = found[1].at("main_loop");
  EXPECT_EQ(simt.at("matrix"), 0);
  EXPECT_EQ(simt.at("barriers"), 2);
  EXPECT_TRUE(simt.at("before_first_matrix").is_null());
}

// Where ptxas takes the loop as divergent, each product needs four such moves, and waits for them.
TEST_F(Inspect, AWgmmaLoopKeepsItsDescriptorsInUniformRegisters) {
  SKIP_WITHOUT_DISASSEMBLER(Vendor::nvidia);
  const nlohmann::json found = kernels(
      library("sm_90a",
              "Parameters: {MacroTile: 128x64, DepthU: 64, ClusterDim: 1x1, PingPong: [false, true]}"),
      "wgmma");
  ASSERT_EQ(found.size(), 2);
  for (const nlohmann::json& kernel : found) {
    const nlohmann::json& loop = kernel.at("main_loop");
    EXPECT_LE(loop.at("mnemonics").value("R2UR", 0), loop.at("matrix")) << kernel.at("name");
  }
}

TEST_F(Inspect, ABundleShowsEachTargetOfBothVendors) {
  SKIP_WITHOUT_DISASSEMBLER(Vendor::nvidia);
  SKIP_WITHOUT_DISASSEMBLER(Vendor::amd);
  const fs::path bundle = path("all.tsm");
  ASSERT_TRUE(ended(tilesmith({"bundle", library("sm_80,gfx942,gfx1201", mma_block), "-o", bundle}), 0));
  std::set<std::string> targets;
  for (const nlohmann::json& kernel : kernels(bundle, "MMA_*tn")) {
    expect_consistent(kernel);
    targets.insert(kernel.at("target").get<std::string>());
    const nlohmann::json& loop = kernel.at("main_loop");
    for (const char* kind : {"matrix", "global_loads", "shared_reads"}) EXPECT_GT(loop.at(kind), 0) << kind;
    EXPECT_LT(loop.at("before_first_matrix"), loop.at("total"));
    EXPECT_EQ(kernel.at("registers").at("accumulator").is_number(), kernel.at("target") == "gfx942");
    EXPECT_EQ(kernel.at("registers").at("scalar").is_number(), kernel.at("target") != "sm_80");
  }
  EXPECT_EQ(targets, (std::set<std::string>{"sm_80", "gfx942", "gfx1201"}));
  EXPECT_TRUE(
      ended(without_nvidias_tools({"inspect", bundle, "--target", "gfx942"}), 0,
            {"gfx942: resources", "accum.", "reduce_f32_f16", "gfx942: instructions in the main loop"}));
  EXPECT_TRUE(ended(tilesmith({"inspect", bundle, "--target", "gfx950"}), 2,
                    {"no kernels for gfx950, only for", "gfx1201"}));
}

TEST_F(Inspect, SpillsAreCountedForBothVendors) {
  SKIP_WITHOUT_DISASSEMBLER(Vendor::nvidia);
  SKIP_WITHOUT_DISASSEMBLER(Vendor::amd);
  // 1024 threads leave each of them too few registers for 200 values.
  const std::string text = R"(
    extern "C" __attribute__((global)) BOUND void spilling(volatile float* memory) {
      float values[200];
      _Pragma("unroll") for (int i = 0; i < 200; ++i) values[i] = memory[i];
      _Pragma("unroll") for (int i = 0; i < 200; ++i) memory[i] = values[199 - i];
    })";
  for (const auto& [name, bound] : {std::pair{"sm_80", "__launch_bounds__(1024)"},
                                    {"gfx942", "__attribute__((amdgpu_flat_work_group_size(1024, 1024)))"}}) {
    const std::string source = fmt::format("#define BOUND {}\n{}", bound, text);
    const Target& target = find_target(name);
    file("code", compile("spilling", {source, {}, digest(source)}, target).code);
    const Table table{.target = name,
                      .kernels = {{.name = "spilling", .threads = 1024, .code_file = "code"}}};
    const Resources resources = inspect_kernels({path(""), table}, false).at(0).code.resources;
    EXPECT_GT(resources.scratch_bytes, 200) << name;
    EXPECT_EQ(resources.vector_spills > 0, target.is_amd());
    EXPECT_EQ(resources.registers, target.is_amd() ? 128 : 64);
  }
}

TEST_F(Inspect, BadInputAndMissingToolsAreNamed) {
  const fs::path folder = library("sm_90a", wgmma_block);
  EXPECT_TRUE(ended(tilesmith({"inspect", folder, "wgmma_f16_f32_TN_MT64x64_DU64_S7_CD1x1"}), 2,
                    {"has no kernel whose name holds", fmt::format("did you mean {}?", wgmma_name)}));
  EXPECT_TRUE(ended(tilesmith({"inspect", path("absent")}), 2, {"absent"}));
  EXPECT_TRUE(ended(tilesmith({"inspect", path("config.yaml")}), 2, {"neither a library's folder nor"}));
  EXPECT_TRUE(ended(without_nvidias_tools({"inspect", folder}), 2, {"no nvdisasm", "nvidia-cuda-nvdisasm"}));
  const std::string code = read_table(folder).kernels.front().code_file;
  write_file(folder / code, "not code");
  EXPECT_TRUE(ended(tilesmith({"inspect", folder}), 2, {code, "damaged"}));
}

TEST_F(Inspect, AReportHasTheSameFiguresAndNamesStayText) {
  SKIP_WITHOUT_DISASSEMBLER(Vendor::nvidia);
  const fs::path bundle = path("<script>kernels");
  ASSERT_TRUE(ended(tilesmith({"bundle", library("sm_90a", wgmma_block), "-o", bundle}), 0));
  ASSERT_TRUE(ended(tilesmith({"report", bundle, "-o", path("page.html")}), 0));
  const std::string page = read_file(path("page.html"));
  EXPECT_TRUE(contains(page, "Kernels: &lt;script&gt;kernels"));
  EXPECT_FALSE(contains(page, "<script"));
  const nlohmann::json loop = kernels(bundle, wgmma_name).at(0).at("main_loop");
  EXPECT_TRUE(contains(page, fmt::format(R"({}<td class="number">{}<td class="number">4<)", wgmma_name,
                                         loop.at("total").get<int>())));
}

TEST_F(Inspect, AReportKeepsItsResultsWithoutTheDisassemblerOrTheLibrary) {
  const fs::path folder = library("sm_90a", wgmma_block);
  const Command command{"report", folder, "-o", path("page.html")};
  append_result(
      folder / "results.jsonl",
      {{.shape = {64, 64, 64}}, {Family::wgmma, Extent{64, 64}, 64}, "sm_90a", "some GPU", "", "", 3});
  EXPECT_TRUE(ended(without_nvidias_tools(command), 0, {"nvidia-cuda-nvdisasm"}));
  for (const char* part : {"some GPU", "no nvdisasm"})
    EXPECT_TRUE(contains(read_file(path("page.html")), part));
  write_file(folder / "table.json", "{");
  EXPECT_TRUE(ended(tilesmith(command), 0, {"the kernels are not shown", "table.json"}));
  EXPECT_TRUE(contains(read_file(path("page.html")), "some GPU"));
  fs::remove(folder / "results.jsonl");
  EXPECT_TRUE(ended(tilesmith(command), 2, {"table.json"}));
}

}  // namespace
}  // namespace tilesmith
