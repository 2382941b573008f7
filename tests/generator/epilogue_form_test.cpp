// The key Epilogue of a config.
#include <boost/algorithm/string/replace.hpp>

#include "generator/emit/templates.hpp"
#include "generator/library/library_plan.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

const std::string gated_config = R"yaml(Problems:
  - DataType: bf16
    Transpose: TN
    Sizes: [{M: 256, N: 48, K: 192}]
    Epilogue:
      Name: gated
      Inputs: {bias: per_m, limit: scalar}
      Outputs: {D: "silu(min(even(acc + bias), limit)) * odd(acc + bias)"}
)yaml";

class EpilogueForm : public ScratchTest {
 protected:
  static std::string with(const std::string& from, const std::string& to) {
    return boost::replace_all_copy(gated_config, from, to);
  }
  static std::string with_both(const std::string& from, const std::string& to) {
    return gated_config + with(from, to).substr(gated_config.find('\n') + 1);
  }

  LibraryPlan plan_of(const std::string& yaml) const {
    Config config = load(yaml);
    const Target target = find_target("sm_90a");
    LibraryPlan plan(target);
    for (const Case& each : expand_cases(config, target)) plan.add_solution(each);
    return plan;
  }
};

TEST_F(EpilogueForm, AMappingBecomesALine) {
  const Problem problem = load(gated_config).blocks.at(0).problems.at(0);
  EXPECT_EQ(problem.epilogue,
            "gated; bias: per_m; limit: scalar; D = silu(min(even(acc + bias), limit)) * odd(acc + bias)");
  EXPECT_EQ(problem.matrix_d().inner, 128);
  const std::string written = write_config({{settings_of(problem), {}}}, "");
  EXPECT_EQ(load(written).blocks.at(0).problems.at(0).epilogue, problem.epilogue) << written;
}

TEST_F(EpilogueForm, AListMayMixMappingsAndLines) {
  const std::vector<Problem> problems = load(R"(Problems:
  - {DataType: f16, M: 8, N: 8, K: 8}
  - DataType: f16
    Sizes: [{M: 8, N: 8, K: 8}]
    Epilogue:
      - none
      - "x: matrix; acc * x"
      - Inputs: {x: "matrix:f32"}
        Outputs:
          before:f32: acc
          D: |
            acc
            + x
)")
                                            .blocks.at(1)
                                            .problems;
  std::set<std::string> lines;
  for (const Problem& problem : problems) lines.insert(problem.epilogue);
  EXPECT_EQ(lines, (std::set<std::string>{"", "x: matrix; D = acc * x",
                                          "x: matrix:f32; D = acc + x; before:f32 = acc"}));
}

TEST_F(EpilogueForm, AMistakeHasItsFileLineAndColumn) {
  for (const auto& [from, to, place, cause] : std::vector<std::array<std::string, 4>>{
           {"limit))", "limt))", ":8", "column 28: 'limt' is no input; there are acc, bias, limit"},
           {") * odd", ") ** odd", ":8", "column 36: there are no powers"},
           {") * odd", "); odd", ":8", "column 35: expected an operator, found ';'"},
           {"\"}", "\",\n        e: relu(acc}", ":9", "column 9: expected ',' or ')'"},
           {"{D:", "{d:", ":8", "no output is named D"},
           {"scalar}", "scalar, spare: matrix}", ":8", "no expression uses the input 'spare'"},
           {"per_m", "row", ":7", "'row' is no kind of input"},
           {"Name: gated", "Name: my gate", ":6", "'my gate' cannot be a name"},
           {"Inputs", "Input", ":7", "Inputs"},
           {"      Outputs", "#", ":", "Outputs is missing"},
           {"per_m", "\"per_m:f64\"", ":", "'bias' is f64, but beside a D of bf16"},
           {"M: 256", "M: 255", ":", "M is 255, but a gated Epilogue needs an even one"}}) {
    const std::string error = load_error(with(from, to));
    EXPECT_TRUE(contains(error, "config.yaml" + place));
    EXPECT_TRUE(contains(error, cause));
  }
}

TEST_F(EpilogueForm, ANameStandsForOneDefinition) {
  EXPECT_EQ(plan_of(with_both("bf16", "f16")).epilogues.size(), 1);
  EXPECT_EQ(plan_of(with_both("acc + bias", "acc+bias")).epilogues.size(), 1);
  EXPECT_EQ(plan_of(with_both("Name: gated", "Name: other")).epilogues.size(), 2);
  EXPECT_TRUE(ended(generate(with_both("silu", "gelu")), 2, {"two epilogues have one name", "silu", "gelu"}));
}

TEST_F(EpilogueForm, TheLibraryKeepsTheTypeOfAnOutput) {
  const auto stored = [&](const std::string& types) {
    return plan_of("Problems: [{DataType: bf16, M: 64, N: 64, K: 64, Epilogue: [" + types + "]}]")
        .epilogues.at("two");
  };
  EXPECT_EQ(stored("'two; D = -acc; e:f32 = acc'"), "two; D = -acc; e:f32 = acc");
  EXPECT_EQ(stored("'two; D = -acc; e:f32 = acc', 'two; D = -acc; e:f16 = acc'"), "two; D = -acc; e = acc");
}

TEST_F(EpilogueForm, NoneOfItsTextReachesASource) {
  std::string yaml = with("limit", "marked_input");
  boost::replace_all(yaml, "gated", "marked_name");
  boost::replace_all(yaml, "\"}", "\", marked_output: \"acc\\n* 000.50\"}");
  const LibraryPlan plan = plan_of(yaml);
  for (const std::string& source : Templates(source_folder() / "templates").render(plan.kernels())) {
    EXPECT_FALSE(contains(source, "marked_"));
    EXPECT_FALSE(contains(source, "000.50"));
  }
}

}  // namespace
}  // namespace tilesmith
