#include "tools/operations/gemm/check/random_cases.hpp"

#include <random>

namespace tilesmith {
namespace {

constexpr int quantised_rarity = 8;

template <class Owner>
using Samples = std::vector<std::vector<Setter<Owner>>>;

template <class Owner>
Samples<Owner> parsed_samples() {
  Samples<Owner> samples;
  for (const Key<Owner>& key : keys_of<Owner>()) {
    if (key.samples.empty()) continue;
    std::ranges::transform(key.samples, std::back_inserter(samples.emplace_back()), key.field.parse);
  }
  return samples;
}

// One sample of each key in turn, unless `admit`, which may also amend the owner, refuses it.
template <class Owner, class Admit>
Owner draw(std::mt19937_64& random, const Admit& admit) {
  static const Samples<Owner> samples = parsed_samples<Owner>();
  Owner owner;
  for (const auto& values : samples) {
    Owner changed = owner;
    values[random() % values.size()](changed);
    if (admit(changed)) owner = changed;
  }
  return owner;
}

Parameters draw_parameters(std::mt19937_64& random) {
  return draw<Parameters>(random, [](Parameters& parameters) {
    if (parameters.cluster_splits > 1)
      std::tie(parameters.cluster, parameters.ping_pong) = std::pair(Extent{1, 1}, false);
    return !(parameters.stream_k == true && parameters.splits > 1);
  });
}

// Clears what an Epilogue takes the place of. Says whether the keys then go together.
bool settle(Problem& problem) {
  if (problem.epilogue.empty()) return problem.objection().empty();
  problem.beta = problem.beta_imag = 0;
  problem.bias = VectorUse::none;
  problem.use_e = false;
  problem.e_type.reset();
  problem.activation = tsm::Activation::none;
  if (!problem.uses_bias_type()) problem.bias_type.reset();
  try {
    if (problem.expression().gating() != tsm::Gating::none) problem.shape.m -= problem.shape.m % 2;
  } catch (const BadEpilogue&) {
    return false;
  }
  return problem.objection().empty();
}

// Gives the problem the expression of `compiled`, be that its own or that of its fields.
void fit_to_expression(Problem& problem, const Problem& compiled) {
  const auto take = [&](auto... field) { ((problem.*field = compiled.*field), ...); };
  take(&Problem::epilogue, &Problem::alpha_vector);
  if (problem.scale_ab == ScaleUse::vector || compiled.scale_ab == ScaleUse::vector) take(&Problem::scale_ab);
  if (!compiled.epilogue.empty()) return;
  take(&Problem::beta, &Problem::beta_imag, &Problem::device_scalars, &Problem::scale_cd, &Problem::amax,
       &Problem::bias, &Problem::use_e, &Problem::e_type, &Problem::activation);
}

// Gives the problem what is in the source of the kernel for `types`.
void fit_to_kernel(Problem& problem, const Problem& types, std::optional<Family> family) {
  problem.input = types.input;
  if (is_complex(types.input)) problem.epilogue.clear();
  const auto is_mixed = [](const Problem& of) { return math_type_of_b(of.stored_b(), of.input) != of.input; };
  if (is_mixed(types) || is_mixed(problem)) problem.input_b = is_mixed(types) ? types.input_b : std::nullopt;
  if (problem.input_a == problem.input) problem.input_a.reset();
  if (problem.input_b == problem.input) problem.input_b.reset();
  problem.output = types.output;
  problem.formats = types.formats;
  problem.quantised_a = types.quantised_a;
  problem.quantised_b = types.quantised_b;
  if (types.quantisation(Side::a)) problem.input_a.reset();
  if (types.quantisation(Side::b)) problem.input_b.reset();
  if (!problem.is_packed())
    std::tie(problem.zeros_percent, problem.mask) = std::pair(Problem{}.zeros_percent, Problem{}.mask);
  problem.fast_sums = types.type().fast_sums;
  problem.grouped = types.grouped;
  problem.codes_d = types.codes_d;
  problem.routing = types.routing;
  problem.is_gathered = types.is_gathered;
  if (!problem.type().is_24()) problem.metadata_layout.reset();
  if (!is_complex(problem.input)) problem.conjugate_a = problem.conjugate_b = false;
  if (!problem.uses_bias_type()) problem.bias_type.reset();
  if (!problem.has_e()) problem.e_type.reset();
  if (family == Family::simt ||
      (family != Family::transposing && problem.type().as_stored() == types.type().as_stored()))
    return;
  if (!problem.formats.is_compressed(Side::a)) problem.trans_a = types.trans_a;
  if (!problem.formats.is_compressed(Side::b)) problem.trans_b = types.trans_b;
}

std::optional<Case> draw_call(std::mt19937_64& random, const Problem& types, const Parameters& source,
                              const Target& target) {
  const auto problem = draw<Problem>(random, [&](Problem& drawn) {
    if (source.epilogue_kernel == EpilogueKernel::compiled) fit_to_expression(drawn, types);
    fit_to_kernel(drawn, types, source.family);
    return settle(drawn);
  });
  const Parameters launch = draw_parameters(random);
  Parameters parameters = source;
  parameters.epilogue_kernel = source.epilogue_kernel.value_or(EpilogueKernel::general);
  parameters.splits = launch.splits;
  parameters.raster_width = launch.raster_width;
  parameters.stream_k = launch.stream_k;
  parameters.dependent_launch = launch.dependent_launch;
  parameters.cache_hints = launch.cache_hints;
  parameters.prefetch_mib = launch.prefetch_mib;
  return legal_case(problem, parameters, target);
}

// Few combinations of the keys of quantised operands are legal, so they have no samples. These stand for
// them.
Problem draw_quantised(std::mt19937_64& random) {
  static const std::vector<Settings> forms{
      {{"DataType", "bf16"}, {"CodesA", "int4"}},
      {{"DataType", "f16"}, {"CodesA", "int8"}, {"ZeroPointsA", "true"}, {"ReorderedA", "true"}},
      {{"DataType", "bf16"}, {"CodesB", "nvfp4"}},
      {{"DataType", "bf16"}, {"CodesA", "mxfp4"}, {"CodesB", "mxfp4"}},
      {{"DataType", "e4m3"}, {"CodesA", "e4m3"}, {"BlockA", "128x128"}, {"CodesB", "e4m3"}}};
  const auto form = from_settings<Problem>(forms[random() % forms.size()]);
  return draw<Problem>(random, [&](Problem& drawn) {
    Problem types = form;
    types.output = drawn.output;
    fit_to_kernel(drawn, types, Family::simt);
    return settle(drawn);
  });
}

// Says whether any call was legal.
bool add_calls(std::vector<Case>& cases, std::mt19937_64& random, const Problem& types,
               const Parameters& parameters, const Target& target, int calls) {
  int made = 0;
  for (int misses = 0; made < calls && (made > 0 || misses < 8);) {
    const std::optional<Case> each = draw_call(random, types, parameters, target);
    if (each) cases.push_back(*each);
    ++(each ? made : misses);
  }
  return made > 0;
}

}  // namespace

std::vector<Case> random_cases(const Target& target, u64 seed, int kernels, int calls) {
  std::mt19937_64 random(seed);
  std::vector<Case> cases;
  for (int drawn = 0; drawn < kernels;) {
    const auto types = draw<Problem>(random, settle);
    if (add_calls(cases, random, types, draw_parameters(random), target, calls)) ++drawn;
  }
  // Other families see quantised operands as dense ones, in the workspace.
  for (int drawn = 0; drawn < kernels / quantised_rarity; ++drawn) {
    const Problem types = draw_quantised(random);
    Parameters parameters = draw_parameters(random);
    parameters.family = Family::quantised;
    add_calls(cases, random, types, parameters, target, calls);
  }
  return cases;
}

std::vector<Case> random_calls(const Case& like, const Target& target, int draws) {
  const std::string kernel = like.kernel();
  std::seed_seq own(kernel.begin(), kernel.end());
  std::mt19937_64 random(own);
  std::vector<Case> cases;
  for (int drawn = 0; drawn < draws; ++drawn) {
    const std::optional<Case> each = draw_call(random, like.problem, like.parameters, target);
    if (each && each->kernel() == kernel) cases.push_back(*each);
  }
  return cases;
}

}  // namespace tilesmith
