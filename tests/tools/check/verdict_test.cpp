// A pass of check proves what it says, and a failure names its true cause.
#include <unistd.h>

#include <boost/property_tree/ptree.hpp>
#include <boost/property_tree/xml_parser.hpp>
#include <nlohmann/json.hpp>

#include "generator/emit/compiler.hpp"
#include "tests/disk_calls.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class Verdict : public ScratchTest {
 protected:
  static std::string config(const std::string& rows = "[8, 16]") {
    return "Problems: [{DataType: f16, Transpose: TN, M: " + rows +
           ", N: 8, K: 136, Parameters: {MacroTile: 64x64, DepthU: 64, ClusterDim: 1x1, GlobalSplitU: 2}}]";
  }

  fs::path shard(const std::string& which, const fs::path& of, Command more = {}) const {
    more.insert(more.end(), {"--shard", which});
    const Finished run = check_file(of, more);
    EXPECT_LE(run.status, 1) << run.output;
    return file(digest(read_file(path("report.json"))) + ".json", read_file(path("report.json")));
  }

  Finished merged(Command reports) const {
    reports.insert(reports.begin(), {"merge", "--json", path("report.json")});
    return tilesmith(reports);
  }

  // After these commands of the shell.
  Finished check_after(const std::string& setup, const Command& more = {},
                       const char* device = "emulator") const {
    const Command command{built_program(),     "check",      file("config.yaml", config()),
                          "--device",          device,       "--json",
                          path("report.json"), "--failures", path("failures")};
    return run_command({"sh", "-c", setup + " " + shell_line(command) + " " + shell_line(more)});
  }

  testing::AssertionResult blames_no_kernel(const Finished& run,
                                            const std::vector<std::string>& cause) const {
    if (contains(run.output, "FAILED") || fs::exists(path("failures")) || fs::exists(path("report.json")))
      return testing::AssertionFailure() << run.output;
    return ended(run, 2, cause);
  }

  std::string compiler(const std::string& script) const {
    fs::permissions(file("compiler", "#!/bin/sh\n[ $1 = --version ] && exit\n" + script),
                    fs::perms::owner_all);
    return "TILESMITH_HOST_COMPILER=" + shell_line({path("compiler")});
  }
};

TEST_F(Verdict, ShardsOfDifferentSweepsDoNotMerge) {
  const fs::path mine = file("my.yaml", config());
  const fs::path first = shard("1/2", mine);
  const auto refuses = [&](const fs::path& second, const std::string& key) {
    return ended(merged({first, second}), 2, {"another sweep", "'" + key + "' is"});
  };
  EXPECT_TRUE(
      ended(merged({first, shard("2/2", file("moved/my.yaml", "# moved\n" + config()), {"--jobs", "1"})}), 0,
            {"2 passed"}));
  EXPECT_TRUE(refuses(shard("2/3", mine), "shards"));
  for (const Command& option :
       std::vector<Command>{{"--seed", "2"}, {"--filter", "M=16"}, {"--max-work", "1"}, {"--case", "none"}})
    EXPECT_TRUE(refuses(shard("2/2", mine, option), option.front().substr(2)));
  // Without a case to run, so that they are quick.
  const fs::path idle = shard("1/2", mine, {"--filter", "none"});
  for (Command option :
       std::vector<Command>{{"--edges"}, {"--target", "sm_80"}, {"--opt-levels", "0"}, {"--sample", "9"}}) {
    const std::string key = "'" + option.front().substr(2) + "' is";
    option.insert(option.end(), {"--filter", "none"});
    EXPECT_TRUE(ended(merged({idle, shard("2/2", mine, option)}), 2, {key}));
  }
  EXPECT_TRUE(refuses(shard("2/2", file("my.yaml", config("[24, 16]"))), "configs"));
  plant("gemm/simt.cu.j2", "\n", "\n\n");
  EXPECT_TRUE(refuses(shard("2/2", file("my.yaml", config())), "templates"));
}

TEST_F(Verdict, ReportsThatNameNoSweepMergeOnlyWithTheirLike) {
  const fs::path mine = file("my.yaml", config());
  const auto unnamed = [&](const fs::path& named) {
    nlohmann::json report = nlohmann::json::parse(read_file(named));
    report.erase("sweep");
    return file("old-" + named.filename().string(), report.dump());
  };
  const fs::path first = unnamed(shard("1/2", mine));
  const fs::path second = shard("2/2", mine);
  EXPECT_TRUE(ended(merged({first, unnamed(second)}), 0, {"does not name its sweep", "2 passed"}));
  EXPECT_TRUE(ended(merged({first, second}), 2, {"another sweep"}));
  EXPECT_TRUE(ended(merged({second, first}), 2, {"another sweep"}));
  EXPECT_TRUE(ended(tilesmith({"report", first, "-o", path("page.html")}), 0));
}

