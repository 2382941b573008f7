#include "tools/readers/routine_list.hpp"

#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

using RoutineLists = ScratchTest;

TEST_F(RoutineLists, ASpreadsheetsFileReadsAsACleanOne) {
  const RoutineList list =
      read_routine_list(file("list.csv",
                             "\xEF\xBB\xBFMy calls\r\nSuite;Routine;Type;Side;Uplo;Trans A;M;N;K\r\n\r\n"
                             "panel;SYRK;f64;-;u;t;256;256;64\r\nthin;trsm;c64;R;L;C;16;1024;1024\r\nthin;"
                             "gemm;f32;-;-;N;8;8;8\r\n"));
  ASSERT_EQ(list.rows.size(), 3);
  EXPECT_EQ(describe(settings_of(list.rows[0].problem.value())),
            "Routine=syrk DataType=f64 Triangle=upper TransA=T N=256 K=64 Beta=1");
  EXPECT_EQ(list.rows[1].problem.value().label(), "trsm c64 right lower C 16x1024");
  EXPECT_FALSE(list.rows[2].problem);
}

TEST_F(RoutineLists, ABadRowGetsItsPlaceAndCause) {
  for (const auto& [row, cause] : {std::pair("trsm,f32,8,8x", "list.csv:2: n: "),
                                   {"syrk,f32,8,8", "k is missing"},
                                   {"trsm,bf16,8,8", "there is no trsm of bf16"},
                                   {"trsv,f32,8,8", "routine: "}}) {
    try {
      read_routine_list(file("list.csv", std::string("routine,type,m,n\n") + row));
      ADD_FAILURE() << row;
    } catch (const InputError& error) {
      EXPECT_TRUE(contains(error.what(), cause));
    }
  }
}

TEST(RoutineProblems, ATriangleIsTunedAsItsProducts) {
  using Labels = std::vector<std::string>;
  const auto products = [](const Settings& settings) {
    Labels labels;
    for (const Problem& product : from_settings<RoutineProblem>(settings).products())
      labels.push_back(product.label());
    return labels;
  };
  EXPECT_EQ(products({{"Routine", "syr2k"}, {"N", "900"}, {"K", "64"}, {"Beta", "1"}}),
            Labels({"f64 to f64, NT, LowerD, 900x900x64"}));
  EXPECT_EQ(products({{"Routine", "trsm"}, {"M", "1024"}, {"N", "16"}}),
            Labels({"f64 to f64, NN, 256x16x256", "f64 to f64, NN, 512x16x512"}));
  EXPECT_EQ(products({{"Routine", "trmm"}, {"Side", "right"}, {"M", "16"}, {"N", "300"}}),
            Labels({"f64 to f64, NN, FallingB, 16x256x172"}));
}

}  // namespace
}  // namespace tilesmith
