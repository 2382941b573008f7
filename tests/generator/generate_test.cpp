#include "generator/library/results.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class Generate : public ScratchTest {
 protected:
  static std::string config(const std::string& parameters) {
    return "Problems:\n  - {DataType: f16, Transpose: TN, M: 64, N: 64, K: 256,\n     Parameters: "
           "{ClusterDim: 1x1, " +
           parameters + "}}\n";
  }

  std::map<fs::path, std::string> library_files() const {
    std::map<fs::path, std::string> files;
    for (const auto& entry : fs::recursive_directory_iterator(path("library"))) {
      if (entry.is_regular_file())
        files[entry.path().lexically_relative(path("library"))] = read_file(entry.path());
    }
    return files;
  }

  static TuningResult result(const std::string& tile, std::optional<double> microseconds) {
    return {from_settings<Problem>({{"Transpose", "TN"}, {"M", "64"}, {"N", "64"}, {"K", "256"}}),
            from_settings<Parameters>({{"Family", "wgmma"},
                                       {"MacroTile", tile},
                                       {"DepthU", "64"},
                                       {"ClusterDim", "1x1"},
                                       {"GlobalSplitU", "2"}}),
            "sm_90a",
            "a GPU",
            "some versions",
            "an old source",
            microseconds};
  }
};

TEST_F(Generate, WritesATableWithCodeSourcesAndAFallback) {
  ASSERT_TRUE(ended(generate(config("MacroTile: [64x64, 256x256], DepthU: 64, GlobalSplitU: [1, 2]")), 0,
                    {"2 rejected by the rule registers", "10 kernels"}));
  const Table table = read_table(path("library"));
  EXPECT_EQ(table.solutions.size(), 3);
  for (const Kernel& kernel : table.kernels) {
    EXPECT_TRUE(read_file(path("library") / kernel.code_file).starts_with("\177ELF"));
    EXPECT_TRUE(contains(read_file(path("library") / kernel.source_file), "_KERNEL(" + kernel.name));
  }
  EXPECT_EQ(serialise(table), read_file(path("library/table.json")));
}

TEST_F(Generate, BadInputExitsWithTwoAndWritesNothing) {
  EXPECT_TRUE(
      ended(generate(config("MacroTile: 256x256")), 2, {"config.yaml:3: no legal candidate", "registers"}));
  EXPECT_TRUE(ended(generate(config("DepthV: 1")), 2, {"config.yaml:3: unknown key"}));
  EXPECT_TRUE(ended(tilesmith({"generate", path("absent.yaml"), "-o", path("library")}), 2,
                    {"absent.yaml: cannot read"}));
  EXPECT_TRUE(
      ended(tilesmith({"generate", file("c.yaml", config("")), "--target", "sm_12", "-o", path("library")}),
            2, {"'sm_12'"}));
  EXPECT_TRUE(ended(tilesmith({"generate", path("c.yaml"), "-o", path("c.yaml")}), 2, {"is not a folder"}));
  EXPECT_TRUE(ended(tilesmith({"generate", path("c.yaml")}), 2, {"--output"}));
  EXPECT_FALSE(fs::exists(path("library")));
}

TEST_F(Generate, ReplacingALibraryRemovesOnlyItsOwnFiles) {
  ASSERT_TRUE(ended(generate(config("MacroTile: 64x32, DepthU: 64")), 0));
  file("library/notes.txt", "mine");
  file("library/kernels/mine.cubin", "mine too");
  ASSERT_TRUE(ended(generate(config("MacroTile: 64x64, DepthU: 64")), 0));
  const auto files = library_files();
  EXPECT_EQ(files.at("notes.txt"), "mine");
  EXPECT_EQ(files.at("kernels/mine.cubin"), "mine too");
  for (const auto& [name, contents] : files) EXPECT_FALSE(contains(name, "MT64x32"));
}

TEST_F(Generate, ALinkedFolderSurvivesAReplacement) {
  fs::create_directories(path("store"));
  fs::create_directories(path("library"));
  fs::create_directory_symlink(path("store"), path("library/kernels"));
  for (const std::string tile : {"64x32", "64x64"})
    ASSERT_TRUE(ended(generate(config("DepthU: 64, MacroTile: " + tile)), 0));
  EXPECT_TRUE(fs::is_symlink(path("library/kernels")));
  EXPECT_TRUE(fs::exists(path("library") / read_table(path("library")).kernels.at(0).code_file));
}

