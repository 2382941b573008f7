#include "generator/config/problem_keys.hpp"

namespace tilesmith {
namespace {

// Tensile names both 8-bit floats at once: f8b8 is A's, then B's.
Field<Problem> input_types() {
  Field<Problem> inputs = field(data_types(), &Problem::input);
  inputs.parse = [single = inputs.parse](std::string_view text) -> Setter<Problem> {
    const auto is_text = [&](const char* name) { return same_word(text, name); };
    if (std::ranges::none_of(std::array{"f8b8", "b8f8", "f8b8n", "b8f8n"}, is_text)) return single(text);
    return [first = single(fmt::format("{}{}", text.substr(0, 2), text.substr(4)))](Problem& p) {
      first(p);
      p.input_b = partner_of(p.input);
    };
  };
  return inputs;
}

std::string conversion_feature(const std::string& name, DataType stored, DataType multiplied) {
  return stored == multiplied ? ""
                              : name + (bits_of(stored) > bits_of(multiplied) ? " narrowed" : " widened");
}

std::string output_feature(const Problem& p) {
  const DataType output = p.type().output;
  return bits_of(output) >= 32 ? "wide output" : fmt::format("{}-bit output", bits_of(output));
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

Codec<OperandFormats> operand_formats() {
  std::vector<std::pair<OperandFormats, std::vector<std::string>>> spellings;
  for (const Sparsity& each : sparsities())
    spellings.emplace_back(each.formats, spellings_of(each.name, each.spellings));
  return words(spellings);
}

std::vector<ProblemKey> type_keys() {
  return {
      {"DataType",
       "The type in which A and B are multiplied. Tensile's letters work too, `f8b8` and `b8f8n` among them",
       input_types(),
       {"f16", "f16", "bf16", "bf16", "tf32", "tf32", "e4m3", "e4m3", "e5m2", "e5m2", "i8", "i8", "f32",
        "f64", "c32", "c64", "e4m3fnuz", "e5m2fnuz"},
       named([](const Problem& p) { return (is_fnuz(p.input) ? "FNUZ" : name_of(p.input)) + " input"; })},
      {"DataTypeA",
       "A's type in memory, from which it is converted",
       field(or_else("same", data_types()), &Problem::input_a),
       {"same", "same", "same", "e4m3", "f32"},
       named([](const Problem& p) { return conversion_feature("A", p.stored_a(), p.input); })},
      {"DataTypeB",
       "Likewise B's; but e4m3 and e5m2 are multiplied with each other as they are",
       field(or_else("same", data_types()), &Problem::input_b),
       {"same", "same", "e4m3", "e5m2", "e5m2fnuz", "f32"},
       named([](const Problem& p) {
         return p.type().b != p.input ? "mixed inputs" : conversion_feature("B", p.stored_b(), p.input);
       })},
      {"DestDataType",
       "The type of C and D. `auto` is bf16 for 8-bit floats, i32 for i8, f32 for tf32, and else `DataType`",
       field(or_else("auto", data_types()), &Problem::output),
       {"auto", "f32", "f32", "f16", "bf16", "e4m3", "e5m2", "e4m3fnuz", "i8"},
       named(output_feature)},
      {"FastAccumulation",
       "8-bit floats are summed wholly on the tensor cores, in about 14 bits",
       field(booleans(), &Problem::fast_sums),
       {"false", "true"},
       [](const Problem& p, const Parameters& chosen) {
         if (!is_fp8(p.input) || !runs_wgmma_from_stages(chosen.family.value()) || p.is_quantised())
           return "";
         return p.fast_sums ? "fast sums" : "promoted sums";
       }},
      {"Transpose",
       "Whether A, then B, is stored transposed. `TransposeA` and `TransposeB` work too",
       transposes(),
       {"NN", "NT", "TN", "TT"},
       named([](const Problem& p) { return p.type().transposes(); })},
      {"ComplexConjugateA",
       "Conjugates A, if it is complex",
       field(booleans(), &Problem::conjugate_a),
       {"false", "true"},
       when([](const Problem& p) { return p.conjugate_a && is_complex(p.input); }, "conjugated A")},
      {"ComplexConjugateB",
       "Conjugates B, if it is complex",
       field(booleans(), &Problem::conjugate_b),
       {"false", "true"},
       when([](const Problem& p) { return p.conjugate_b && is_complex(p.input); }, "conjugated B")},
      {"Sparse",
       "The operand that is 2:4 along K, or 1:2 for tf32. `unstructured` is an A with zeros anywhere",
       field(operand_formats(), &Problem::formats),
       {"none", "A", "B", "unstructured"},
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
    const auto is_used = [=](const Problem& p) { return name != "C" || (p.reads_c() && !p.c_equals_d); };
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
       "Those are then rounded up to this. With 16, TMA reads any size in place",
       field(integers<i64>(1, 4096), &Problem::ld_multiple),
       {"1", "16", "16"},
       nullptr},
  };
}

std::vector<ProblemKey> call_keys() {
  const Codec<Operands> operands = words<Operands>({{Operands::neither, {"none", "false"}},
                                                    {Operands::a, {"A"}},
                                                    {Operands::b, {"B"}},
                                                    {Operands::both, {"AB"}}});
  return {
      {"StridedBatched",
       "If false, the batches of A, B, C and D lie behind arrays of pointers",
       field(booleans(), &Problem::strided_batched),
       {"true", "true", "true", "false"},
       when([](const Problem& p) { return !p.strided_batched; }, "arrays of pointers")},
      {"GroupedGemm",
       "The kernel can take several products in one launch. `check` runs each problem between two smaller "
       "ones",
       field(booleans(), &Problem::grouped),
       {"false", "false", "true"},
       [](const Problem& /*problem*/, const ParametersInEffect& chosen) {
         return chosen.shares_launch ? "a shared launch" : "";
       }},
      {"ConstantOperands",
       "Operands whose loads may start under the kernel before",
       field(operands, &Problem::constant),
       {"none", "none", "A", "B", "AB"},
       [](const Problem& p, const Parameters& chosen) {
         if (chosen.family != Family::wgmma || p.constant == Operands::neither ||
             p.constant == Operands::both)
           return "";
         return p.constant == Operands::a ? "constant A" : "constant B";
       }},
      {"MaxMultiprocessors",
       "The call uses no more than these; 0 for all",
       field(integers(0, 4096), &Problem::max_multiprocessors),
       {"0", "5"},
       when(&Problem::max_multiprocessors, "few multiprocessors")},
  };
}

std::vector<ProblemKey> routing_keys() {
  return {
      {"Routing",
       "The batches are experts, which share out the N columns of one B and one D. In test data each column "
       "falls to "
       "an expert at `random`; or, if `uneven`, half to one and none to a third of them",
       field(words<Routing>({{Routing::none, {"none", "false"}},
                             {Routing::random, {"random", "true"}},
                             {Routing::uneven, {"uneven"}}}),
             &Problem::routing),
       {},
       nullptr},
      {"Gathered",
       "With Routing, an index names each column of B",
       field(booleans(), &Problem::is_gathered),
       {},
       nullptr},
  };
}

std::vector<ProblemKey> step_keys() {
  return {{"Pattern",
           "Only a triangle of D is computed, or an operand is a staircase of blocks of 128. The level-3 "
           "routines are made of such products",
           field(names_of<Pattern>(), &Problem::pattern),
           {},
           nullptr},
          {"Indexed",
           "Its kernels gather A and B from tensors, and scatter D. Contractions are made of such products",
           field(booleans(), &Problem::indexed),
           {},
           nullptr}};
}

std::vector<ProblemKey> sparse_keys() {
  return {
      {"MetadataLayout",
       "The 2:4 operand is imported from Tensile's values and metadata, not compressed from dense",
       field(or_else("none", integers<i64>(0, 1)), &Problem::metadata_layout),
       {"none", "0", "1"},
       named([](const Problem& p) {
         const bool is_imported = !p.formats.are_dense() && p.metadata_layout;
         return is_imported ? fmt::format("MetadataLayout {}", *p.metadata_layout) : "";
       })},
      {"PruneSparseMode",
       "The positions that test data keeps of each four: 0 random, then 01, 02, 12, 03, 13, 23",
       field(integers<i64>(0, 6), &Problem::prune_mode),
       {"0"},
       nullptr},
      {"ZerosPercent",
       "The share of zeros in the test data of an `unstructured` A. Tuned shapes differ by it, in tens",
       field(integers(0, 100), &Problem::zeros_percent),
       {"50", "50", "90"},
       nullptr},
      {"ZerosPattern",
       "Where they lie. `uneven` rows and columns range from empty to twice the mean; `tiles` of 128x128 are "
       "full or empty",
       field(
           words<Mask>({{Mask::uniform, {"uniform"}}, {Mask::uneven, {"uneven"}}, {Mask::tiles, {"tiles"}}}),
           &Problem::mask),
       {"uniform", "uneven", "tiles"},
       when([](const Problem& p) { return p.is_packed() && p.mask == Mask::tiles; }, "full and empty tiles")},
  };
}

std::vector<ProblemKey> fill_keys() {
  std::vector<ProblemKey> keys;
  for (const auto& [name, member] : {std::pair{"A", &FillModes::a},
                                     {"B", &FillModes::b},
                                     {"C", &FillModes::c},
                                     {"E", &FillModes::e},
                                     {"Bias", &FillModes::bias},
                                     {"ScaleAlphaVec", &FillModes::alpha_vector}}) {
    const char* const meaning =
        keys.empty()
            ? "Tensile's fill mode for A. If any is not 3, such data is checked as well as the harness's own"
            : "Likewise";
    keys.push_back({std::string("DataInitType") + name,
                    meaning,
                    field<Problem>(
                        fill_modes(), [mode = member](auto& p) -> auto& { return p.fill.*mode; }),
                    {"3"},
                    nullptr});
  }
  keys.push_back(
      {"SpecialValues",
       "Puts NaN, infinities, the largest values and subnormals in the test data, as `check --edges` does",
       field(booleans(), &Problem::special_values),
       {},
       nullptr});
  return keys;
}

}  // namespace

const std::vector<Key<Problem>>& problem_keys() {
  static const std::vector<ProblemKey> keys = [] {
    std::vector<ProblemKey> all;
    for (const std::vector<ProblemKey>& group : {type_keys(),
                                                 size_keys(),
                                                 scalar_keys(),
                                                 vector_keys(),
                                                 activation_keys(),
                                                 call_keys(),
                                                 routing_keys(),
                                                 step_keys(),
                                                 storage_keys("A", &Problem::a, &Problem::matrix_a),
                                                 storage_keys("B", &Problem::b, &Problem::matrix_b),
                                                 storage_keys("C", &Problem::c, &Problem::matrix_c),
                                                 storage_keys("D", &Problem::d, &Problem::matrix_d),
                                                 padding_keys(),
                                                 sparse_keys(),
                                                 quantisation_keys(Side::a),
                                                 quantisation_keys(Side::b),
                                                 {quantised_output_key()},
                                                 fill_keys()}) {
      all.insert(all.end(), group.begin(), group.end());
    }
    return all;
  }();
  return keys;
}

}  // namespace tilesmith
