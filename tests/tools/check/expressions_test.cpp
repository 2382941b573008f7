// Random expressions on the kernels, and the intervals that judge them.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <random>

#include "generator/families/cases.hpp"
#include "templates/harness/oracle.h"
#include "tests/runtime/device_test.hpp"
#include "tools/operations/gemm/reference/rotation.hpp"

namespace tilesmith {
namespace {

// Draws definitions. Some are over the limits on size, and so not valid.
class RandomDefinitions {
 public:
  explicit RandomDefinitions(u64 seed) : random_(seed) {}

  int below(std::size_t limit) { return static_cast<int>(random_() % limit); }
  std::string one_of(const std::vector<std::string>& choices) { return choices[below(choices.size())]; }

  std::string next(bool is_wide) {
    inputs_.clear();
    is_wide_ = is_wide;
    gates_ = below(2) == 0   ? std::array<std::string, 2>{}
             : below(2) == 0 ? std::array<std::string, 2>{"even", "odd"}
                             : std::array<std::string, 2>{"first", "second"};
    std::string outputs = "D = " + output(!gates_[0].empty());
    for (int extra = below(5) - 1; extra > 0; --extra) {
      const std::string type = matrix_type();
      outputs += fmt::format("; out{}{} = {}", extra, type, output(!gates_[0].empty() && below(2) == 0));
    }
    std::string line;
    for (const auto& [name, kind] : inputs_) line += fmt::format("{}: {}; ", name, kind);
    return line + outputs;
  }

  // Each # is an argument. Most keep away from poles and the edges of domains, where any answer is right.
  static const std::vector<std::string>& forms() {
    // clang-format off
    static const std::vector<std::string> all{
        "(# + #)", "(# - #)", "(# * #)", "(# + # * #)", "(# / (1 + abs(#)))", "(# / #)", "(-#)",
        "(# < #)", "(# <= #)", "(# > #)", "(# >= #)", "(# == #)", "(# != #)", "where(# > #, #, #)", "where(#, #, #)",
        "min(#, #)", "max(#, #)", "clamp(#, #, #)", "exp(min(#, 3))", "exp(#)", "log(0.5 + abs(#))", "log(#)",
        "sqrt(abs(#))", "sqrt(#)", "erf(#)", "tanh(#)", "tanh(#, 0.25, #)", "relu(#)", "leaky_relu(#)",
        "leaky_relu(#, #)", "clipped_relu(#)", "clipped_relu(#, #, #)", "sigmoid(#)", "silu(#)", "gelu(#)",
        "scaled_gelu(#)", "scaled_gelu(#, #)", "gelu_erf(#)", "swish(#)", "swish(#, #)", "dgelu(#, #)", "drelu(#, #)"};
    // clang-format on
    return all;
  }
  std::size_t forms_drawn() const { return turn_; }

 private:
  std::string matrix_type() {
    return is_wide_ ? one_of({"", ":f32", ":i32"})
                    : one_of({"", "", ":f32", ":f16", ":bf16", ":e4m3", ":e5m2", ":i8", ":i32"});
  }

  // Beside a gate, what runs along M has half the rows, and so a name of its own.
  std::string input(bool is_beside_gate) {
    const std::string kind = one_of({"scalar", "per_m", "per_n", "matrix"});
    const std::string name = fmt::format("{}{}{}", is_beside_gate ? "half_" : "", kind, below(2));
    inputs_.emplace(name, kind + (kind == "matrix" ? matrix_type()
                                  : is_wide_       ? ""
                                                   : one_of({"", "", ":f32", ":f16", ":bf16"})));
    return name;
  }

  // Its first argument at each level leads to acc, so that the product always counts.
  std::string term(int depth, bool needs_acc, bool is_beside_gate) {
    if (is_beside_gate && (depth == 0 ? needs_acc : below(3) == 0)) {
      const std::string gate = gates_[below(2)];
      return gate + "(" + term(depth, true, false) + ")";
    }
    if (depth == 0) {
      if (needs_acc) return one_of({"acc", "(acc * 0.125)"});
      return below(4) == 0 ? one_of({"0", "1", "2", "0.3", "-1.7"}) : input(is_beside_gate);
    }
    std::string text;
    for (const char letter : forms()[turn_++ * 11 % forms().size()]) {
      text += letter != '#' ? std::string(1, letter)
                            : term(below(depth), std::exchange(needs_acc, false), is_beside_gate);
    }
    return text;
  }

