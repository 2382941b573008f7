#include "generator/config/codecs.hpp"

namespace tilesmith {
namespace {

using ProblemKey = Key<Problem>;

// A feature that the problem alone decides.
template <class Name>
Feature named(Name name) {
  return [=](const Problem& problem, const Parameters& /*chosen*/) -> std::string { return name(problem); };
}

template <class Test>
Feature when(Test test, const std::string& name) {
  return named([=](const Problem& problem) { return test(problem) ? name : ""; });
}

Field<Problem> transposes() {
  using Pair = std::pair<bool, bool>;
  const Codec<Pair> codec = words<Pair>(
      {{{false, false}, {"NN"}}, {{false, true}, {"NT"}}, {{true, false}, {"TN"}}, {{true, true}, {"TT"}}});
  return {codec.legal,
          [=](std::string_view text) -> Setter<Problem> {
            return [value = parse_with(codec, text)](Problem& p) { std::tie(p.trans_a, p.trans_b) = value; };
          },
          [](const Problem& problem) { return problem.type().transposes(); }};
}

std::vector<ProblemKey> type_keys() {
  const Codec<Sparsity> sparsities = words<Sparsity>({{Sparsity::none, {"none", "0", "false", "dense"}},
                                                      {Sparsity::a, {"A", "1", "true"}},
                                                      {Sparsity::b, {"B", "2"}}});
  return {
      {"DataType",
       "The type of A and B. Tensile's letters work too. Sums are f32",
       field(data_types(), &Problem::input),
       {"f16", "bf16", "f32"},
       named([](const Problem& p) { return name_of(p.input) + " input"; })},
      {"DestDataType",
       "The type of C and D: the same as `DataType`, or f32",
       field(or_else("same", data_types()), &Problem::output),
       {"same", "f32"},
       named([](const Problem& p) {
         return p.type().output == DataType::f32 ? "f32 output" : "16-bit output";
       })},
      {"Transpose",
       "Whether A, then B, is stored transposed. `TransposeA` and `TransposeB` work too",
       transposes(),
       {"NN", "NT", "TN", "TT"},
       named([](const Problem& p) { return p.type().transposes(); })},
      {"Sparse",
       "The operand that is 2:4 along K",
       field(sparsities, &Problem::sparse),
       {"none", "A", "B"},
       nullptr},
  };
}

ProblemKey size_key(const std::string& name, const std::string& meaning, i64 Shape::*size,
                    const std::function<int(const Parameters&)>& step,
                    const std::vector<std::string>& samples) {
  return {name, meaning,
          field<Problem>(
              integers<i64>(0, largest_size), [=](auto& p) -> auto& { return p.shape.*size; }),
          samples, [=](const Problem& problem, const Parameters& chosen) {
            return name + (problem.shape.*size % step(chosen) == 0 ? " in whole tiles" : " with a remainder");
          }};
}

std::vector<ProblemKey> size_keys() {
  return {
      size_key("M", "Rows of D", &Shape::m, [](const Parameters& p) { return p.tile->m; },
               {"203", "264", "256", "384"}),
      size_key("N", "Columns of D", &Shape::n, [](const Parameters& p) { return p.tile->n; },
               {"133", "256", "384"}),
      size_key("K", "The depth of the product, uncompressed", &Shape::k,
               [](const Parameters& p) { return *p.depth; }, {"299", "328", "512"}),
      {"Batch",
       "Products in the batch",
       field<Problem>(
           integers<i64>(0, largest_size), [](auto& p) -> auto& { return p.shape.batch; }),
       {"1", "2", "2"},
       named([](const Problem& p) { return p.shape.batch > 1 ? "batch > 1" : "batch 1"; })},
  };
}

std::vector<ProblemKey> storage_keys(const std::string& name, Storage Problem::*storage,
                                     Matrix (Problem::*matrix)() const) {
  const std::string ld = "Ld" + std::string(1, static_cast<char>(std::tolower(name[0])));
  const Codec<std::optional<i64>> steps = or_else("packed", integers<i64>(0, largest_size));
  const auto if_used = [=](auto test, const std::string& feature) {
    const auto is_used = [=](const Problem& p) { return name != "C" || (p.beta != 0 && !p.c_equals_d); };
    return when([=](const Problem& p) { return is_used(p) && test((p.*matrix)()); }, feature);
  };
  const auto has_own_stride = [](const Matrix& m) { return m.batch > 1 && m.stride != m.ld * m.outer; };
  const bool is_output = name == "D";
  return {
      {ld,
       "The leading dimension of " + name,
       field<Problem>(
           steps, [=](auto& p) -> auto& { return (p.*storage).ld; }),
       {"packed"},
       if_used([](const Matrix& m) { return m.ld > m.inner; }, "padded " + name)},
      {"Stride" + name,
       "Elements from one batch of " + name + " to the next" + (is_output ? "" : "; 0 shares it"),
       field<Problem>(
           steps, [=](auto& p) -> auto& { return (p.*storage).stride; }),
       {"packed", is_output ? "160000" : "0"},
       if_used(has_own_stride, "Stride" + name + " not packed")},
      {"Offset" + name,
       "Elements by which " + name + " starts past an aligned address",
       field<Problem>(
           integers<i64>(0, 1000000000), [=](auto& p) -> auto& { return (p.*storage).offset; }),
       {"0", "0", "1"},
       if_used([](const Matrix& m) { return m.address % 16 != 0; }, "shifted " + name)},
  };
}

std::vector<ProblemKey> padding_keys() {
  return {
      {"LdPadding",
       "Added to every leading dimension that is not given",
       field(integers<i64>(0, 4096), &Problem::ld_padding),
       {"0", "8"},
       nullptr},
      {"LdMultiple",
       "Those are then rounded up to this. With 8, TMA reads any size in place",
       field(integers<i64>(1, 4096), &Problem::ld_multiple),
       {"1", "8", "8"},
       nullptr},
  };
}

std::string beta_feature(const Problem& p) {
  if (p.beta != 0) return "beta != 0";
  const bool is_fused =
      p.bias != VectorUse::none || p.alpha_vector != VectorUse::none || p.activation != tsm::Activation::none;
  return is_fused ? "" : "plain epilogue";
}

std::string vector_feature(const std::string& name, VectorUse use) {
  return use == VectorUse::none ? "" : name + (use == VectorUse::along_m ? " along M" : " along N");
}

Codec<tsm::Activation> activations() {
  using enum tsm::Activation;
  Codec<tsm::Activation> codec = words<tsm::Activation>({{none, {"none"}},
                                                         {abs, {"abs"}},
                                                         {relu, {"relu"}},
                                                         {leaky_relu, {"leakyrelu"}},
                                                         {clipped_relu, {"clippedrelu"}},
                                                         {sigmoid, {"sigmoid"}},
                                                         {silu, {"silu"}},
                                                         {gelu, {"gelu"}},
                                                         {scaled_gelu, {"geluscaling"}},
                                                         {tanh, {"tanh"}}});
  codec.parse = [parse = codec.parse](std::string_view text) {
    if (same_word(text, "dgelu")) throw UnsupportedValue("dgelu");
    return parse(text);
  };
  return codec;
}

std::vector<ProblemKey> epilogue_keys() {
  const Codec<VectorUse> uses = words<VectorUse>({{VectorUse::none, {"none", "0", "false"}},
                                                  {VectorUse::along_m, {"M", "1", "true"}},
                                                  {VectorUse::along_n, {"N", "2"}}});
  const auto has_bias = [](const Problem& p) { return p.bias != VectorUse::none; };
  return {
      {"Alpha",
       "Scales the product",
       field(reals(), &Problem::alpha),
       {"1", "-2"},
       when([](const Problem& p) { return p.alpha != 1; }, "alpha != 1")},
      {"Beta", "Scales C", field(reals(), &Problem::beta), {"0", "3"}, named(beta_feature)},
      {"CEqualD",
       "Updates C in place",
       field(booleans(), &Problem::c_equals_d),
       {"false", "false", "true"},
       when([](const Problem& p) { return p.c_equals_d && p.beta != 0; }, "C = D")},
      {"UseBias",
       "Adds a vector that runs along M or N",
       field(uses, &Problem::bias),
       {"none", "M", "N"},
       named([](const Problem& p) { return vector_feature("bias", p.bias); })},
      {"BiasType",
       "The type of the bias",
       field(data_types(), &Problem::bias_type),
       {"f32", "f16", "bf16"},
       when([=](const Problem& p) { return has_bias(p) && p.bias_type != DataType::f32; }, "16-bit bias")},
      {"BiasPerBatch",
       "Gives each batch its own bias",
       field(booleans(), &Problem::bias_per_batch),
       {"false", "true"},
       when([=](const Problem& p) { return has_bias(p) && p.bias_per_batch && p.shape.batch > 1; },
            "bias per batch")},
      {"OffsetBias",
       "Elements by which the bias and the alpha vector start past an aligned address",
       field(integers<i64>(0, 4096), &Problem::bias_offset),
       {"0", "1"},
       when([=](const Problem& p) { return has_bias(p) && p.bias_offset % 4 != 0; }, "shifted bias")},
      {"UseScaleAlphaVec",
       "Scales the product by an f32 vector that runs along M or N",
       field(uses, &Problem::alpha_vector),
       {"none", "none", "M", "N"},
       named([](const Problem& p) { return vector_feature("alpha vector", p.alpha_vector); })},
      {"ActivationType",
       "Applied last",
       field(activations(), &Problem::activation),
       {"none", "none", "abs", "leakyrelu"},
       when([](const Problem& p) { return p.activation != tsm::Activation::none; }, "an activation")},
      {"ActivationP0", "The activation's first argument", field(reals(), &Problem::p0), {"2"}, nullptr},
      {"ActivationP1", "The activation's second argument", field(reals(), &Problem::p1), {"2"}, nullptr},
  };
}

std::vector<ProblemKey> sparse_keys() {
  return {
      {"MetadataLayout",
       "The 2:4 operand is imported from Tensile's values and metadata, not compressed from dense",
       field(or_else("none", integers<i64>(0, 1)), &Problem::metadata_layout),
       {"none", "0", "1"},
       named([](const Problem& p) {
         const bool is_imported = p.sparse != Sparsity::none && p.metadata_layout;
         return is_imported ? fmt::format("MetadataLayout {}", *p.metadata_layout) : "";
       })},
      {"PruneSparseMode",
       "The positions that test data keeps of each four: 0 random, then 01, 02, 12, 03, 13, 23",
       field(integers<i64>(0, 6), &Problem::prune_mode),
       {"0"},
       nullptr},
  };
}

}  // namespace

const std::vector<Key<Problem>>& problem_keys() {
  static const std::vector<ProblemKey> keys = [] {
    std::vector<ProblemKey> all;
    for (const std::vector<ProblemKey>& group :
         {type_keys(), size_keys(), epilogue_keys(), storage_keys("A", &Problem::a, &Problem::matrix_a),
          storage_keys("B", &Problem::b, &Problem::matrix_b),
          storage_keys("C", &Problem::c, &Problem::matrix_c),
          storage_keys("D", &Problem::d, &Problem::matrix_d), padding_keys(), sparse_keys()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return keys;
}

}  // namespace tilesmith