TEST_F(Generate, AFailureLeavesTheOldLibraryAsItWas) {
  ASSERT_TRUE(ended(generate(config("MacroTile: 64x64, DepthU: 64")), 0));
  const auto before = library_files();
  plant("gemm/wgmma.cu.j2", "warp_specialised_gemm<Gemm>(", "no_such_function(");
  EXPECT_TRUE(ended(generate(config("MacroTile: 64x32")), 2, {"cannot compile", "no_such_function"}));
  plant("gemm/wgmma.cu.j2", "{{ depth }}", "{{ no_such_name }}");
  EXPECT_TRUE(ended(generate(config("MacroTile: 64x32")), 2, {"'no_such_name' is undefined"}));
  EXPECT_EQ(library_files(), before);
}

TEST_F(Generate, AForeignTableIsNotOverwritten) {
  file("library/table.json", R"({"mine": true})");
  EXPECT_TRUE(ended(generate(config("")), 2, {"not a tilesmith table"}));
  EXPECT_EQ(library_files().size(), 1);
}

TEST_F(Generate, StrictFailsOnASpill) {
  plant("gemm/simt.cu.j2", "MainLoop::threads, 1,", "1024, 1,");
  EXPECT_TRUE(ended(generate(config("Family: simt, MacroTile: 128x128"), {"--strict"}), 1, {"bytes spill"}));
  EXPECT_FALSE(fs::exists(path("library")));
}

TEST_F(Generate, RecordedResultsGiveATunedLibrary) {
  append_result(path("results.jsonl"), result("64x16", 1));
  append_result(path("results.jsonl"), result("64x64", 9));
  file("results.jsonl", read_file(path("results.jsonl")) + R"({"version": 1, "probl)");
  append_result(path("results.jsonl"), result("64x32", 5));
  append_result(path("results.jsonl"), result("64x16", std::nullopt));  // it has failed since

  ASSERT_TRUE(ended(generate("Results: results.jsonl\n" + config("")), 0,
                    {"results.jsonl:3: an unfinished record", "older kernel sources", "1 tuned shape for"}));
  const Table table = read_table(path("library"));
  EXPECT_TRUE(contains(table.kernels.at(table.tuned.at(0).solution.kernel).name, "MT64x32"));
  EXPECT_EQ(table.tuned[0].solution.splits, 2);
}

TEST_F(Generate, ResultsCutAnywhereCanBeConcatenated) {
  const std::string line = result_line(result("64x16", 1));
  for (std::size_t kept = 0; kept < line.size(); ++kept) {
    for (const std::string& zeros : {std::string(), std::string(9, '\0')}) {
      Notes notes;
      const std::string torn = std::string(line).append(line, 0, kept).append(zeros);
      EXPECT_EQ(read_results(file("results.jsonl", torn + torn), notes).size(),
                kept + 1 == line.size() ? 4 : 2)
          << kept;
    }
  }
}

TEST_F(Generate, ADamagedResultIsNamedWithItsLine) {
  file("results.jsonl", "\n{\"version\": 1}\n");
  EXPECT_TRUE(ended(generate("Results: results.jsonl\n" + config("")), 2, {"results.jsonl:2:", "problem"}));
  for (const double calls : {0, -1}) {
    TuningResult weightless = result("64x16", 1);
    weightless.calls = calls;
    file("results.jsonl", result_line(weightless));
    EXPECT_TRUE(ended(generate("Results: results.jsonl\n" + config("")), 2,
                      {"results.jsonl:1:", "calls is not positive"}));
  }
}

TEST_F(Generate, AWrongCommandOrTargetIsNamedWithWhatToUse) {
  EXPECT_TRUE(ended(tilesmith({"genrate", "my.yaml"}), 2, {"'genrate' is no command", "generate"}));
  for (const auto& [asked, near] :
       {std::pair{"sm_90", "sm_90a"}, {"sm_87", "sm_86"}, {"gfx942:xnack-", "gfx942"}}) {
    EXPECT_TRUE(ended(tilesmith({"generate", "my.yaml", "--target", asked, "-o", path("library")}), 2,
                      {std::string(near) + " runs on such a GPU"}));
  }
}

}  // namespace
}  // namespace tilesmith
