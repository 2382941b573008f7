// An edit of a header reaches the kernels that include it, and no others.
#include "generator/library/library_writer.hpp"
#include "generator/library/records.hpp"
#include "runtime/devices/device.hpp"
#include "tests/disk_calls.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class SourceChanges : public ScratchTest {
 protected:
  void edit(const std::string& header) const {
    plant("include/" + header, "namespace tsm", "// edited\nnamespace tsm");
  }

  std::map<std::string, std::string> stamps(const LibraryPlan& plan) const {
    const Templates templates(fs::exists(path("templates")) ? path("templates") : fs::path());
    const Table table = build_library(plan, templates, plan.target(), {.sources_only = true}).table;
    std::map<std::string, std::string> by_kernel;
    for (const Kernel& kernel : table.kernels) by_kernel[kernel.name] = source_stamp(table, kernel.name);
    return by_kernel;
  }
};

TEST_F(SourceChanges, OnlyTheTuningOfKernelsThatIncludeAHeaderGoesStale) {
  Config config = load(
      "Problems: [{DataType: [f16, f64], M: 64, N: 64, K: 64}, {Operation: SpMV, DataType: f32, Rows: 64}]");
  LibraryPlan plan(find_target("sm_90a"));
  for (const Case& each : expand_cases(config, plan.target())) plan.add_solution(each);
  plan.add_solution(expand_csr_cases(config, plan.target()).at(0));

  using Names = std::set<std::string>;
  auto before = stamps(plan);
  for (const auto& [header, expected] :
       {std::pair{"tsm/csr/access.h", Names{"csr"}},
        {"tsm/mainloops/warp_accumulators.h", {"mma"}},
        {"tsm/mainloops/simt.h", {"simt"}},
        {"tsm/mainloops/pipeline.h", {"dmma", "wgmma"}},
        {"tsm/epilogue/activations.h",
         {"dmma", "interpret", "mma", "multiply", "reduce", "simt", "solve", "wgmma"}},
        {"tsm/arch/host/basic.h", {}},
        {"tsm/arch/hip/basic.h", {}}}) {
    edit(header);
    const auto after = stamps(plan);
    Names stale;
    for (const auto& [kernel, stamp] : after) {
      if (stamp != before.at(kernel)) stale.insert(kernel.substr(0, kernel.find('_')));
    }
    EXPECT_EQ(stale, expected) << header;
    before = after;
  }
}

TEST_F(SourceChanges, EachCompilerRunsAgainOnlyForAHeaderThatItReads) {
  // The smallest kernel stands for all.
  edit("tsm/base.h");
  Kernel kernel{.name = "clear", .threads = 32, .source_file = "clear.cu"};
  file(kernel.source_file, "#include \"tsm/arch/hardware.h\"\nTSM_KERNEL(clear, 32, 1, int) {}\n");
  const auto extensions_made = [&] {
    const auto entries = [&] { return std::set<fs::path>(fs::directory_iterator(path("cache")), {}); };
    const std::set<fs::path> before = entries();
    EXPECT_EQ(in_child([&] {
                setenv("TILESMITH_CACHE", path("cache").c_str(), 1);
                const Templates templates(path("templates"));
                for (const char* name : {"sm_90a", has_amd_compiler() ? "gfx942" : "sm_90a"}) {
                  const Target target = find_target(name);
                  compile("clear", templates.source_for(target, read_file(path("clear.cu"))), target);
                }
                Parts parts{find_target("sm_90a"), "templates/include", {}, [&](const std::string& name) {
                              return read_file(path(name));
                            }};
                for (const auto& header : templates.headers()) parts.headers.push_back(header.first);
                open_device("emulator")->load(kernel, parts);
              }),
              0);
    std::multiset<std::string> made;
    for (const fs::path& entry : entries()) {
      if (!before.contains(entry)) made.insert(entry.extension());
    }
    return std::pair(made.count(".code"), made.count(".so"));
  };

  fs::create_directory(path("cache"));
  const std::size_t amd = has_amd_compiler() ? 1 : 0;
  using Counts = std::pair<std::size_t, std::size_t>;
  EXPECT_EQ(extensions_made(), Counts(1 + amd, 1));
  for (const auto& [header, expected] : {std::pair{"tsm/csr/access.h", Counts(0, 0)},
                                         {"tsm/arch/host/basic.h", {0, 1}},
                                         {"tsm/arch/cuda/basic.h", {1, 0}},
                                         {"tsm/arch/hip/basic.h", {amd, 0}},
                                         {"tsm/units.h", {1 + amd, 1}}}) {
    edit(header);
    EXPECT_EQ(extensions_made(), expected) << header;
  }
}

TEST_F(SourceChanges, IncludesAreFollowedHoweverTheyAreSpelt) {
  const Headers all{{"a/first.h", "  #  include \"near.h\"\n#include <vector>\n#include"},
                    {"a/near.h", "#include \"../b/far.h\"\n#include \"a/first.h\""},
                    {"b/far.h", ""},
                    {"b/unused.h", ""}};
  const KernelSource source =
      with_included_headers("#include<a/first.h>", Platform::cuda, [&](const std::string& name) {
        return all.contains(name) ? std::optional(all.at(name)) : std::nullopt;
      });
  EXPECT_EQ(source.headers, Headers(all.begin(), all.find("b/unused.h")));
}

}  // namespace
}  // namespace tilesmith
