// Rebuilding libraries from their tables. tests/shipping/test_releases.py does it to real ones of each
// release.
#include "generator/library/migration.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <nlohmann/json.hpp>

#include "generator/library/library_writer.hpp"
#include "tests/helpers.hpp"
#include "tilesmith/tilesmith.h"

namespace tilesmith {
namespace {

class Migration : public ScratchTest {
 protected:
  // A kernel's source only lists its values, and so compiles at once.
  void SetUp() override {
    plant("render.py", R"(environment.get_template(kernel["template"]).render(kernel["values"]))",
          R"("// " + json.dumps(kernel))");
  }

  // With a solution, a tuned shape, a tuned matrix and a calibration that are not the usual ones.
  LibraryFiles tuned_library(const Targets& targets, i64 tuned_k = 512) const {
    Config config = load(
        "Problems:\n"
        "  - {DataType: f16, M: 256, N: 64, K: 256, Parameters: {GlobalSplitU: 2, WorkGroupMapping: 3}}\n"
        "  - {Operation: SpMV, DataType: f32, Rows: 64, Parameters: {WorkGroupSize: 128}}");
    std::vector<BuiltLibrary> libraries;
    for (const std::string& name : targets) {
      const Target target = find_target(name);
      LibraryPlan plan(target);
      Case each = expand_cases(config, target).at(0);
      plan.add_tuned(expand_csr_cases(config, target).at(0), {64, 64, 300, 9});
      plan.add_solution(each);
      each.problem.shape.k = tuned_k;
      plan.add_tuned(each);
      plan.calibration.paces[each.kernel()] = 1.25;
      for (const auto& [key, member] : cost_constant_names) plan.calibration.constants.*member *= 1.5;
      libraries.push_back(build_library(plan, Templates(path("templates")), target, {}));
    }
    return joined(libraries);
  }

  static LibraryFiles at_version_1(LibraryFiles files) {
    for (auto& [name, text] : files) {
      if (!name.ends_with(table_file_name)) continue;
      text.resize(text.rfind(",\n \"checksum\""));
      for (const auto& [key, old] : {std::pair{"\"version\": 2", "\"version\": 1"},
                                     {R"("input_b":"f16",)", ""},
                                     {"raster_width", "band"},
                                     {"\"k_block_cycles", "\"slice_cycles"},
                                     {"\"contention_slowdown", "\"crowding_slowdown"},
                                     {"blocked_reduction", "crowded_reduction"},
                                     {"csr_bin_rows", "csr_deal"},
                                     {"csr_bound_rows", "csr_survey"}})
        boost::replace_all(text, key, old);
      text += ",\n \"checksum\": \"" + checksum(text) + "\"}\n";
    }
    return files;
  }

  void put(const std::string& folder, const LibraryFiles& files) const {
    for (const auto& [name, contents] : files) file(fs::path(folder) / name, contents);
  }

  LibraryFiles files_in(const std::string& folder) const {
    LibraryFiles files;
    for (const fs::path& entry : fs::recursive_directory_iterator(path(folder))) {
      if (!fs::is_directory(entry)) files[entry.lexically_relative(path(folder))] = read_file(entry);
    }
    return files;
  }

  Finished migrate(const std::string& from, const std::string& to) const {
    return tilesmith({"migrate", path(from), "-o", path(to), "--templates", path("templates")});
  }
};

TEST_F(Migration, EveryKernelOfTheProjectsConfigsIsPlannedAgainFromItsEntry) {
  const fs::path configs = source_folder() / "configs";
  for (const auto& [name, folder] : {std::pair{"sm_90a", "regression"},
                                     {"sm_80", "targets/portable.yaml"},
                                     {"gfx942", "targets/block_reductions.yaml"},
                                     {"gfx950", "amd"},
                                     {"gfx1250", "amd"},
                                     {"gfx1201", "targets/unstructured.yaml"},
                                     {"gfx1250", "targets/data_mover.yaml"}}) {
    const Target target = find_target(name);
    Config config = load_configs({configs / folder});
    LibraryPlan first(target);
    for (const Case& each : expand_cases(config, target)) {
      if (each.rejected == nullptr) first.add_solution(each);
    }
    for (const CsrCase& each : expand_csr_cases(config, target)) {
      if (each.rejected == nullptr) first.add_solution(each);
    }
    Table table;
    for (const KernelPlan& each : first.kernels()) table.kernels.push_back(each.kernel);
    const LibraryPlan again = plan_to_rebuild(table, target);
    ASSERT_EQ(again.kernels().size(), first.kernels().size()) << name;
    for (std::size_t i = 0; i < table.kernels.size(); ++i)
      EXPECT_EQ(again.kernels()[i].values, first.kernels()[i].values);
  }
}

TEST_F(Migration, AKernelThatNoLongerFitsTheRegistersKeepsItsName) {
  const Target target = find_target("gfx942");
  const Problem problem{
      .input = DataType::c32, .output = DataType::c32, .trans_b = true, .shape = {64, 64, 64}};
  const Case large = default_case(problem, {.tile = Extent{192, 192}, .depth = 16, .stages = 1}, target);
  ASSERT_EQ(large.rejected, &registers_rule);
  Table table;
  table.kernels.push_back({"mma_c32_c32_NT_MT192x192_DU16_S1", 256, 0, large.tiling()});
  EXPECT_TRUE(plan_to_rebuild(table, target).has_kernel(table.kernels[0].name));
}

TEST_F(Migration, TheFlagsOfVersion1BecomeEachOperandsTypeAndFormat) {
  nlohmann::json table = nlohmann::json::parse(R"({"version": 1, "solutions": [], "model": {},
      "kernels": [{"name": "clear"},
                  {"name": "wgmma", "type": {"input": "e5m2", "mixed": true, "sparse": "B", "packed": false}}],
      "winners": [{"type": {"input": "bf16", "mixed": false, "sparse": "A", "packed": true}}]})");
  upgrade_table(table);
  const auto operands = [](const nlohmann::json& entry) {
    const nlohmann::json& type = entry.at("type");
    return std::vector<std::string>{type.at("input"), type.at("input_b"), type.at("sparse")};
  };
  EXPECT_EQ(operands(table["kernels"][1]), (std::vector<std::string>{"e5m2", "e4m3", "B"}));
  EXPECT_EQ(operands(table["winners"][0]), (std::vector<std::string>{"bf16", "bf16", "unstructured"}));
}

TEST_F(Migration, AFolderAndABundleComeBackWholeForAllTheirTargets) {
  for (const Targets& targets : {Targets{"sm_90a"}, {"sm_90a", "sm_80"}}) {
    const LibraryFiles current = tuned_library(targets);
    LibraryFiles old = at_version_1(current);
    std::erase_if(old, [](const auto& entry) { return !entry.first.ends_with(table_file_name); });
    const std::string name = targets.back();
    put(name, old);
    ASSERT_TRUE(ended(migrate(name, name + ".new"), 0, {"2 tuned shapes for " + name}));
    EXPECT_TRUE(files_in(name + ".new") == current);
    EXPECT_TRUE(files_in(name) == old);
    EXPECT_TRUE(ended(migrate(name, name + ".new"), 0)) << "a script may run twice";

    for (const LibraryFiles& files : {old, current}) {
      file("old.tsm", bundle_of(files));
      ASSERT_TRUE(ended(migrate("old.tsm", "new.tsm"), 0));
      EXPECT_TRUE(read_file(path("new.tsm")) == bundle_of(current));
    }
  }
}

TEST_F(Migration, SpgemmsKernelsAreKnownByTheirOlderNames) {
  LibraryPlan plan(find_target("sm_90a"));
  plan.add_solution(CsrCase{{}, {csr::Operation::spgemm}, {}});
  const LibraryFiles current = joined({build_library(plan, Templates(path("templates")), plan.target(), {})});
  const LibraryFiles old = at_version_1(current);
  ASSERT_TRUE(contains(old.at("table.json"), "csr_deal_i32_"));
  put("old", old);
  ASSERT_TRUE(ended(migrate("old", "new"), 0));
  EXPECT_TRUE(files_in("new") == current);
}

TEST_F(Migration, InPlaceItReplacesTheLibraryAndKeepsTheResults) {
  LibraryFiles current = tuned_library({"sm_90a"});
  LibraryFiles old = at_version_1(current);
  file("old.tsm", bundle_of(old));
  ASSERT_TRUE(ended(migrate("old.tsm", "old.tsm"), 0));
  EXPECT_TRUE(read_file(path("old.tsm")) == bundle_of(current));

  old["results.jsonl"] = current["results.jsonl"] = "kept\n";
  put("old", old);
  EXPECT_TRUE(ended(migrate("old", "new"), 0, {"results.jsonl needs no migration; copy it"}));
  ASSERT_TRUE(ended(migrate("old", "old/."), 0));
  EXPECT_TRUE(files_in("old") == current);
}

TEST_F(Migration, NothingReplacesAPartOfTheOldLibraryOrItsTuning) {
  const LibraryFiles old = at_version_1(tuned_library({"sm_90a", "sm_80"}));
  put("library", old);
  put("other", tuned_library({"sm_90a"}, 1024));
  file("old.tsm", bundle_of(old));
  EXPECT_TRUE(ended(migrate("library", "library/sm_80"), 2, {"overlap"}));
  EXPECT_TRUE(ended(migrate("library/sm_80", "library"), 2, {"overlap"}));
  EXPECT_TRUE(ended(migrate("other", "library"), 2, {"has tuned shapes of its own"}));
  EXPECT_TRUE(ended(migrate("old.tsm", "library"), 2, {path("library")}));
  EXPECT_TRUE(ended(migrate("library", "old.tsm"), 2, {path("old.tsm")}));

  const char* const config = "Problems: [{DataType: f32, M: 8, N: 8, K: 8}]";
  EXPECT_TRUE(ended(generate(config), 2, {"would lose 2 tuned shapes"}));
  const fs::path results = source_folder() / "configs/tuned/h100-csr.jsonl";
  EXPECT_TRUE(ended(tilesmith({"merge", results, "--target", "sm_90a", "-o", path("library")}), 2,
                    {"would lose 2 tuned shapes"}));
  EXPECT_TRUE(files_in("library") == old);

  ASSERT_TRUE(ended(generate(config, {"--discard-tuning"}), 0));
  EXPECT_FALSE(fs::exists(path("library/sm_80")));
}

TEST_F(Migration, ATableThatCannotBeRebuiltAsItIsIsNamed) {
  const std::string sealed = at_version_1(tuned_library({"sm_90a"})).at("table.json");
  const std::string table = sealed.substr(0, sealed.rfind(",\n \"checksum\"")) + "}";
  for (const auto& [text, cause] :
       {std::pair{boost::replace_first_copy(sealed, "1.25", "1.26"), "table.json: it is damaged"},
        {table.substr(0, 900), "table.json: "},
        {boost::replace_first_copy(table, "\"version\": 1", "\"version\": 99"), "needs a newer tilesmith"},
        {boost::replace_first_copy(table, "sm_90a", "sm_70"), "sm_70"},
        {boost::replace_all_copy(table, "MT64x64_DU32", "MT64x64_DU24"), "nearest legal kernel is simt_"},
        {boost::replace_all_copy(table, "_CD1x1", "_CD2x1_CSU2"), "the rule cluster-use rejects it"},
        {boost::replace_all_copy(table, "sum_rows", "sum_all"), "sum_all cannot be built for sm_90a"}}) {
    file("old/table.json", text);
    EXPECT_TRUE(ended(migrate("old", "new"), 2, {path("old"), cause}));
    EXPECT_FALSE(fs::exists(path("new")));
  }
  EXPECT_TRUE(ended(migrate("absent", "new"), 2, {path("absent")}));
}

TEST_F(Migration, WhateverOpensAnOlderLibraryNamesTheCommand) {
  const LibraryFiles current = tuned_library({"sm_90a", "sm_80"});
  put("current", current);
  put("old", at_version_1(current));
  const std::string bundle = bundle_of(at_version_1(current));
  file("old.tsm", bundle);
  tsm_library* library = nullptr;
  for (const auto& [name, beside] : {std::pair{"old", "old.migrated"}, {"old.tsm", "old.migrated.tsm"}}) {
    const fs::path old = fs::canonical(path(name));
    const std::string command =
        "tilesmith migrate '" + old.string() + "' -o '" + (old.parent_path() / beside).string() + "'";
    EXPECT_EQ(tsm_open(old.c_str(), "emulator", &library), TSM_BAD_LIBRARY);
    EXPECT_TRUE(contains(tsm_last_error(), command));
    EXPECT_EQ(tsm_open_overlaid(path("current").c_str(), old.c_str(), "emulator", &library), TSM_BAD_LIBRARY);
    EXPECT_TRUE(contains(tsm_last_error(), command));
    const fs::path matrix = file("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 2\n");
    for (const Command& opener :
         {Command{"bundle", old, "-o", path("new.tsm")},
          {"explain", "--library", old, "DataType=f16", "M=8", "N=8", "K=8"},
          {"matrix", "multiply", matrix, matrix, "-o", path("b.mtx"), "--library", old}})
      EXPECT_TRUE(ended(tilesmith(opener), 2, {command}));
  }
  EXPECT_EQ(tsm_open_embedded(bundle.data(), bundle.size(), "emulator", &library), TSM_BAD_LIBRARY);
  EXPECT_TRUE(contains(tsm_last_error(), "tilesmith migrate OLD.tsm -o NEW.tsm"));
  EXPECT_EQ(library, nullptr);
}

}  // namespace
}  // namespace tilesmith