TEST_F(Verdict, AFileOfWhichNothingIsSupportedIsNoPass) {
  const std::string type = "[{OperationType: GEMM, DataType: H, StochasticRounding: True}]";
  const fs::path lost = file("lost.yaml", "BenchmarkProblems: [" + type + "]");
  const fs::path mine = file("my.yaml", config());
  EXPECT_TRUE(ended(check_file(mine, {lost, "--junit", path("junit.xml")}), 1,
                    {"2 passed", "lost.yaml: nothing in it is supported"}));
  EXPECT_TRUE(contains(read_file(path("junit.xml")), "failures=\"1\""));
  EXPECT_TRUE(
      ended(merged({shard("1/2", mine, {lost}), shard("2/2", mine, {lost})}), 1, {"lost.yaml: nothing"}));
  EXPECT_TRUE(ended(check_file(mine, {lost, "--allow-unsupported"}), 0, {"2 passed, 0 failed, 1 skipped"}));
  EXPECT_TRUE(ended(check(read_file(lost) + "\n---\n" + config()), 0, {"2 passed, 0 failed, 1 skipped"}));

  EXPECT_TRUE(ended(generate(config(), {"--strict", lost}), 1, {"lost.yaml: nothing in it is supported"}));
  EXPECT_FALSE(fs::exists(path("library")));
  EXPECT_TRUE(ended(generate(config(), {"--strict", "--allow-unsupported", lost}), 0));
}

TEST_F(Verdict, JunitFailsWhenNothingRan) {
  EXPECT_TRUE(ended(check(config(), {"--filter", "none", "--junit", path("junit.xml")}), 1));
  EXPECT_TRUE(contains(read_file(path("junit.xml")), "<failure message=\"nothing ran"));
}

TEST_F(Verdict, ACacheThatCannotBeWrittenIsNoFailedKernel) {
  const std::string under_a_file = "TILESMITH_CACHE=" + shell_line({file("plain", "") / "cache"});
  EXPECT_TRUE(blames_no_kernel(check_after(under_a_file), {"the cache", "Not a directory"}));
  EXPECT_TRUE(
      blames_no_kernel(check_after("TILESMITH_CACHE=/proc/tilesmith"), {"the cache", "/proc/tilesmith"}));
  // Without a home the cache is a temporary folder, but never one that others may write.
  fs::create_directories(path("shared") / ("tilesmith-cache-" + std::to_string(geteuid())));
  const std::string homeless =
      "chmod -R a+w " + shell_line({path("shared")}) +
      "; unset TILESMITH_CACHE XDG_CACHE_HOME HOME; TMPDIR=" + shell_line({path("shared")});
  EXPECT_TRUE(blames_no_kernel(check_after(homeless), {"not this user's own", "TILESMITH_CACHE"}));
  // This compiler's output is a link to a file that is too large for the cache.
  const std::string large = compiler("for last; do :; done; ln -s " +
                                     shell_line({file("large", std::string(3 << 20, 'x'))}) + " $last");
  EXPECT_TRUE(blames_no_kernel(check_after("ulimit -f 2048; " + large), {"the cache", "File too large"}));
}

TEST_F(Verdict, AMissingToolOrAWorkerStoppedFromOutsideIsNoFailedKernel) {
  EXPECT_TRUE(blames_no_kernel(check_after("TILESMITH_HOST_COMPILER=absent"), {"cannot run absent"}));
  EXPECT_TRUE(
      blames_no_kernel(check_after(compiler("echo no licence; exit 3")), {"exits with 3", "no licence"}));
  EXPECT_TRUE(blames_no_kernel(check_after(compiler("kill $PPID")), {"stopped from outside: Terminated"}));
  EXPECT_TRUE(blames_no_kernel(check_after("TILESMITH_PYTHON=absent"), {"cannot run absent"}));
  EXPECT_TRUE(blames_no_kernel(check_after("TMPDIR=/absent"), {"/absent", "TMPDIR"}));
}

TEST_F(Verdict, ADamagedMatrixIsBadInput) {
  file("a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 2 3\n");
  EXPECT_TRUE(
      blames_no_kernel(check("Problems: [{Operation: SpMV, DataType: f64, Matrix: a.mtx}]"), {"a.mtx:3"}));
}

