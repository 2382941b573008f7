// Epilogues through the C API. All values are small integers, so results are exact.
#include "tests/runtime/device_test.hpp"
#include "tools/readers/call_list.hpp"

namespace tilesmith {
namespace {

constexpr const char* library_epilogues =
    "Epilogue: ['scaled; bias: per_m; gate: matrix; D = relu(acc + bias) * gate',"
    " 'halved; bias: per_m; D = first(acc + bias) * second(acc); before = acc + bias']";

class Epilogues : public DeviceTest {
 protected:
  using Elements = std::function<float(i64 row, i64 column, i64 batch)>;

  static float a_at(i64 row, i64 k, i64 batch) {
    return static_cast<float>((row * 7 + k * k + batch) % 5 - 2);
  }
  static float b_at(i64 column, i64 k, i64 batch) {
    return static_cast<float>((column * k + k / 3 + batch) % 3 - 1);
  }
  static float bias_at(i64 row, i64 /*column*/ = 0, i64 /*batch*/ = 0) {
    return static_cast<float>(row % 11 - 5);
  }
  static float gate_at(i64 row, i64 column, i64 batch) {
    return static_cast<float>((row + 3 * column + batch) % 7 - 3);
  }
  static float acc(i64 row, i64 column, i64 batch) {
    float sum = 0;
    for (i64 k = 0; k < depth; ++k) sum += a_at(row, k, batch) * b_at(column, k, batch);
    return sum;
  }
  static float scaled(i64 i, i64 j, i64 b) {
    return std::max(acc(i, j, b) + bias_at(i), 0.F) * gate_at(i, j, b);
  }

  void open_with(const std::string& epilogues, const std::string& parameters = "GlobalSplitU: 1") {
    open("DataType: f16, DestDataType: f32, Transpose: TN, " + epilogues, parameters);
  }
  void open_plain() { open_with("Epilogue: none", "GlobalSplitU: 8"); }

  void reopen(const fs::path& library, const fs::path& overlay = {}) {
    tsm_close(std::exchange(library_, nullptr));
    ASSERT_EQ(overlay.empty() ? tsm_open(library.c_str(), GetParam(), &library_)
                              : tsm_open_overlaid(library.c_str(), overlay.c_str(), GetParam(), &library_),
              TSM_SUCCESS)
        << tsm_last_error();
  }

  static Values by_index(i64 rows, i64 columns, const Elements& elements) {
    return [=](i64 i) { return elements(i % rows, i / rows % columns, i / rows / columns); };
  }

  // With no operands yet. `d_rows` is less than m under a gate.
  void start(const char* epilogue, Shape shape = {72, 40, depth, 2}, i64 d_rows = 0) {
    const Product made = product(shape);
    write(made.a, by_index(depth, shape.m, [](i64 k, i64 row, i64 b) { return a_at(row, k, b); }));
    write(made.b, by_index(depth, shape.n, [](i64 k, i64 column, i64 b) { return b_at(column, k, b); }));
    args_ = made.args;
    args_.epilogue = epilogue;
    args_.ldd = d_rows != 0 ? d_rows : shape.m;
    args_.stride_d = args_.ldd * shape.n;
    d_ = made.d.part(0, args_.stride_d * shape.batch);
    args_.epilogue_operands = operands_.data();
  }

  void add(const tsm_epilogue_operand& operand) { operands_.at(args_.epilogue_operand_count++) = operand; }
  void add_vector(const char* name, tsm_epilogue_kind kind, i64 length) {
    const DeviceArray values = allocate(length, TSM_F16);
    write(values, by_index(length, 1, bias_at));
    add({name, kind, values.type, values.data});
  }
  DeviceArray add_matrix(const char* name, i64 rows) {
    const DeviceArray values = allocate(rows * args_.n * args_.batch, TSM_F32);
    write(values, by_index(rows, args_.n, gate_at));
    add({name, TSM_MATRIX, values.type, values.data, rows, rows * args_.n});
    return values;
  }
  void start_scaled(const char* epilogue, Shape shape = {72, 40, depth, 2}) {
    start(epilogue, shape);
    add_matrix("gate", shape.m);
    add_vector("bias", TSM_PER_M, shape.m);
  }

