// The column `epilogue` of a shape list.
#include "tests/tools/readers/workloads.hpp"
#include "tools/readers/shape_list.hpp"

namespace tilesmith {
namespace {

class EpilogueColumn : public Workloads {
 protected:
  static std::string list_of(const std::string& type, const std::string& epilogue) {
    return fmt::format("type,m,n,k,epilogue\n{},32,16,8,{}\n", type, epilogue);
  }
  ShapeList::Row row_with(const std::string& type, const std::string& epilogue) const {
    return read_shape_list(file("shapes.csv", list_of(type, epilogue))).rows.at(0);
  }
  // The keys in which it differs from the bare product.
  Settings keys_of(const std::string& type, const std::string& epilogue) const {
    Settings keys = settings_of(row_with(type, epilogue).problem.value());
    const Settings bare = settings_of(row_with(type, "none").problem.value());
    std::erase_if(keys, [&](const auto& key) { return std::ranges::count(bare, key) > 0; });
    return keys;
  }
};

TEST_F(EpilogueColumn, EachValueSetsItsKeys) {
  for (const auto& [type, epilogue, keys] : std::vector<std::array<std::string, 3>>{
           {"bf16", "", ""},
           {"bf16", "bias", "UseBias=M BiasType=bf16"},
           {"e4m3", "bias", "UseBias=M BiasType=bf16"},
           {"tf32", "bias", "UseBias=M"},
           {"f16", "bias_relu", "UseBias=M BiasType=f16 ActivationType=relu"},
           {"f32", "bias_gelu", "UseBias=M ActivationType=gelu"},
           {"f16", "silu", "ActivationType=silu"},
           {"f16", "leaky_relu", "ActivationType=leakyrelu ActivationP0=0.01"},
           {"f16", "clamp", "ActivationType=clamp ActivationP0=0 ActivationP1=6"},
           {"f64", "accumulate", "Beta=1 CEqualD=true"},
           {"bf16", "accumulate_f32", "DestDataType=f32 Beta=1 CEqualD=true"},
           {"f32", "accumulate_f32", "Beta=1 CEqualD=true"},
           {"e4m3", "row_scales", "UseScaleAB=Vector"},
           {"e4m3", "tensor_scales", "UseScaleAB=Scalar"}}) {
    EXPECT_EQ(describe(keys_of(type, epilogue)), keys) << type << " " << epilogue;
  }
}

TEST_F(EpilogueColumn, EveryActivationGoesWithAndWithoutABias) {
  for (const ActivationRow& row : activation_rows) {
    if (row.activation == tsm::Activation::none) continue;
    for (const std::string_view word : {row.name, row.spelling}) {
      for (const std::string prefix : {"", "bias_"}) {
        const ShapeList::Row found = row_with("f16", prefix + std::string(word));
        EXPECT_EQ(found.epilogue, prefix + std::string(row.name));
        EXPECT_EQ(found.problem.value().activation, row.activation);
        EXPECT_EQ(found.problem.value().bias, prefix.empty() ? VectorUse::none : VectorUse::along_m);
      }
    }
  }
}

TEST_F(EpilogueColumn, LetterCaseAndTheOrderOfColumnsDoNotMatter) {
  for (const auto& [typed, usual] :
       {std::pair{"Bias_GELU", "bias_gelu"}, {" ACCUMULATE_F32 ", "accumulate_f32"}, {"None", ""}}) {
    const ShapeList list =
        read_shape_list(file("typed.csv", fmt::format("Epilogue,m,n,k,type\n{},32,16,8,bf16\n", typed)));
    EXPECT_TRUE(list.has_epilogues);
    EXPECT_EQ(list.rows.at(0).epilogue, usual);
    EXPECT_TRUE(list.rows.at(0).problem == row_with("bf16", usual).problem) << typed;
  }
}

TEST_F(EpilogueColumn, ABadValueIsNamedWithItsPlaceAndTheLegalOnes) {
  for (const char* bad : {"gleu", "bias_", "bias_none", "bias_bias", "bias_accumulate", "relu_bias", "1"}) {
    const std::string error = read(list_of("f16", bad), "shapes.csv");
    EXPECT_TRUE(contains(error, fmt::format("shapes.csv:2: column 'epilogue': '{}' is not one of", bad)));
    EXPECT_TRUE(contains(error, "none, bias, accumulate, accumulate_f32, row_scales, tensor_scales, "));
    EXPECT_TRUE(contains(error, "bias_ACTIVATION, where ACTIVATION is one of abs, relu, leaky_relu"));
  }
  EXPECT_TRUE(
      contains(read("type,m,n,k,epilog\nf16,8,8,8,bias\n", "shapes.csv"), "did you mean 'epilogue'?"));
}

TEST_F(EpilogueColumn, OneThatTheTypeLacksLeavesOnlyItsRowOut) {
  EXPECT_EQ(row_with("c32", "bias_relu").unsupported, "an activation with c32 output is not yet supported");
  EXPECT_FALSE(row_with("f64", "accumulate_f32").problem);
}

TEST_F(EpilogueColumn, TuneGetsIt) {
  EXPECT_TRUE(contains(read(list_of("f16", "bias_relu"), "shapes.csv"), "BiasType=f16 ActivationType=relu"));
}

TEST_F(EpilogueColumn, EveryRowOfTheShippedListIsAProblem) {
  for (const ShapeList::Row& row : read_shape_list(source_folder() / "configs/bench/calls.csv").rows)
    EXPECT_TRUE(row.problem) << row.place.text() << ": " << row.unsupported;
}

}  // namespace
}  // namespace tilesmith