  std::string output(bool is_gated) {
    const std::string left = term(1 + below(3), true, is_gated);
    const std::string sign = one_of({" + ", " * ", " - "});
    return left + sign + term(below(2), below(2) == 0, is_gated);
  }

  std::mt19937_64 random_;
  std::size_t turn_ = 0;
  bool is_wide_ = false;
  std::array<std::string, 2> gates_;
  std::map<std::string, std::string> inputs_;
};

class RandomExpressions : public DeviceTest {
 protected:
  // Adds so many definitions, each with a call of its own, on a kernel with these keys.
  void draw(int count, const Settings& types, const Settings& kernel, EpilogueKernel how) {
    const Target target = find_target("sm_90a");
    for (int tries = 0; count > 0; ++tries) {
      ASSERT_LT(tries, 10000) << describe(types) << " " << describe(kernel);
      auto problem = from_settings<Problem>(types);
      problem.trans_a = true;
      problem.epilogue = random_.next(scalar_type(problem.type().output) == DataType::f64);
      problem.shape = {16 * (1 + random_.below(12)) - 2 * (count % 3 == 0), 1 + random_.below(90),
                       8 + 8 * random_.below(20), 1 + random_.below(2)};
      problem.ld_multiple = random_.below(4) == 0 ? 1 : 16;
      problem.bias_offset = random_.below(5) == 0 ? 1 : 0;
      for (bool* const flag :
           {&problem.bias_per_batch, &problem.c_equals_d, &problem.scale_cd, &problem.amax})
        *flag = random_.below(3) == 0;
      problem.special_values = random_.below(4) == 0;
      if (count % 2 == 0) problem.max_multiprocessors = 1;  // a second pass then takes its wide kernel
      auto parameters = from_settings<Parameters>(kernel);
      parameters.epilogue_kernel = how;
      parameters.splits = random_.below(4) == 0 ? 2 : 1;
      const std::optional<Case> each = legal_case(problem, parameters, target);
      if (!each || each->parameters.epilogue_kernel != how) continue;
      cases_.emplace_back(settings_of(problem), settings_of(each->parameters));
      --count;
    }
  }

  void expect_all_to_pass() {
    EXPECT_TRUE(ended(check(write_config(cases_, "random"), {"--device", GetParam(), "--all"}), 0,
                      {fmt::format("{} passed, 0 failed", cases_.size())}));
    const nlohmann::json cases = report().at("cases");
    const auto is_open = [](const auto& each) { return !each.value("message", "").empty(); };
    EXPECT_LE(std::count_if(cases.begin(), cases.end(), is_open), 1 + cases.size() / 5);
  }

  static std::vector<std::pair<Settings, Settings>> kernels() {
    const Settings wgmma{{"MacroTile", "128x128"}, {"DepthU", "64"}, {"ClusterDim", "1x1"}};
    const Settings small{{"MacroTile", "64x64"}, {"DepthU", "16"}};
    std::vector<std::pair<Settings, Settings>> all{
        {{{"DataType", "f16"}}, wgmma}, {{{"DataType", "f32"}}, small}, {{{"DataType", "f64"}}, small}};
    if (!on_gpu()) return all;
    all.push_back({{{"DataType", "bf16"}, {"Sparse", "B"}}, wgmma});
    all.push_back({{{"DataType", "e4m3"}, {"DestDataType", "e4m3"}, {"Sparse", "A"}}, wgmma});
    all.push_back({{{"DataType", "i8"}}, wgmma});
    all.push_back({{{"DataType", "f16"}, {"Sparse", "unstructured"}}, {{"MacroTile", "128x32"}}});
    all.push_back({{{"DataType", "f32"}}, {{"Family", "simt"}, {"MacroTile", "64x64"}}});
    return all;
  }

