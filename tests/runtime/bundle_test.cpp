// Libraries for several targets, bundles, and damage to either.
#include "runtime/library/stack.hpp"
#include "runtime/model/error.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class Bundles : public ScratchTest {
 protected:
  void generate_for(const std::string& targets, const std::string& folder = "library") const {
    const fs::path config = source_folder() / "tests/shipping/consumer/configs";
    ASSERT_TRUE(ended(tilesmith({"generate", config, "--target", targets, "-o", path(folder)}), 0));
  }

  // The target that such a GPU gets after reading all of its files, or the error.
  static std::string opened_for(const std::string& architecture, const std::vector<Store>& stores) {
    try {
      const Stack stack(stores, architecture);
      for (int i = 0; i < std::ssize(stack.table().kernels); ++i)
        stack.parts_of(i).read(stack.table().kernels[i].code_file);
      return stack.table().target;
    } catch (const Error& error) {
      return error.status() == TSM_BAD_LIBRARY ? error.what() : "another status";
    }
  }

  static std::string error_of(const std::string& bundle) {
    tsm_library* library = nullptr;
    EXPECT_EQ(tsm_open_embedded(bundle.data(), bundle.size(), "emulator", &library), TSM_BAD_LIBRARY);
    return tsm_last_error();
  }

  static std::string flipped(std::string text, std::size_t at) {
    text.at(at) ^= 1;
    return text;
  }
};

TEST_F(Bundles, EachGpuGetsItsBestTarget) {
  generate_for("sm_80,sm_90a");
  generate_for("sm_80", "ampere");
  generate_for("sm_90a", "hopper");
  ASSERT_TRUE(ended(tilesmith({"bundle", path("ampere"), path("hopper"), "-o", path("both.tsm")}), 0));
  for (const fs::path& library : {path("library"), path("both.tsm")}) {
    EXPECT_EQ(opened_for("sm_90a", {library}), "sm_90a");
    EXPECT_EQ(opened_for("sm_86", {library}), "sm_80");
    EXPECT_EQ(opened_for("sm_120", {library}), "sm_80");
    EXPECT_EQ(opened_for("", {library}), "sm_80");
    EXPECT_EQ(opened_for("sm_90a", {path("ampere"), library}), "sm_80");
    EXPECT_TRUE(
        contains(opened_for("gfx942", {library}), "generated for sm_80, sm_90a, but is needed for gfx942"));
  }
  EXPECT_TRUE(ended(tilesmith({"bundle", path("both.tsm"), path("hopper"), "-o", path("x")}), 2,
                    {"sm_90a is given twice"}));
  EXPECT_TRUE(ended(tilesmith({"bundle", path("both.tsm"), "-o", path("both.tsm")}), 2, {"is an input"}));
}

TEST_F(Bundles, ATargetWithoutARowIsPassedOverOrNamed) {
  generate_for("sm_80,sm_90a");
  file("library/table.json", serialise(Targets{"sm_80", "sm_90a", "sm_990"}));
  EXPECT_EQ(opened_for("sm_990", {path("library")}), "sm_80");
  file("library/table.json", serialise(Targets{"sm_80", "gfx9990"}));
  EXPECT_TRUE(
      contains(opened_for("gfx9990", {path("library")}), "for gfx9990, which needs a newer tilesmith"));
}

TEST_F(Bundles, AChangeOfTargetsLeavesNothingBehind) {
  generate_for("sm_80");
  generate_for("sm_80,sm_90a");
  EXPECT_FALSE(fs::exists(path("library/kernels")));
  generate_for("sm_90a");
  EXPECT_FALSE(fs::exists(path("library/sm_80")) || fs::exists(path("library/sm_90a")));
  EXPECT_EQ(opened_for("sm_90a", {path("library")}), "sm_90a");
}

TEST_F(Bundles, ADamagedMissingOrMismatchedPartIsNamed) {
  generate_for("sm_80,sm_90a");
  const auto error = [&] { return opened_for("sm_90a", {path("library")}); };
  const std::string code = "library/sm_90a/" + read_table(path("library/sm_90a")).kernels.front().code_file;
  file(code, flipped(read_file(path(code)), 1000));
  EXPECT_TRUE(contains(error(), code + ": it is damaged"));
  EXPECT_TRUE(ended(tilesmith({"bundle", path("library"), "-o", path("x.tsm")}), 2, {code}));
  EXPECT_EQ(opened_for("sm_80", {path("library")}), "sm_80");

  const std::string name = "library/sm_90a/table.json";
  const std::string table = read_file(path(name));
  file(name, flipped(table, table.find("\"threads\":256") + 11));
  EXPECT_TRUE(contains(error(), name + ": it is damaged"));
  file(name, read_file(path("library/sm_80/table.json")));
  EXPECT_TRUE(contains(error(), name + ": it is not a table for sm_90a"));
  fs::remove(path(name));
  EXPECT_TRUE(contains(error(), name + ": No such file"));
}

TEST_F(Bundles, ADamagedBundleIsNamed) {
  generate_for("sm_90a");
  ASSERT_TRUE(ended(tilesmith({"bundle", path("library"), "-o", path("x.tsm")}), 0));
  const std::string bundle = read_file(path("x.tsm"));
  EXPECT_TRUE(contains(error_of(""), "nor a tilesmith bundle"));
  EXPECT_TRUE(contains(error_of("tilesmith-bundle 2 0\n"), "version 2 needs a newer tilesmith"));
  EXPECT_TRUE(contains(error_of(bundle.substr(0, 100)), "cut short, in its index"));
  EXPECT_TRUE(contains(error_of(bundle.substr(0, bundle.size() - 1)), "cut short, in table.json"));
  EXPECT_TRUE(contains(error_of(bundle + "x"), "its index is damaged"));
  EXPECT_TRUE(
      contains(error_of(flipped(bundle, bundle.find("table.json"))), "table.json: the bundle lacks it"));

  const std::string damaged = flipped(bundle, bundle.find("\177ELF") + 1000);
  EXPECT_TRUE(contains(opened_for("sm_90a", {Store::in_memory(damaged)}), ".cubin: it is damaged"));
}

TEST_F(Bundles, AnOpenBundleMayBeReplaced) {
  generate_for("sm_90a");
  ASSERT_TRUE(ended(tilesmith({"bundle", path("library"), "-o", path("x.tsm")}), 0));
  const Store open(path("x.tsm"));
  file("x.tsm", "something else");
  EXPECT_EQ(opened_for("sm_90a", {open}), "sm_90a");
}

// A stored library's kernels read their parameter at these places. To move one takes a new version of the
// table.
TEST(StoredKernels, TheirParameterKeepsItsLayout) {
  EXPECT_EQ(offsetof(tsm::Product, plain), 384);
  EXPECT_EQ(offsetof(tsm::Product, schedule), 608);
  EXPECT_EQ(offsetof(tsm::Product, epilogue), 768);
  EXPECT_EQ(offsetof(tsm::Product, partials), 1104);
  EXPECT_EQ(sizeof(tsm::Product), 1216);
}

}  // namespace
}  // namespace tilesmith