  void limit_workspace(i64 bytes) {
    args_.workspace = bytes == 0 ? nullptr : filled(bytes / 4, TSM_F32, NAN).data;
    args_.workspace_size = bytes;
  }

  testing::AssertionResult computes(const Elements& expected) {
    write(d_, [](i64 /*index*/) { return NAN; });
    const testing::AssertionResult result = runs(args_);
    return result ? holds(d_, by_index(args_.ldd, args_.n, expected)) : result;
  }

  // Of a copy of the call, with this change.
  void expect_refusal(const std::string& message, const std::function<void()>& change,
                      tsm_status status = TSM_INVALID_ARGUMENT) {
    const std::pair before(args_, operands_);
    change();
    EXPECT_EQ(tsm_gemm(library_, &args_, nullptr), status) << message;
    EXPECT_TRUE(contains(tsm_last_error(), message));
    std::tie(args_, operands_) = before;
  }

  Finished explained(const std::string& epilogue, const Command& more = {}) const {
    Command command{"explain",      "--library", path("library"), "DataType=f16", "DestDataType=f32",
                    "Transpose=TN", "M=136",     "N=200",         "K=64",         "Epilogue=" + epilogue};
    command.insert(command.end(), more.begin(), more.end());
    return tilesmith(command);
  }

  static constexpr i64 depth = 64;
  tsm_gemm_args args_{};
  std::array<tsm_epilogue_operand, 4> operands_{};
  DeviceArray d_{};
};

ON_EACH_DEVICE(Epilogues);

TEST_P(Epilogues, ANameOrItsTextTakesTheCompiledKernelAndNoWorkspace) {
  open_with(library_epilogues);
  for (const char* epilogue : {"scaled", "gate * relu(bias + acc)"}) {
    start_scaled(epilogue);
    limit_workspace(0);
    EXPECT_TRUE(computes(scaled));
    const std::string tag = Epilogue({"b: per_m; g: matrix; relu(acc + b) * g", DataType::f32}).tag();
    EXPECT_TRUE(kernel_for(args_).starts_with("wgmma"));
    EXPECT_TRUE(contains(kernel_for(args_), "_EP_" + tag));
  }
  EXPECT_TRUE(ended(explained("scaled"), 0, {"compiled in"}));
  EXPECT_TRUE(ended(explained("scald"), 2, {"none named 'scald'; it has halved, scaled"}));

  // The tensor cores would need an aligned copy of A.
  args_.k = 63;
  args_.lda = 63;
  EXPECT_TRUE(runs(args_));
  EXPECT_TRUE(kernel_for(args_).starts_with("simt"));
}

TEST_P(Epilogues, AGateHalvesDAndNotTheOtherOutput) {
  open_with(library_epilogues);
  start("halved", {144, 40, depth, 2}, 72);
  add_vector("bias", TSM_PER_M, 144);
  const DeviceArray before = add_matrix("before", 144);
  limit_workspace(0);
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return (acc(i, j, b) + bias_at(i)) * acc(i + 72, j, b); }));
  EXPECT_TRUE(
      holds(before, by_index(144, 40, [](i64 i, i64 j, i64 b) { return acc(i, j, b) + bias_at(i); })));
  for (const auto& [name, expected] : {std::pair{"D", 72}, {"bias", 144}, {"before", 144}}) {
    i64 rows = 0;
    EXPECT_EQ(tsm_gemm_epilogue_rows(library_, &args_, name, &rows), TSM_SUCCESS);
    EXPECT_EQ(rows, expected) << name;
  }
}