  RandomDefinitions random_{2027};
  std::vector<CaseSettings> cases_;
};
ON_EACH_DEVICE(RandomExpressions);

TEST_P(RandomExpressions, PassThroughTheInterpreterAndTheSecondPass) {
  for (const auto& [types, kernel] : kernels()) {
    for (const EpilogueKernel how : {EpilogueKernel::interpreted, EpilogueKernel::general})
      draw(on_gpu() ? 100 : 40, types, kernel, how);
  }
  EXPECT_GT(random_.forms_drawn(), 10 * RandomDefinitions::forms().size());
  expect_all_to_pass();
}

TEST_P(RandomExpressions, PassCompiled) {
  for (const auto& [types, kernel] : kernels())
    draw(on_gpu() ? 8 : 2, types, kernel, EpilogueKernel::compiled);
  expect_all_to_pass();
}

using ExpressionTiming = DeviceTest;
ON_EACH_DEVICE(ExpressionTiming);

TEST_P(ExpressionTiming, EachTurnHasOtherCopiesOfTheMatrices) {
  open("DataType: f16, DestDataType: f32, Transpose: TN");
  Product call = product({64, 64, 4096, 1});
  const DeviceArray gate = filled(64L * 64, TSM_F32, 3);
  const std::array<tsm_epilogue_operand, 2> operands{
      {{"own", TSM_MATRIX, TSM_F32, call.d.data, 64}, {"gate", TSM_MATRIX, TSM_F32, gate.data, 64}}};
  call.args.epilogue = "own + acc * gate";
  call.args.epilogue_operands = operands.data();
  call.args.epilogue_operand_count = 2;
  const Rotation rotation(library_->device(), call.args);
  const tsm_gemm_args first = rotation.arguments(1);
  const tsm_gemm_args second = rotation.arguments(2);
  EXPECT_EQ(first.epilogue_operands[0].data, first.d);
  EXPECT_NE(first.epilogue_operands[1].data, second.epilogue_operands[1].data);
  EXPECT_TRUE(holds({const_cast<void*>(second.epilogue_operands[1].data), gate.count, TSM_F32}, 3));
}

using ExpressionBounds = ScratchTest;
using tsm::oracle::Interval;

constexpr tsm::oracle::Arithmetic in_f32{DataType::f32};

bool admits(Interval interval, double got, DataType type = DataType::f32) {
  return is_right(got, interval.stored_in(type), type);
}

TEST_F(ExpressionBounds, ACaseWithMostlyOpenAnswersSaysSo) {
  const std::string config = R"(Problems: [{DataType: f16, Transpose: TN, M: 24, N: 9, K: 64,
      Epilogue: ['D = acc; pole = 1 / (acc - acc)', '1 / acc'],
      Parameters: {MacroTile: 128x128, DepthU: 64, ClusterDim: 1x1, EpilogueKernel: general}}])";
  EXPECT_TRUE(ended(check(config), 0,
                    {"1 passed on wgmma\n", "1 passed on wgmma, but most of pole could be nearly anything"}));
}

TEST_F(ExpressionBounds, ANarrowOutputAdmitsNeitherOfItsNeighbours) {
  for (const DataType type : {DataType::f16, DataType::bf16, DataType::e4m3}) {
    const Interval gated = in_f32.product(
        activated(in_f32, tsm::Activation::silu, Interval::around(1.3, 1e-6), {}, {}), Interval::around(1.5));
    const double right = tsm::oracle::rounded_to(type, 1.5 * 1.3 / (1 + std::exp(-1.3)));
    const double unit = std::ldexp(1.0, -tsm::numerics_of(type).fraction_bits);
    EXPECT_TRUE(admits(gated, right, type));
    EXPECT_FALSE(admits(gated, right + unit, type) || admits(gated, right - unit, type));
  }
}

TEST_F(ExpressionBounds, AProductMayBeFusedWithASumOrNot) {
  const float x = 1 + 0x1p-12F;
  const Interval result =
      in_f32.sum(in_f32.product(Interval::around(x), Interval::around(x)), Interval::around(-1));
  EXPECT_TRUE(admits(result, 0x1p-11) && admits(result, 0x1p-11 + 0x1p-24));
  EXPECT_FALSE(admits(result, 0x1p-11 + 0x1p-22));
}

TEST_F(ExpressionBounds, OnlyAnOpenComparisonAdmitsBothBranches) {
  const auto step = [](Interval x) {
    return selected(is_below(x, Interval::around(0)), Interval::around(3), Interval::around(5));
  };
  EXPECT_TRUE(admits(step(Interval::around(0, 1e-9)), 3) && admits(step(Interval::around(0, 1e-9)), 5));
  EXPECT_FALSE(admits(step(Interval::around(0, 1e-9)), 6));
  EXPECT_FALSE(admits(step(Interval::around(0)), 3));
  EXPECT_FALSE(admits(step(Interval::only_nan()), 3));
}

TEST_F(ExpressionBounds, AnActivationsTroughLiesInsideItsInterval) {
  EXPECT_TRUE(admits(activated(in_f32, tsm::Activation::silu, {-2, -0.5, false}, {}, {}), -0.27846));
  EXPECT_TRUE(admits(activated(in_f32, tsm::Activation::gelu, {-50, 50, false}, {}, {}), -0.17));
}

}  // namespace
}  // namespace tilesmith
