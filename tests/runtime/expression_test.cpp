// Epilogues' text: how it is parsed and lowered, with no device.
#include <chrono>

#include "runtime/model/epilogues/fields.hpp"
#include "tests/helpers.hpp"

namespace tilesmith {
namespace {

std::string mistake_in(const std::string& line, DataType output = DataType::f16) {
  try {
    Epilogue({line, output});
  } catch (const BadEpilogue& error) {
    return error.what();
  }
  return "no mistake";
}

void expect_mistakes(const std::vector<std::pair<std::string, std::string>>& rows) {
  for (const auto& [line, message] : rows)
    EXPECT_TRUE(contains(mistake_in(line), message)) << line.substr(0, 99);
}

u64 signature_for(const std::string& line, DataType output = DataType::f16, const std::string& scales = "") {
  return Epilogue({line, output, scales}).signature();
}

// With each # as the number of its copy.
std::string copies_of(const std::string& part, int count) {
  std::string text;
  for (int copy = 0; copy < count; ++copy) {
    for (const char letter : part) text += letter == '#' ? std::to_string(copy) : std::string(1, letter);
  }
  return text;
}

TEST(Expressions, BadSyntaxHasItsColumnAndCause) {
  expect_mistakes({{"acc +", "D, column 6: expected a number, a name or '(', found the end"},
                   {"acc 2", "D, column 5: expected an operator, found '2'"},
                   {"(acc", "column 5: expected ')', found the end"},
                   {"acc)", "column 4: expected an operator, found ')'"},
                   {"min(acc 1)", "column 9: expected ',' or ')', found '1'"},
                   {"relu()", "column 6: expected a number, a name or '(', found ')'"},
                   {"acc ** 2", "column 5: there are no powers"},
                   {"acc ^ 2", "column 5: there are no powers"},
                   {"0 < acc < 1", "column 9: comparisons do not chain"},
                   {"acc + .", "column 7: expected a number, found '.'"},
                   {"acc * 1e999", "column 7: the number is out of range"},
                   {"acc * 0.5f", "column 10: expected an operator, found 'f'"},
                   {"D = acc; e = acc % 2", "e, column 5: expected an operator, found '%'"}});
}

TEST(Expressions, BadMeaningHasItsColumnAndCause) {
  expect_mistakes({{"x: scalar; acc * x + y", "column 11: 'y' is no input; there are acc, x"},
                   {"D = e; e = acc", "D, column 1: 'e' is no input"},
                   {"1 + rleu(acc)", "column 5: 'rleu' is no function; there are where, min"},
                   {"none(acc)", "'none' is no function"},
                   {"gelu_slope(acc)", "'gelu_slope' is no function"},
                   {"exp(acc, 1)", "column 1: exp takes 1 argument, and not 2"},
                   {"-clamp(acc, 1)", "column 2: clamp takes 3 arguments, and not 2"},
                   {"swish(acc, 1, 2)", "swish takes 1 to 2 arguments, and not 3"},
                   {"acc * 1e39", "column 7: the number is too large for f32"},
                   {"even(acc, acc)", "even takes 1 argument"},
                   {"even(odd(acc))", "column 6: gates do not nest"},
                   {"even(acc) * first(acc)", "column 13: even and odd do not mix with first and second"},
                   {"even(acc) * acc", "column 13: beside a gate, acc has twice the rows"},
                   {"D = acc; e = odd(acc)", "e, column 1: an output can be gated only if D is"},
                   {"x: per_m; even(acc + x) * x",
                    "column 17: 'x' would need all of M in one place, and half in another"}});
  EXPECT_EQ(mistake_in("acc * 1e39", DataType::f64), "no mistake");
}

TEST(Expressions, BadDefinitionsAreRefused) {
  expect_mistakes({{"", "no output is named D"},
                   {"e = acc", "no output is named D"},
                   {"acc; acc", "'D' is given twice"},
                   {"x: scalar; x: matrix; x", "'x' is given twice"},
                   {"x: scalar; acc", "no expression uses the input 'x'"},
                   {"x: row; x", "'row' is no kind of input (scalar, per_m, per_n, matrix)"},
                   {"x: matrix:f24; x", "'f24' is no type"},
                   {"x: per_m:i8; x", "'x' is i8, but beside a D of f16 it takes"},
                   {"acc: scalar; 1", "'acc' cannot be a name"},
                   {"2x = acc", "'2x' cannot be a name"},
                   {"D: scalar; 1", "D is an output"},
                   {"D:f32 = acc", "D has the product's output type"}});
  EXPECT_TRUE(contains(mistake_in("acc", DataType::c32), "complex"));
}

TEST(Expressions, WhatIsPastALimitIsRefusedQuickly) {
  const auto start = std::chrono::steady_clock::now();
  const std::string waiting = "D = acc" + copies_of(" * exp(acc + #)", 14) + copies_of(" - exp(acc + #)", 14);
  expect_mistakes(
      {{"acc" + copies_of(" ", 5000) + "+ 1", "over the limit of 4096 characters"},
       {std::string(10'000'000, '('), "over the limit of 4096 characters"},
       {copies_of("(", 4000), "column 65: it nests over 64 deep"},
       {copies_of("-", 4000), "it nests over 64 deep"},
       {copies_of("exp(", 1000), "it nests over 64 deep"},
       {"1" + copies_of("+1", 2000), "it has over 256 operators"},
       {"acc" + copies_of(" + acc", 65), "it has 65 operations, over the limit of 64"},
       // Each uses its argument three times.
       {copies_of("leaky_relu(", 60) + "acc" + copies_of(")", 60), "180 operations"},
       {"acc" + copies_of(" + #", 17), "17 different numbers, over the limit of 16"},
       {copies_of("x#: scalar; ", 13) + "acc", "over 12 inputs"},
       {copies_of("e# = acc; ", 4) + "acc", "over 4 outputs"},
       {copies_of("x#: per_m; ", 8) + "0" + copies_of(" + even(x#) * odd(x#)", 8), "17 inputs and outputs"},
       {waiting, "over 12 of its values would be needed at once"},
       {copies_of("x", 65) + ": scalar; 1", "cannot be a name"}});
  EXPECT_LT(std::chrono::steady_clock::now() - start, std::chrono::seconds(5));
  EXPECT_EQ(mistake_in("acc" + copies_of(" + acc", 64)), "no mistake");
  EXPECT_EQ(
      mistake_in(copies_of("x#: matrix; ", 12) + copies_of("e# = acc; ", 3) + "acc" + copies_of("+x#", 12)),
      "no mistake");
}

TEST(Expressions, SpellingsOfOneComputationShareASignature) {
  for (const auto& [one, other] : std::vector<std::pair<std::string, std::string>>{
           {"b: per_m; relu(acc + b)", "named; bias : PER_M ; D=relu(\t(bias+acc)\n);"},
           {"a: per_m; b: matrix; acc * a + b", "x: matrix:f16; y: per_m:bf16; x + y * acc"},
           {"acc > 0.5", "5e-1 < +acc"},
           {"acc * 0.1", "acc * 0.100000001 * 1"},
           {"silu(acc)", "sigmoid(acc) * acc"},
           {"swish(acc)", "silu(acc)"},
           {"clamp(acc, -1, 1)", "min(max(acc, -1), 1)"},
           {"acc - 1 - 2 * acc / 3", "(acc - 1) - ((2 * acc) / 3)"},
           {"b: per_m; even(acc + b)", "b: per_m; even(acc) + even(b)"},
           {"D = relu(acc); e = acc", "before = acc; D = relu(acc)"}})
    EXPECT_EQ(signature_for(one), signature_for(other)) << one;
}

TEST(Expressions, DifferentComputationsDoNot) {
  std::map<u64, std::string> seen{{signature_for("acc", DataType::f32), "in f32"},
                                  {signature_for("acc", DataType::f16, "m"), "scaled along M"},
                                  {signature_for("acc", DataType::f16, "n"), "scaled along N"}};
  for (const char* line : {"acc",
                           "-acc",
                           "acc + 0",
                           "acc + -0",
                           "acc - 1",
                           "1 - acc",
                           "acc / 2",
                           "2 / acc",
                           "acc < 1",
                           "acc <= 1",
                           "acc > 1",
                           "(acc + 1) + 2",
                           "acc + (1 + 2)",
                           "min(acc, 1)",
                           "max(acc, 1)",
                           "gelu(acc)",
                           "gelu_erf(acc)",
                           "even(acc)",
                           "odd(acc)",
                           "first(acc)",
                           "second(acc)",
                           "x: scalar; acc + x",
                           "x: per_m; acc + x",
                           "x: per_n; acc + x",
                           "x: matrix; acc + x",
                           "x: matrix:f32; acc + x",
                           "x: per_m; acc * x + x",
                           "x: per_m; y: per_m; acc * x + y",
                           "x: per_m; even(acc + x)",
                           "x: per_m; even(acc) + x",
                           "D = acc; e = -acc",
                           "D = -acc; e = acc",
                           "D = acc; e:f32 = -acc"}) {
    const auto [entry, is_new] = seen.emplace(signature_for(line), line);
    EXPECT_TRUE(is_new) << line << " and " << entry->second;
  }
}

TEST(Expressions, ALineReadsBack) {
  for (const auto& [given, line] : std::vector<std::pair<std::string, std::string>>{
           {"acc", "D = acc"},
           {"acc == 1", "D = acc == 1"},
           {"acc>=1;", "D = acc>=1"},
           {"e:F32=acc!=x;x:Matrix : bf16;\n acc\n+1", "x: matrix:bf16; D = acc +1; e:f32 = acc!=x"},
           {"gated;b:per_m;even(acc+b)", "gated; b: per_m; D = even(acc+b)"}}) {
    EXPECT_EQ(EpilogueDefinition::parse(given).line(), line);
    EXPECT_EQ(EpilogueDefinition::parse(line).line(), line);
    std::string as_logged = line;
    std::erase(as_logged, ' ');
    EXPECT_EQ(signature_for(as_logged), signature_for(given));
  }
}

TEST(Expressions, FieldsAreWhatAUserWouldWrite) {
  using enum tsm::Activation;
  constexpr DataType f16 = DataType::f16;
  for (const auto& [fields, line] : std::vector<std::pair<EpilogueFields, std::string>>{
           {{.output = f16, .bias = tsm::Axis::m, .activation = relu}, "v: per_m; relu(v + acc)"},
           {{.output = f16, .reads_c = true}, "s: scalar; h: matrix; h * s + acc"},
           {{.output = f16, .scales = "mn", .bias = tsm::Axis::n}, "v: per_n; acc + v"},
           {{.output = f16, .activation = clamp}, "low: scalar; high: scalar; clamp(acc, low, high)"},
           {{.output = f16, .e = DataType::f32, .activation = gelu}, "D = gelu(acc); before:f32 = acc"},
           {{.output = f16, .e = f16, .activation = drelu}, "x: matrix; where(x > 0, acc, 0)"}})
    EXPECT_EQ(epilogue_of(fields).signature(), signature_for(line, f16, fields.scales)) << line;
  EXPECT_FALSE(epilogue_of({.output = f16}));
}

TEST(Expressions, ForeignTextIsRefusedAndNotEchoed) {
  using namespace std::string_literals;
  for (const std::string& text :
       {"\""s, "'"s, "*/"s, "//"s, "{{"s, "{%"s, "\\"s, "\n#error"s, "\x1b[2J"s, "é"s, "\0"s}) {
    for (const std::string& line :
         {"acc " + text + " 1", "x" + text + ": scalar; D = acc", "n" + text + "; D = acc",
          "D = acc; e" + text + " = acc", "x: scalar" + text + "; x + 1"}) {
      const std::string message = mistake_in(line);
      EXPECT_NE(message, "no mistake") << line;
      EXPECT_TRUE(std::ranges::all_of(message, [](char letter) { return letter >= ' ' && letter <= '~'; }));
    }
  }
}

}  // namespace
}  // namespace tilesmith