TEST_P(Epilogues, AnInterpretingKernelTakesAnyExpression) {
  open_with("Epilogue: relu(acc)", "GlobalSplitU: 1, EpilogueKernel: interpreted");
  start_scaled("where(acc > bias, gate - s, max(acc, column) * 2)");
  add_vector("column", TSM_PER_N, args_.n);
  add({.name = "s", .kind = TSM_SCALAR, .value = 3});
  limit_workspace(0);
  EXPECT_TRUE(contains(kernel_for(args_), "_EP_any"));
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) {
    return acc(i, j, b) > bias_at(i) ? gate_at(i, j, b) - 3 : std::max(acc(i, j, b), bias_at(j)) * 2;
  }));
  EXPECT_TRUE(ended(explained("-acc"), 0, {"it interprets the epilogue"}));

  start("even(acc) - odd(acc)", {72, 40, depth, 1}, 36);
  limit_workspace(0);
  EXPECT_TRUE(contains(kernel_for(args_), "_EP_any"));
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return acc(2 * i, j, b) - acc(2 * i + 1, j, b); }));

  start("first(acc) - second(acc)", {72, 40, depth, 1}, 36);
  limit_workspace(0);
  EXPECT_TRUE(contains(kernel_for(args_), "_EP_any"));
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return acc(i, j, b) - acc(36 + i, j, b); }));
}

TEST_P(Epilogues, ASecondPassGoesInPartsThatFitTheWorkspace) {
  open_plain();
  const Shape shape{136, 200, depth, 2};
  constexpr i64 too_little = 40'000;
  start_scaled("relu(acc + bias) * gate", shape);
  give_workspace(args_);
  EXPECT_GE(args_.workspace_size, 136 * 200 * 2 * 4);
  EXPECT_TRUE(computes(scaled));
  limit_workspace(too_little);
  EXPECT_TRUE(computes(scaled));
  expect_refusal(
      "a second pass needs more workspace", [&] { limit_workspace(0); }, TSM_NOT_SUPPORTED);
  EXPECT_TRUE(ended(explained("-acc", {"--workspace", "40000"}), 0, {"to a second pass", "in parts of"}));

  for (const bool alternates : {true, false}) {
    start(alternates ? "even(acc + bias) * gate - odd(acc) + column"
                     : "first(acc + bias) * gate - second(acc) + column",
          shape, 68);
    add_vector("bias", TSM_PER_M, 136);
    add_vector("column", TSM_PER_N, 200);
    add_matrix("gate", 68);
    limit_workspace(too_little);
    EXPECT_TRUE(computes([=](i64 i, i64 j, i64 b) {
      const auto [one, other] = alternates ? std::pair(2 * i, 2 * i + 1) : std::pair(i, i + 68);
      return (acc(one, j, b) + bias_at(one)) * gate_at(i, j, b) - acc(other, j, b) + bias_at(j);
    }));
  }
}

TEST_P(Epilogues, WithoutAProductAccIsZero) {
  open_plain();
  start_scaled("acc + bias * gate");
  args_.alpha = 0;
  args_.a = args_.b = nullptr;
  limit_workspace(0);
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return bias_at(i) * gate_at(i, j, b); }));
}

TEST_P(Epilogues, AnAlphaOfZeroOnTheDeviceHidesScalesThatAreNaN) {
  open_with("Epilogue: relu(acc)", "GlobalSplitU: 1, EpilogueKernel: [interpreted, general]");
  start_scaled("acc + bias * gate");
  args_.alpha_on_device = filled(1, TSM_F32, 0).data;
  args_.alpha_vector = static_cast<const float*>(filled(args_.m, TSM_F32, NAN).data);
  give_workspace(args_);
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return bias_at(i) * gate_at(i, j, b); }));
  args_.alpha_on_device = filled(1, TSM_F32, 2).data;
  args_.alpha_vector = static_cast<const float*>(filled(args_.m, TSM_F32, 3).data);
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return 6 * acc(i, j, b) + bias_at(i) * gate_at(i, j, b); }));
}

TEST_P(Epilogues, ASecondPassDoesWithoutCopiesThatDoNotFit) {
  open_plain();
  start("first(acc) - second(acc)", {136, 200, depth, 1}, 68);
  const Values stored = by_index(depth, 136, [](i64 k, i64 row, i64 b) { return a_at(row, k, b); });
  const DeviceArray unaligned = allocate(136 * depth + 1, TSM_F16).part(1, 136 * depth);
  write(unaligned, stored);
  args_.a = unaligned.data;
  limit_workspace(136 * depth * 2);
  EXPECT_TRUE(computes([](i64 i, i64 j, i64 b) { return acc(i, j, b) - acc(i + 68, j, b); }));
}

