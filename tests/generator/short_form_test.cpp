#include <boost/algorithm/string/replace.hpp>

#include "tests/helpers.hpp"
#include "tools/operations/gemm/check/random_cases.hpp"

namespace tilesmith {
namespace {

using ShortForm = ScratchTest;

const std::string example = R"(Problems:
  - DataType: f16
    DestDataType: f32
    Transpose: [TN, NN]
    Sparse: [none, A, B]
    Sizes:
      - {M: 128, N: 96, K: 512, Batch: [1, 2]}
    Parameters:
      DepthU: [64, 128]
      GlobalSplitU: [1, 2, 7]
)";

std::string changed(const std::string& from, const std::string& to) {
  return boost::replace_all_copy(example, from, to);
}

TEST_F(ShortForm, ListsMultiply) {
  const Block block = load(example).blocks.at(0);
  ASSERT_EQ(block.problems.size(), 12);
  ASSERT_EQ(block.candidates.size(), 6);
  EXPECT_EQ(
      block.problems.back().type(),
      (ProblemType{.a = DataType::f16, .output = DataType::f32, .formats = {.b = OperandFormat::sparse24}}));
  EXPECT_EQ(block.problems.back().shape, (Shape{128, 96, 512, 2}));
  EXPECT_EQ(block.candidates.back().depth, 128);
  EXPECT_EQ(block.candidates.back().splits, 7);
}

TEST_F(ShortForm, AFileAsPeopleSaveItReadsAsTheCleanOne) {
  std::string utf16 = "\xFF\xFE";
  for (const char c : example) utf16 += {c, '\0'};
  const Block clean = load(example).blocks.at(0);
  for (const std::string& saved :
       {changed("\n", "\r\n"), changed("\n", "\r"), "\xEF\xBB\xBF" + example, utf16, changed("\n", "  \n\n"),
        "# A title\n---\n" + example, changed("DepthU", "depthu"), changed("f16", "H"), changed("TN", "tn"),
        changed("[none, A, B]", "[0, 1, 2]"), changed("K: 512", "K: '512'"),
        changed("K: 512", "K: 512, K: 512"), changed("Transpose: [TN, NN]", "TransposeA: [true, false]")}) {
    const Block block = load(saved).blocks.at(0);
    EXPECT_EQ(block.problems, clean.problems) << saved;
    EXPECT_EQ(block.candidates, clean.candidates) << saved;
  }
}

TEST_F(ShortForm, PairsAreOneValueAndListsOfPairsAreSeveral) {
  for (const auto& [text, count] :
       {std::pair{"[128, 64]", 1}, {"128x64", 1}, {"[[64, 64], [128, 64]]", 2}, {"[64x64, 128x64]", 2}}) {
    const Block block = load(example + "      MacroTile: " + text).blocks.at(0);
    EXPECT_EQ(block.candidates.size(), 6 * count) << text;
    EXPECT_EQ(block.candidates.back().tile, (Extent{128, 64})) << text;
  }
}

TEST_F(ShortForm, MergedAndInnerKeysOverride) {
  const Config config = load(R"(Problems:
  - &base {DataType: f16, Beta: 2, Sizes: [{M: 1, N: 2, K: 3, Beta: 5}]}
  - {<<: *base, DataType: bf16}
)");
  ASSERT_EQ(config.blocks.at(1).problems.size(), 1);
  EXPECT_EQ(config.blocks[1].problems[0].input, DataType::bf16);
  EXPECT_EQ(config.blocks[1].problems[0].beta, 5);
}

TEST_F(ShortForm, BadInputIsNamedWithItsLine) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"", ":1: the file is empty"},
      {"# only a comment\n", ":1: the file is empty"},
      {"just words", ":1: expected a mapping"},
      {"# a note\n, more", ":2: malformed YAML: a stray character"},
      {changed("512, Batch: [1, 2]}", "512, Batch: [1, 2}"), ":7: malformed YAML"},
      {changed("Problems", "Problem"), ":1: unknown key 'Problem'; did you mean 'Problems'?"},
      {changed("DepthU", "DepthV"), ":9: unknown key 'DepthV'; did you mean 'DepthU'?"},
      {changed("DepthU", "Beta"), ":9: 'Beta': this key describes the problem"},
      {changed("M: 128", "M: [4,096]"), ":7: 'M': the list has the item 096"},
      {changed("    DestData", "\tDestData"),
       ":3: malformed YAML: illegal tab when looking for indentation; indent"},
      {changed("Sparse", "Sprase"), ":5: unknown key 'Sprase'; did you mean 'Sparse'?"},
      {changed("Sparse", "DepthU"), ":5: 'DepthU': this key belongs under Parameters"},
      {changed("M: 128", "M: -128"), ":7: 'M': '-128' is not one of its values"},
      {changed("M: 128", "M: 12.5"), ":7: 'M': '12.5' is not one of its values"},
      {changed("M: 128, ", ""), ":7: M is missing"},
      {changed("M: 128", "M: 128, m: 64"), ":7: 'm': the key is given twice"},
      {changed("M: 128", "M: 128, Ldd: 100"), ":7: Ldd is 100, but must be at least 128"},
      {changed("M: 128", "M: 128, CEqualD: true, Ldc: 136"), ":7: with CEqualD, Ldc"},
      {changed("M: 128", "M: 128, StrideD: 8"), ":7: StrideD makes the batches of D overlap"},
      {changed("M: 128, N: 96", "M: 9000000000, N: 9000000000"), "would span more than 2^46 elements"},
      {changed("[64, 128]", "[]"), ":9: 'DepthU': the list is empty"},
      {changed("[64, 128]", ""), ":9: 'DepthU': the value is missing"},
      {changed("[1, 2, 7]", "0"), ":10: 'GlobalSplitU': '0' is not one of its values"},
      {example + "      MacroTile: [100, 3]", ":11: 'MacroTile': '100x3' is not one of its values"},
      {changed("f16", "f4"), ":2: DataType f4 is not yet supported"},
      {changed("f32", "f64"), ":2: f16 input with f64 output (it takes f16, bf16, f32, e4m3, "},
      {changed("f16", "f32"), ":2: 2:4 sparsity with f32 input"},
      {changed("M: 128", "M: 128, DataTypeB: bf16"),
       "DataType f16 with a sparse or quantised operand of DataTypeB bf16"},
      {changed("M: 128", "M: 128, AlphaImag: 1"), "AlphaImag with f32 output"},
      {"Problems: " + std::string(5000, '['), "the YAML nests too deeply"},
      {"Problems: &self [*self]", ":1: an alias stands within what it repeats"},
  };
  for (const auto& [yaml, message] : cases) EXPECT_TRUE(contains(load_error(yaml), message));
}

