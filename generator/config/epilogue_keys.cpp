#include "generator/config/problem_keys.hpp"

namespace tilesmith {
namespace {

bool has_bias(const Problem& p) { return p.bias != VectorUse::none; }
bool has_bias_or_inputs(const Problem& p) { return has_bias(p) || !p.epilogue.empty(); }

std::string expression_feature(const Problem& p) {
  if (p.epilogue.empty()) return "";
  const Gating gating = p.expression().gating();
  return gating == Gating::none        ? "an expression"
         : gating == Gating::alternate ? "gated rows"
                                       : "gated halves";
}

bool works_in_place(const Problem& p) {
  return p.c_equals_d && (p.reads_c() || (!p.epilogue.empty() && p.expression().work().read_bytes > 0));
}

std::string beta_feature(const Problem& p) {
  if (p.reads_c()) return "beta != 0";
  return p.epilogue_kind() == EpilogueKind::plain ? "plain epilogue" : "";
}

std::string vector_feature(const std::string& name, VectorUse use) {
  return use == VectorUse::none ? "" : name + (use == VectorUse::along_m ? " along M" : " along N");
}

bool is_unusual(const Problem& p, const Matrix& auxiliary) {
  return auxiliary.type != auxiliary_types(p.type().output).front();
}

}  // namespace

std::vector<ProblemKey> scalar_keys() {
  const Codec<ScaleUse> scales = words<ScaleUse>({{ScaleUse::none, {"none", "", "false"}},
                                                  {ScaleUse::scalar, {"Scalar", "true"}},
                                                  {ScaleUse::vector, {"Vector"}}});
  return {
      {"Alpha",
       "Scales the product",
       field(reals(), &Problem::alpha),
       {"1", "-2"},
       when([](const Problem& p) { return p.alpha != 1; }, "alpha != 1")},
      {"Beta", "Scales C", field(reals(), &Problem::beta), {"0", "3"}, named(beta_feature)},
      {"AlphaImag",
       "Alpha's imaginary part",
       field(reals(), &Problem::alpha_imag),
       {"0", "3"},
       when(&Problem::alpha_imag, "complex alpha")},
      {"BetaImag",
       "Beta's imaginary part",
       field(reals(), &Problem::beta_imag),
       {"0", "-1"},
       when(&Problem::beta_imag, "complex beta")},
      {"DeviceScalars",
       "Alpha and beta lie in device memory",
       field(booleans(), &Problem::device_scalars),
       {"false", "true"},
       when(&Problem::device_scalars, "alpha and beta on the device")},
      {"CEqualD",
       "Updates C in place, or an `Epilogue`'s first matrix input that has D's type and shape",
       field(booleans(), &Problem::c_equals_d),
       {"false", "false", "true"},
       when(works_in_place, "C = D")},
      {"UseScaleAB",
       "Scales A and B by an f32 each, or by one for each row of op(A) and column of op(B)",
       field(scales, &Problem::scale_ab),
       {"none", "Scalar", "Vector"},
       named([](const Problem& p) {
         return p.scale_ab == ScaleUse::none     ? ""
                : p.scale_ab == ScaleUse::scalar ? "scales of A and B"
                                                 : "vectors of scales";
       })},
      {"UseScaleCD",
       "Scales C, and D just before it is rounded, by an f32 each",
       field(booleans(), &Problem::scale_cd),
       {"false", "true"},
       when(&Problem::scale_cd, "scales of C and D")},
  };
}

std::vector<ProblemKey> vector_keys() {
  const Codec<VectorUse> uses = words<VectorUse>({{VectorUse::none, {"none", "0", "false"}},
                                                  {VectorUse::along_m, {"M", "1", "true"}},
                                                  {VectorUse::along_n, {"N", "2"}}});
  return {
      {"UseBias",
       "Adds a vector that runs along M or N",
       field(uses, &Problem::bias),
       {"none", "M", "N"},
       named([](const Problem& p) { return vector_feature("bias", p.bias); })},
      {"BiasType",
       "The type of the bias. `auto` is f32, or D's if that is i32 or wider",
       field(or_else("auto", data_types()), &Problem::bias_type),
       {"auto", "f16", "bf16", "f32", "i32"},
       when([](const Problem& p) { return has_bias(p) && is_unusual(p, p.bias_vector()); },
            "bias of another type")},
      {"BiasGradient",
       "Also stores, in `BiasType`, the sum of each row of D or op(A), or of each column of op(B)",
       field(words<GradientOf>({{GradientOf::none, {"none", "false"}},
                                {GradientOf::a, {"A"}},
                                {GradientOf::b, {"B"}},
                                {GradientOf::d, {"D"}}}),
             &Problem::bias_gradient),
       {"none", "none", "A", "B", "D"},
       named([](const Problem& p) {
         return p.bias_gradient == GradientOf::none ? ""
                : p.bias_gradient == GradientOf::d  ? "bias gradient of D"
                                                    : "bias gradient of an input";
       })},
      {"BiasPerBatch",
       "Gives each batch its own bias, or its own inputs to an `Epilogue`",
       field(booleans(), &Problem::bias_per_batch),
       {"false", "true"},
       when([](const Problem& p) { return has_bias_or_inputs(p) && p.bias_per_batch && p.shape.batch > 1; },
            "bias per batch")},
      {"OffsetBias",
       "Elements by which the bias, E, the vectors of scales and an `Epilogue`'s operands start past an "
       "aligned address",
       field(integers<i64>(0, 4096), &Problem::bias_offset),
       {"0", "1"},
       when([](const Problem& p) { return has_bias_or_inputs(p) && p.bias_offset % 4 != 0; },
            "shifted bias")},
      {"UseScaleAlphaVec",
       "Scales the product by an f32 vector that runs along M or N",
       field(uses, &Problem::alpha_vector),
       {"none", "none", "M", "N"},
       named([](const Problem& p) { return vector_feature("alpha vector", p.alpha_vector); })},
  };
}

std::vector<ProblemKey> activation_keys() {
  return {
      {"ActivationType",
       "Applied after the bias. `dgelu` and `drelu` read E",
       field(names_of<tsm::Activation>(), &Problem::activation),
       {"none", "none", "abs", "leakyrelu"},
       when([](const Problem& p) { return p.activation != tsm::Activation::none; }, "an activation")},
      {"ActivationP0", "The activation's first argument", field(reals(), &Problem::p0), {"2"}, nullptr},
      {"ActivationP1", "The activation's second argument", field(reals(), &Problem::p1), {"2"}, nullptr},
      {"UseE",
       "Also stores what the activation gets",
       field(booleans(), &Problem::use_e),
       {"false", "true"},
       when(&Problem::has_e, "E")},
      {"DataTypeE",
       "The type of E. `auto` is as for the bias",
       field(or_else("auto", data_types()), &Problem::e_type),
       {"auto", "f16", "bf16", "f32", "i32"},
       when([](const Problem& p) { return p.has_e() && is_unusual(p, p.matrix_e()); }, "E of another type")},
      {"OutputAmaxD",
       "Also finds the largest magnitude that the activation gives",
       field(booleans(), &Problem::amax),
       {"false", "true"},
       when(&Problem::amax, "amax")},
      {"Epilogue",
       "[Expressions](epilogues.md) that take the place of C, the bias, E and the activation",
       field(epilogue_definitions(), &Problem::epilogue),
       {"none", "none", "none", "none", "none", "none",
        "bias: per_n; gate: matrix; D = relu(acc + bias) * gate; before = acc + bias",
        "bias: per_m; limit: scalar; D = min(even(acc + bias), limit) * odd(acc + bias)",
        "bias: per_m; residual: matrix; D = relu(first(acc + bias)) * second(acc) + residual"},
       named(expression_feature)},
  };
}

}  // namespace tilesmith