TEST_P(Epilogues, OnlyDMayTakeAnInputsPlace) {
  open_with(library_epilogues);
  start_scaled("scaled");
  write(d_, by_index(args_.m, args_.n, gate_at));
  operands_[0].data = d_.data;
  ASSERT_TRUE(runs(args_));
  EXPECT_TRUE(holds(d_, by_index(args_.m, args_.n, scaled)));
  expect_refusal("d overlaps gate", [&] { operands_[0].data = d_.part(4, 1).data; });
  expect_refusal("d overlaps bias", [&] { operands_[1].data = d_.data; });

  start("first(acc + h) + second(acc)", {72, 40, depth, 1}, 36);
  add({"h", TSM_MATRIX, TSM_F16, d_.data, 72});
  expect_refusal("d overlaps h", [] {});

  start_scaled("D = acc + bias; e = gate; f = acc");
  add_matrix("e", args_.m);
  add_matrix("f", args_.m);
  expect_refusal("d overlaps e", [&] { operands_[2].data = d_.data; });
  expect_refusal("e overlaps f", [&] { operands_[2].data = operands_[3].data; });
  expect_refusal("e overlaps gate", [&] { operands_[2].data = operands_[0].data; });
  expect_refusal("the stride of e makes its batches overlap", [&] { operands_[2].stride = 1; });
}

TEST_P(Epilogues, BadOperandsAreRefusedByName) {
  open_with(library_epilogues);
  start_scaled("scaled");
  tsm_epilogue_operand& gate = operands_[0];
  expect_refusal("epilogue_operand_count", [&] { args_.epilogue_operand_count = -1; });
  expect_refusal("epilogue_operand_count", [&] { args_.epilogue_operand_count = 17; });
  expect_refusal("epilogue_operands is null", [&] { args_.epilogue_operands = nullptr; });
  expect_refusal("has no name", [&] { gate.name = nullptr; });
  expect_refusal("the kind of an epilogue's operand", [&] { gate.kind = 4; });
  expect_refusal("the type of an epilogue's operand", [&] { gate.type = 0; });
  expect_refusal("'gate' is f64, but beside a D of f32", [&] { gate.type = TSM_F64; });
  expect_refusal("'gate' is matrix, and not per_n", [&] { gate.kind = TSM_PER_N; });
  expect_refusal("scaled has no 'gait'", [&] { gate.name = "gait"; });
  expect_refusal("D is the argument d", [&] { gate.name = "D"; });
  expect_refusal("'bias' is not among the operands", [&] { args_.epilogue_operand_count = 1; });
  expect_refusal("'gate' is given twice", [&] { add(gate); });
  expect_refusal("the ld of gate", [&] { gate.ld = 71; });
  expect_refusal("the stride of gate", [&] { gate.stride = -1; });
  expect_refusal("gate is not aligned", [&] { gate.data = static_cast<const char*>(gate.data) + 1; });
  expect_refusal("gate is null", [&] { gate.data = nullptr; });
  expect_refusal("none named 'scald'; it has halved, scaled", [&] { args_.epilogue = "scald"; });
  expect_refusal("epilogue: D, column 14: 'gait' is no input", [&] { args_.epilogue = "acc + bias * gait"; });
  expect_refusal("no expression uses the input 'gate'", [&] { args_.epilogue = "acc + bias"; });
  expect_refusal("'e' is not among the operands", [&] { args_.epilogue = "D = bias; e = gate"; });
  expect_refusal("'bias' is matrix, and not per_m", [&] { args_.epilogue = "D = gate; bias = acc"; });
  expect_refusal("m must be even, and not 71", [&] {
    args_.epilogue = "odd(acc + bias + gate)";
    args_.m = 71;
  });
  expect_refusal("takes the place of beta", [&] { args_.beta = 1; });
  expect_refusal("takes the place of bias", [&] { args_.bias = gate.data; });
  expect_refusal("takes the place of e,", [&] { args_.e = d_.data; });
  expect_refusal("takes the place of activation", [&] { args_.activation = TSM_ACTIVATION_RELU; });
  EXPECT_TRUE(holds(d_, NAN));

  i64 rows = 0;
  const char* text = nullptr;
  for (const char* name : {"gait", static_cast<const char*>(nullptr)}) {
    EXPECT_EQ(tsm_gemm_epilogue_rows(library_, &args_, name, &rows), TSM_INVALID_ARGUMENT);
    EXPECT_EQ(tsm_epilogue_definition(library_, name, &text), TSM_INVALID_ARGUMENT);
  }
  args_.epilogue = nullptr;
  EXPECT_EQ(tsm_gemm_epilogue_rows(library_, &args_, "D", &rows), TSM_INVALID_ARGUMENT);
}

