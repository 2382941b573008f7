// The keys and spellings of newer Tensiles.
#include <fmt/format.h>

#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

class TensileVersions : public ScratchTest {
 protected:
  static std::string yaml(const std::string& type, const std::string& group = "") {
    return fmt::format("BenchmarkProblems: [[{{{}}}, {{{}}}]]", type, group);
  }
  static std::string with_fork(const std::string& fork) {
    return yaml("DataType: h", "ForkParameters: [" + fork + "]");
  }
  static std::string notes_of(const Config& config) {
    return fmt::format("{}", fmt::join(config.notes.lines(), "\n"));
  }

  Problem first_problem(const std::string& type) const {
    return load(yaml(type)).blocks.at(0).problems.at(0);
  }
  std::vector<Parameters> candidates(const std::string& fork) const {
    return load(with_fork(fork)).blocks.at(0).candidates;
  }
  std::string lost_feature(const std::string& text) const { return load(text).unsupported.at(0).feature; }
};

TEST_F(TensileVersions, EverySpellingOfStreamKIsHonoured) {
  EXPECT_EQ(candidates("StreamK: [5]").at(0).stream_k, true);
  const std::vector<Parameters> all = candidates(
      "TileProcessingStrategy: [None, DataParallel, StreamK], WorkAssignment: [Hybrid], GlobalSplitU: [0]");
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(std::pair(all[0].stream_k.value_or(false), all[0].splits), std::pair(false, std::optional(1)));
  EXPECT_EQ(all[1].stream_k, true);
  EXPECT_TRUE(
      contains(load_error(with_fork("TileProcessingStrategy: [Stream]")), "None, DataParallel, StreamK"));
}

TEST_F(TensileVersions, ANewMemberOfAFamilyOfHintsIsDroppedButATypoIsNot) {
  EXPECT_TRUE(contains(notes_of(load(with_fork("TDMOfTomorrow: [0, 1], PrefetchGlobalReadB: [2]"))),
                       "dropped: PrefetchGlobalReadB, TDMOfTomorrow"));
  EXPECT_TRUE(contains(load_error(with_fork("TDMInstr: [3]")), "did you mean 'TDMInst'?"));
  EXPECT_TRUE(contains(load_error(with_fork("Frobnicate: [1]")), "unknown key 'Frobnicate'"));
}

TEST_F(TensileVersions, AHintInTheProblemTypeIsIgnored) {
  EXPECT_TRUE(contains(notes_of(load(yaml("DataType: h, ActivationFuncCall: True"))),
                       "ActivationFuncCall is ignored"));
}

TEST_F(TensileVersions, WhatIsNotBuiltLosesItsBlockWhateverKeysItBrings) {
  EXPECT_EQ(lost_feature(yaml("DataType: h, EpsilonOfTheNorm: 1, UsePartialRMS: True")), "UsePartialRMS");
  EXPECT_EQ(lost_feature(yaml("DataType: h, MirrorDimsA: [0]")), "MirrorDimsA");
  EXPECT_EQ(lost_feature(yaml("DataType: h, FusedA2A: GemmA2A")), "FusedA2A");
  EXPECT_EQ(
      load(yaml("DataType: h, FusedA2A: Disabled", "ForkParameters: [PartialRMS: [False]]")).blocks.size(),
      1);
}

TEST_F(TensileVersions, EachOperandMayNameItsEightBitFloat) {
  for (const char* keys : {"DataType: F8, MacDataTypeA: B8", "DataType: B8, MacDataTypeB: F8"}) {
    EXPECT_EQ(first_problem(keys + std::string(", DestDataType: s")),
              first_problem("DataType: B8F8, DestDataType: s"))
        << keys;
  }
  EXPECT_EQ(first_problem("DataType: F8, MacDataTypeA: B8").output, DataType::e4m3);
  EXPECT_TRUE(contains(lost_feature(yaml("DataType: h, MacDataTypeA: b")), "MacDataTypeA"));
}

}  // namespace
}  // namespace tilesmith
