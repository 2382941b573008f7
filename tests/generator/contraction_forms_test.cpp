// Contractions in the short form, in Tensile's, and in lists.
#include <fmt/core.h>

#include "tests/helpers.hpp"
#include "tools/readers/contraction_list.hpp"

namespace tilesmith {
namespace {

class ContractionForms : public ScratchTest {
 protected:
  static std::string tensile(std::string_view type, std::string_view size) {
    return fmt::format(
        "GlobalParameters: {{DataInitTypeAlpha: 1}}\nBenchmarkProblems:\n"
        "- - {{DataType: s, {}}}\n  - BenchmarkFinalParameters: [ProblemSizes: [{}]]\n",
        type, size);
  }

  std::string last_of(std::string_view yaml) const {
    return describe(settings_of(load(yaml).contraction_blocks.at(0).problems.back()));
  }
};

constexpr const char* two_sums =
    "OperationType: TensorContraction, UseBeta: false, NumIndicesC: 2, IndexAssignmentsA: [0, 2, 3], "
    "IndexAssignmentsB: [3, 2, 1]";

TEST_F(ContractionForms, ALetterIsAKeyAndSavedSettingsReadBack) {
  const Config config = load(
      "Problems: [{Einsum: 'ij, jK -> Ki', DataType: f64, i: 3, MirrorA: j, Sizes: [{j: [4, 5], K: 6}]}]");
  const Settings settings = settings_of(config.contraction_blocks.at(0).problems.at(1));
  EXPECT_EQ(describe(settings), "Einsum=ij,jK->Ki Extents=K=6 i=3 j=5 DataType=f64 MirrorA=j");
  EXPECT_EQ(last_of(write_config({{settings, {}}}, "")), describe(settings));
}

TEST_F(ContractionForms, TensilesStridesGoByPlaceAndItsSizesByNumber) {
  EXPECT_EQ(last_of(tensile(std::string(two_sums) +
                                ", MirrorDimsA: [3], ZeroPadA: [[0, 2, 2, -1]], SetConstStrideB: [[1, 0]]",
                            "Exact: {sizes: [16, 8, 3, 4], stridesA: [1, 1], padEndA: [1]}")),
            "Einsum=lki,jkl->ji Extents=i=16 j=8 k=3 l=4 DataType=f32 StridesA=3 1 1 StridesB=0 4 1 "
            "MirrorA=l ZeroPadA=ik/2/1");
  EXPECT_EQ(last_of(tensile(two_sums, "Range: [[4, 1, 6], 0, [2]]")),
            "Einsum=lki,jkl->ji Extents=i=6 j=6 k=2 l=6 DataType=f32");
}

TEST_F(ContractionForms, AConvolutionIsAContractionWithOverlappingStrides) {
  const auto of = [&](const char* pass, const char* config) {
    return last_of(tensile(fmt::format("OperationType: Convolution{}, ConvolutionConfig: [{}]", pass, config),
                           "Conv: {n: 2, c: 4, k: 5, h: 6, w: 7}"));
  };
  EXPECT_EQ(of("Forward", "Filter: 1x1"),
            "Einsum=kli,kjl->kji Extents=i=42 j=5 k=2 l=4 DataType=f32 StridesB=0 4 1");
  EXPECT_EQ(of("Forward", "Filter: 2x3, PadStart: 0x1, PadEnd: 0x1, Stride: 2x1"),
            "Einsum=lojimn,lkomn->lkji Extents=i=7 j=3 k=5 l=2 m=2 n=3 o=4 DataType=f32 StridesA=168 42 14 1 "
            "7 1 StridesB=0 24 6 3 1 ZeroPadA=in/1/1");
  EXPECT_EQ(of("BackwardData", "TensorAFormat: nhwc"),
            "Einsum=kjl,kli->kji Extents=i=4 j=42 k=2 l=5 DataType=f32 StridesB=0 4 1");
  EXPECT_EQ(of("BackwardWeights", "Filter: 1x1"),
            "Einsum=lik,iljk->ji Extents=i=4 j=5 k=42 l=2 DataType=f32 StridesB=0 210 42 1");
}

TEST_F(ContractionForms, BadInputGetsItsPlaceAndCause) {
  const auto own = [](const char* keys) {
    return fmt::format("Problems:\n- {{DataType: f32, i: 2, j: 3, {}}}", keys);
  };
  const auto convolution = [](const char* config, const char* size) {
    return tensile(fmt::format("OperationType: ConvolutionForward, ConvolutionConfig: [{}]", config), size);
  };
  for (const auto& [yaml, cause] : std::vector<std::pair<std::string, const char*>>{
           {own("Einsum: 'ij,j'"), ":2: 'Einsum': 'ij,j' is not one of its values"},
           {own("Einsum: 'ij,j->ii'"), "i stands twice"},
           {own("Einsum: 'ij,k->i'"), ":2: the extent of k is missing"},
           {own("Einsum: 'ij,j->ij', StridesD: 1 1"), "overlap"},
           {own("Einsum: 'ij,j->i', StridesA: 1"), "StridesA has 1 number, but A has 2 indices"},
           {own("Einsum: 'ij,j->i', MirrorB: i"), "i is mirrored or padded in B"},
           {own("Einsum: 'ij,j->i', Epilogue: acc + 1, Beta: 1"), "Epilogue takes the place of Beta"},
           {own("Einsum: 'ij,j->i', Epilogue: acc + x"), "column 7: 'x' is no input"},
           {own("Einsum: 'ij,j->i', Epilogue: acc + 1, EpilogueIndices: x=i"), "names x, which is no tensor"},
           {own("Einsum: 'ij,j->i', Epilogue: 'x: matrix; acc + x', EpilogueIndices: x=j"),
            "the result lacks"},
           {own("Einsum: 'ij,i->j', Epilogue: even(acc) * odd(acc)"), "last index must be even"},
           {own("Einsum: 'ij,ij->i', Epilogue: even(acc) * odd(acc)"), "in only one of A and B"},
           {tensile(two_sums, "Exact: [1, 2, 3]"), ":4: expected 4 sizes; found 3"},
           {tensile(std::string(two_sums) + ", ZeroPadA: [[0, 2, -1, 0]]", "Exact: [1, 2, 3, 4]"),
            "padStartA is missing"},
           {tensile(std::string(two_sums) + ", MirrorDimsB: [0]", ""), "0 is not in IndexAssignmentsB"},
           {convolution("TensorAFormat: NHCW", ""), "'NHCW' is not a format"},
           {convolution("Filter: 3x3", "Conv: {n: 1, c: 1, k: 1, h: 4, w: 4, x: 5}"),
            "ConvolutionConfig has 3"},
           {convolution("Filter: 3x3", "Conv: {n: 1, c: 1, k: 1, h: 2, w: 4}"),
            "larger than the padded image"}})
    EXPECT_TRUE(contains(load_error(yaml), cause));
}

TEST_F(ContractionForms, AListHasTheFastestIndexFirst) {
  const ContractionList list = read_contraction_list(
      file("list.csv", "\xEF\xBB\xBFMine\r\nType;C;A;B;Sizes\r\n\r\nBF16;ab;ac;cb;a=2 b=3 c=4\r\n"));
  EXPECT_EQ(describe(settings_of(list.rows.at(0).problem)),
            "Einsum=ca,bc->ba Extents=a=2 b=3 c=4 DataType=bf16");
  const ContractionList fused = read_contraction_list(
      file("fused.csv", "type,c,a,b,sizes,Epilogue\nf32,a,a,,a=2,relu(acc)\nf32,a,a,,a=2,"));
  EXPECT_EQ(fused.rows.at(0).problem.epilogue, "D = relu(acc)");
  EXPECT_EQ(fused.rows.at(1).problem.epilogue, "");
  EXPECT_TRUE(ended(tilesmith({"tune", file("bad.csv", "type,c,a,b,sizes\nf32,a,a1,a,a=2"), "--dry-run", "-o",
                               path("out")}),
                    2, {"bad.csv:2: a: 'a1' is not a letter"}));
}

TEST_F(ContractionForms, OnlyWhatNoProductCanReachIsCopied) {
  const auto steps_of = [](const char* einsum) {
    std::string steps;
    for (const contraction::Step& step :
         from_settings<ContractionProblem>({{"Einsum", einsum}, {"Extents", "a=256 b=256 c=256 d=256"}})
             .steps()) {
      const auto* const copy = std::get_if<contraction::CopyStep>(&step);
      steps += copy != nullptr ? "ABCD"[copy->role] : '*';
    }
    return steps;
  };
  EXPECT_EQ(steps_of("abc,cd->abd"), "*");
  EXPECT_EQ(steps_of("acb,dc->adb"), "*");
  EXPECT_EQ(steps_of("abc,dbc->adc"), "AB*D");
}

TEST_F(ContractionForms, AnExpressionCostsNoCopyAndAConvolutionOnlyThatOfItsPadding) {
  const auto fused =
      from_settings<ContractionProblem>({{"Einsum", "dabe,ec->dcba"},
                                         {"DataType", "bf16"},
                                         {"Extents", "a=96 b=104 c=24 d=104 e=96"},
                                         {"Epilogue", "x: matrix; first(acc) * second(acc) + x"}});
  EXPECT_EQ(fused.steps().size(), 1);
  EXPECT_TRUE(fused.products().front().indexed);

  const auto convolution = from_settings<ContractionProblem>({{"Einsum", "nhwyxc,kyxc->nhwk"},
                                                              {"DataType", "bf16"},
                                                              {"Extents", "n=32 c=64 k=64 h=56 w=56 y=3 x=3"},
                                                              {"StridesA", "200704 3584 64 3584 64 1"},
                                                              {"ZeroPadA", "hy/3584/3584 wx/64/64"}});
  EXPECT_EQ(convolution.tensor(contraction::of_a).reach().count, 32 * 56 * 56 * 64);
  const std::vector<contraction::Step> steps = convolution.steps();
  i64 copied = 1;
  for (const auto& axis : std::get<contraction::CopyStep>(steps.front()).copy.axes) copied *= axis.extent;
  EXPECT_EQ(copied, 32 * 58 * 58 * 64);
}

}  // namespace
}  // namespace tilesmith