TEST_F(ShortForm, AHugeGridIsRefusedWithItsSize) {
  std::string sizes = "[1";
  for (int i = 2; i <= 1000; ++i) sizes += ", " + std::to_string(i);
  sizes += "]";
  EXPECT_TRUE(contains(
      load_error("Problems: [{DataType: f16, M: " + sizes + ", N: " + sizes + ", K: " + sizes + "}]"),
      "the grid reaches 1000000000 cases, over the limit of 1000000"));
}

TEST_F(ShortForm, AnyCaseThatIsWrittenReadsBack) {
  const std::vector<Case> cases = random_cases(find_target("sm_90a"), 7, 50, 4);
  std::vector<CaseSettings> written(cases.size());
  std::ranges::transform(cases, written.begin(), [](const Case& each) {
    return CaseSettings{settings_of(each.problem), settings_of(each.parameters)};
  });
  const Config config = load(write_config(written, "a comment\nProblems: that stays one"));
  ASSERT_EQ(config.blocks.size(), written.size());
  for (std::size_t i = 0; i < written.size(); ++i) {
    EXPECT_EQ(config.blocks[i].problems, std::vector{cases[i].problem});
    EXPECT_EQ(config.blocks[i].candidates, std::vector{cases[i].parameters});
  }
}

TEST_F(ShortForm, TheKeyReferenceIsCurrent) {
  EXPECT_EQ(read_file(source_folder() / "docs/keys.md"), key_reference())
      << "run: tilesmith keys > docs/keys.md";
}

}  // namespace
}  // namespace tilesmith