TEST_P(Epilogues, TheProductsOfAGroupHaveTheirOwn) {
  open_plain();
  start("relu(acc)", {24, 8, depth, 1});
  const auto [first, first_d] = std::pair(args_, d_);
  start_scaled("relu(acc + bias) * gate");
  give_workspace(args_);
  std::array groups{first, args_};
  groups[0].workspace = args_.workspace;
  groups[0].workspace_size = args_.workspace_size;
  ASSERT_EQ(tsm_gemm_grouped(library_, groups.data(), 2, nullptr), TSM_SUCCESS) << tsm_last_error();
  EXPECT_TRUE(
      holds(first_d, by_index(24, 8, [](i64 i, i64 j, i64 b) { return std::max(acc(i, j, b), 0.F); })));
  EXPECT_TRUE(holds(d_, by_index(args_.m, args_.n, scaled)));

  operands_[1].data = first_d.data;
  EXPECT_EQ(tsm_gemm_grouped(library_, groups.data(), 2, nullptr), TSM_INVALID_ARGUMENT);
  EXPECT_TRUE(contains(tsm_last_error(), "bias of group 1"));
}

TEST_P(Epilogues, BundlesOverlaysAndMigrationKeepTheNames) {
  open_plain();
  fs::rename(path("library"), path("plain"));
  tsm_close(library_);
  open_with(library_epilogues);
  ASSERT_TRUE(ended(tilesmith({"bundle", path("library"), "-o", path("named.tsm")}), 0));
  ASSERT_TRUE(ended(tilesmith({"migrate", path("library"), "-o", path("migrated")}), 0));
  for (const auto& [library, overlay] :
       std::vector<std::pair<fs::path, fs::path>>{{path("named.tsm"), {}},
                                                  {path("migrated"), {}},
                                                  {path("plain"), path("named.tsm")},
                                                  {path("library"), path("plain")}}) {
    ASSERT_NO_FATAL_FAILURE(reopen(library, overlay));
    const char* text = "";
    EXPECT_EQ(tsm_epilogue_definition(library_, "scaled", &text), TSM_SUCCESS) << library;
    EXPECT_STREQ(text, "scaled; bias: per_m; gate: matrix; D = relu(acc + bias) * gate");
    start_scaled("scaled", {8, 8, depth, 1});
    limit_workspace(0);
    EXPECT_TRUE(computes(scaled)) << library;
  }
}

TEST_P(Epilogues, ALoggedCallReadsBack) {
  setenv("TILESMITH_LOG", path("calls.log").c_str(), 1);
  open_with(library_epilogues);
  unsetenv("TILESMITH_LOG");
  for (const char* epilogue : {"scaled", "D = even(acc + bias) >= -1; gate = odd(acc)\n* 2"}) {
    const bool is_gated = epilogue[0] == 'D';
    start(epilogue, {72, 40, depth, 2}, is_gated ? 36 : 72);
    add_vector("bias", TSM_PER_M, 72);
    add_matrix("gate", args_.ldd);
    give_workspace(args_);
    ASSERT_TRUE(runs(args_));

    CallList calls;
    read_calls(path("calls.log"), find_target("sm_90a"), calls);
    fs::resize_file(path("calls.log"), 0);
    ASSERT_EQ(calls.merged().size(), 1) << testing::PrintToString(calls.summary());
    const GemmRequest logged = calls.merged()[0].problem.request();
    const GemmCall call(&args_, library_->table());
    EXPECT_EQ(logged.type, call.type);
    EXPECT_EQ(logged.shape, call.shape);
    EXPECT_EQ(logged.d.ld, call.d.ld);
  }
}

}  // namespace
}  // namespace tilesmith