TEST_F(Verdict, ALackOfMemoryHasNoMinimalCase) {
  EXPECT_TRUE(ended(check(config("8, Batch: 2, StrideA: 35000000000000")), 1, {"cannot allocate"}));
  EXPECT_FALSE(fs::exists(path("failures")));
}

TEST_F(Verdict, DamagedCacheEntriesAreNeitherShippedNorRun) {
  const auto empty_the_entries = [&] {
    for (const fs::directory_entry& entry : fs::directory_iterator(path("cache"))) fs::resize_file(entry, 0);
  };
  for (int turn = 0; turn < 2; ++turn) {
    EXPECT_TRUE(ended(check_after("TILESMITH_CACHE=" + shell_line({path("cache")})), 0));
    empty_the_entries();
  }
  for (const char* target : {"sm_90a", has_amd_compiler() ? "gfx942" : "sm_80"}) {
    EXPECT_EQ(in_child([&] {
                setenv("TILESMITH_CACHE", path("cache").c_str(), 1);
                const auto code = [&] {
                  return compile("idle", {"__attribute__((global)) void idle() {}", {}, "idle"},
                                 find_target(target))
                      .code;
                };
                const std::string first = code();
                empty_the_entries();
                if (!first.starts_with("\177ELF") || code() != first) _exit(2);
              }),
              0)
        << target;
  }
}

TEST_F(Verdict, CompilingIsNoHang) {
  const std::string slow = compiler("[ -e $0.slept ] || { touch $0.slept; sleep 2; }; exec c++ \"$@\"");
  EXPECT_TRUE(ended(check_after(slow, {"--timeout", "1"}), 0, {"2 passed"}));
}

TEST_F(Verdict, ASanitizerThatCannotStartIsNoFailedKernel) {
  fs::permissions(file("bin/compute-sanitizer", "#!/bin/sh\nexit 255"), fs::perms::owner_all);
  const std::string setup = "PATH=" + shell_line({path("bin")}) + ":$PATH " + shell_line(with_double());
  EXPECT_TRUE(
      blames_no_kernel(check_after(setup, {"--sanitize"}, "cuda:0"), {"compute-sanitizer exits with 255"}));
}

TEST_F(Verdict, AMinimalCaseNeverReplacesOneThatWasEdited) {
  plant("helpers/reduce.cu.j2", "int slot = first", "int slot = first + 1");
  ASSERT_TRUE(ended(check(config("8")), 1));
  const std::string saved = report()["cases"][0]["shrunk"];
  const std::string edited = read_file(saved) + "# my notes\n";
  write_file(saved, edited);
  ASSERT_TRUE(ended(check_file(saved), 1, {"-2.yaml"}));
  EXPECT_EQ(read_file(saved), edited);
}

TEST_F(Verdict, ReportsAreWellFormedWhateverAFileIsCalled) {
  const std::string folder = "caf\xE9 \x01\x1B \xEF\xBF\xBF \xED\xA0\x80 \xC3\xA9/";
  file(folder + "a.mtx", "%%MatrixMarket matrix coordinate real general\n1 1 1\n1 1 3\n");
  const fs::path mine = file(folder + "my.yaml",
                             "Problems: [{Operation: SpMV, DataType: f64, Matrix: a.mtx, Parameters: "
                             "{WorkGroupSize: 128, ItemsPerThread: 2}}]");
  ASSERT_TRUE(ended(check_file(mine, {"--junit", path("junit.xml")}), 0, {"1 passed"}));
  EXPECT_TRUE(contains(report()["cases"][0]["place"], "caf\uFFFD \x01\x1B"));
  boost::property_tree::ptree junit;
  read_xml(path("junit.xml"), junit);
  EXPECT_EQ(junit.get<std::string>("testsuites.testsuite.testcase.<xmlattr>.classname"),
            path("caf\uFFFD ?? ? \uFFFD\uFFFD\uFFFD \u00E9/my.yaml:1"));
  const fs::path times = file("times.csv", "suite,type,m,n,k,ours_us,peer_us\n\x01\xE9,f16,8,8,8,1,2\n");
  ASSERT_TRUE(ended(tilesmith({"report", times, "-o", path("chart.svg")}), 0));
  // Boost reads XML that a strict parser does not.
  for (const char* name : {"junit.xml", "chart.svg"}) {
    EXPECT_TRUE(ended(run_command({python_program(), "-c",
                                   "import sys, xml.dom.minidom as x; x.parse(sys.argv[1])", path(name)}),
                      0));
  }
}

}  // namespace
}  // namespace tilesmith
