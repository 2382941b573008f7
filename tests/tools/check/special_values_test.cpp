// The kernels on NaN, infinities, the largest values and subnormals, and the reference that judges them.
#include <cmath>
#include <nlohmann/json.hpp>

#include "templates/harness/oracle.h"
#include "tests/helpers.hpp"
#include "tools/operations/gemm/check/budget.hpp"
#include "tools/operations/gemm/check/edges.hpp"

namespace tilesmith {
namespace {

using SpecialValues = ScratchTest;

fs::path every_type() { return source_folder() / "configs/edges"; }

TEST_F(SpecialValues, EveryFamilyAndTypePassesOnTheEmulator) {
  EXPECT_TRUE(ended(check_file(every_type(), {"--edges", "--all", "--filter", "SpecialValues"}), 0,
                    {"on wgmma", "on transposing", "on bf16x6", "on dmma", "on mma", "on bitmap", "on thin",
                     "on simt", "on csr", " 0 failed, 0 skipped, 0 rejected"}));
}

TEST_F(SpecialValues, EveryFamilyAndTypePassesOnAGpu) {
  SKIP_WITHOUT_GPU();
  EXPECT_TRUE(
      ended(check_file(every_type(), {"--device", "auto", "--edges", "--all", "--filter", "SpecialValues"}),
            0, {" 0 failed, 0 skipped"}));
}

TEST_F(SpecialValues, ASampleOfTheEdgesHasThemThroughEveryActivation) {
  const Target target = find_target("sm_90a");
  Config config = load(
      "Problems: [{DataType: f16, Transpose: TN, M: 8, N: 8, K: 8, Parameters: {MacroTile: [64x64, 64x32, "
      "128x64]}}]");
  const std::vector<Case> cases = edge_cases(expand_cases(config, target), target);
  const Sample sample = sample_cases(cases, true, 1, 5, 1);
  std::set<tsm::Activation> activations;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    if (sample.chosen[i] && cases[i].problem.special_values) activations.insert(cases[i].problem.activation);
  }
  EXPECT_LT(std::ranges::count(sample.chosen, true), cases.size() / 2);
  EXPECT_EQ(activations.size(), names(tsm::Activation{}).size());
}

// PyTorch 2.13's answers, but for dgelu, where it gives NaN from 3e38 on, and for drelu of NaN, which is
// hipBLASLt's.
TEST_F(SpecialValues, TheReferenceHasTheActivationsAnswers) {
  using enum tsm::Activation;
  const double inf = HUGE_VAL;
  const std::array inputs{std::nan(""), inf, -inf, 3e38, -3e38};
  const std::map<tsm::Activation, std::array<double, 5>> answers{
      {relu, {NAN, inf, 0, 3e38, 0}},       {clamp, {NAN, 1, -1, 1, -1}},        {sigmoid, {NAN, 1, 0, 1, 0}},
      {silu, {NAN, inf, NAN, 3e38, 0}},     {gelu, {NAN, inf, NAN, 3e38, 0}},    {dgelu, {NAN, 1, 0, 1, 0}},
      {gelu_erf, {NAN, inf, NAN, 3e38, 0}}, {swish, {NAN, NAN, -inf, 0, -3e38}}, {drelu, {0, 1, 0, 1, 0}}};
  for (const auto& [activation, wanted] : answers) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const double found = tsm::oracle::activated({reads_e(activation) ? 1 : inputs[i], 0}, activation, -1, 1,
                                                  inputs[i], 0x1p-23)
                               .value;
      EXPECT_TRUE(std::isnan(wanted[i]) ? std::isnan(found) : found == wanted[i])
          << name_of(activation) << " of " << inputs[i] << " is " << found;
    }
  }
}

TEST_F(SpecialValues, AnExpectedNanOrInfinityAdmitsNothingElse) {
  const std::array values{std::nan(""), HUGE_VAL, -HUGE_VAL, 65504.0, 0x1p-24, 0.0};
  for (std::size_t wanted = 0; wanted < values.size(); ++wanted) {
    const tsm::oracle::Bounded expected = tsm::oracle::Bounded{values[wanted], 0}.stored_in(DataType::f16);
    for (std::size_t got = 0; got < values.size(); ++got) {
      EXPECT_EQ(is_right(values[got], expected, DataType::f16), got == wanted)
          << values[got] << " for " << values[wanted];
    }
  }
}

}  // namespace
}  // namespace tilesmith
