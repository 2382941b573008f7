#include "generator/config/tensile_type.hpp"

#include <map>

namespace tilesmith {
namespace {

// Upstream files sometimes wrap a single value in a list.
Node single(const Node& entry) {
  return entry.is_list() && entry.items().size() == 1 ? entry.items()[0] : entry;
}

void set_key(Problem& problem, const char* name, const Node& entry) {
  const std::vector<Setter<Problem>> values = single(entry).axis(*find_key<Problem>(name));
  if (values.size() != 1) entry.fail("expected a single value");
  values[0](problem);
}

bool is_among(const Node& entry, const std::vector<std::string>& names) {
  return std::ranges::any_of(names, [&](const std::string& name) { return entry.key_is(name); });
}

// Alpha and beta are given as fill modes.
double scalar_of_mode(const Node& entry, Notes& notes) {
  const std::map<int, double> constants{{0, 0}, {1, 1}, {2, 2}, {17, -1}};
  const int mode = single(entry).as(integers(0, 99));
  if (constants.contains(mode)) return constants.at(mode);
  notes.add(entry.place(), fmt::format("{} {} is checked with the value 3", entry.key(), mode));
  return 3;
}

bool is_off(const Node& entry) {
  if (entry.is_null() || entry.is_list()) return entry.items().empty();
  return !entry.is_map() && (entry.text().empty() || booleans().parse(entry.text()) == false);
}

int axis_mask(const Node& entry) {
  return single(entry).as(words<int>({{0, {"0", "false"}}, {1, {"1", "true"}}, {2, {"2"}}, {3, {"3"}}}));
}

// [[2, 0]] shares one bias among the batches; [[2, -1]] packs one for each.
bool is_bias_per_batch(const Node& entry) {
  bool per_batch = false;
  for (const Node& pair : entry.items()) {
    const std::vector<Node> parts = pair.items();
    if (parts.size() != 2) pair.fail("expected [index, stride]");
    if (parts[0].text() != "2" || (parts[1].text() != "0" && parts[1].text() != "-1")) {
      throw NotYetSupported(pair.place(), "this SetConstStrideBias");
    }
    per_batch = parts[1].text() == "-1";
  }
  return per_batch;
}

void read_type_entry(const Node& entry, TensileType& type, Notes& notes) {
  static const std::vector<std::string> as_in_short_form = split(
      "DataType DestDataType DataTypeE Sparse MetadataLayout StridedBatched GroupedGemm UseScaleAB "
      "UseScaleCD UseE "
      "OutputAmaxD ComplexConjugateA ComplexConjugateB",
      " ");
  static const std::vector<std::string> read_elsewhere = split(
      "OperationType ComputeDataType DataTypeA DataTypeB F32XdlMathOp TransposeA TransposeB "
      "Batched "
      "UseBeta UseBias UseScaleAlphaVec BiasDataTypeList SetConstStrideBias Activation ActivationType "
      "HighPrecisionAccumulate SupportUserArgs Gradient BiasSrc ActivationComputeDataType ActivationNoGuard "
      "SilentHighPrecisionAccumulate TileAwareSelection",
      " ");
  static const std::vector<std::string> stale =
      split("ActivationHPA ActivationGuard B2BGemm ActivationFused BiasTypeList SparseA", " ");
  static const std::vector<std::string> unsupported = split(
      "StochasticRounding IndexAssignmentsA IndexAssignmentsB IndexAssignmentsLD NumIndicesC "
      "UseInitialStridesAB "
      "UseInitialStridesCD SetConstStrideA SetConstStrideB MirrorDimsA MirrorDimsB ZeroPadA ZeroPadB "
      "ConvolutionConfig Fp16AltImpl Fp16AltImplRound AllowNoFreeDims MacDataTypeA MacDataTypeB MXBlockA "
      "MXBlockB "
      "DataTypeMXSA DataTypeMXSB SwizzleTensorA SwizzleTensorB UseGateResidual",
      " ");

  if (is_among(entry, as_in_short_form)) {
    set_key(type.problem, entry.key().c_str(), entry);
  } else if (is_among(entry, stale)) {
    notes.add(entry.place(), entry.key() + " is ignored, as Tensile ignores it");
  } else if (is_among(entry, unsupported)) {
    if (!is_off(entry)) throw NotYetSupported(entry.place(), entry.key());
  } else if (!is_among(entry, read_elsewhere)) {
    std::vector<std::string> known;
    for (const auto* names : {&as_in_short_form, &read_elsewhere, &unsupported}) {
      known.insert(known.end(), names->begin(), names->end());
    }
    entry.fail_unknown_key(known);
  }
}

void settle_types(const Node& node, Problem& problem, Notes& notes) {
  const auto require = [&](const char* name, const auto& test) {
    const std::optional<Node> entry = node.find(name);
    if (entry && !test(single(*entry))) {
      throw NotYetSupported(entry->place(), fmt::format("{} {}", name, quote(single(*entry).text())));
    }
  };
  require("OperationType", [](const Node& entry) {
    return entry.as(words<bool>({{true, {"GEMM"}},
                                 {false,
                                  {"TensorContraction", "ConvolutionForward", "ConvolutionBackwardData",
                                   "ConvolutionBackwardWeights"}}}));
  });
  const auto stored_type = [&](const char* name, DataType multiplied) {
    const std::optional<Node> entry = node.find(name);
    const DataType stored = entry ? single(*entry).as(data_types()) : multiplied;
    return stored != multiplied ? std::optional(stored) : std::nullopt;
  };
  problem.input_a = stored_type("DataTypeA", problem.input);
  if (const auto stored = stored_type("DataTypeB", problem.stored_b())) {
    if (problem.type().mixed || stored == partner_of(problem.input))
      throw NotYetSupported(node.place(), "converting B to another 8-bit float than A's, or from it");
    problem.input_b = stored;
  }
  require("F32XdlMathOp", [](const Node& entry) {
    return entry.as(data_types()) == DataType::f32 || entry.as(data_types()) == DataType::tf32;
  });
  const std::optional<Node> math = node.find("F32XdlMathOp");
  if (math && problem.input == DataType::f32) problem.input = single(*math).as(data_types());
  // Tensile's D has the type of its inputs.
  if (!problem.output && bytes_of(problem.input) == 1) problem.output = problem.input;

  const std::optional<Node> compute = node.find("ComputeDataType");
  if (compute && bytes_of(single(*compute).as(data_types())) < 4) {
    notes.add(compute->place(), "ComputeDataType is widened to f32");
  }
  const std::optional<Node> wide = node.find("HighPrecisionAccumulate");
  if (bytes_of(problem.input) < 4 && !(wide && single(*wide).as(booleans()))) {
    notes.add(node.place(), "sums have 32 bits even without HighPrecisionAccumulate");
  }
}

bool flag(const Node& node, const char* name, bool fallback) {
  const std::optional<Node> entry = node.find(name);
  return entry ? single(*entry).as(booleans()) : fallback;
}

void read_layout(const Node& node, TensileType& type) {
  type.problem.trans_a = flag(node, "TransposeA", false);
  type.problem.trans_b = flag(node, "TransposeB", true);
  type.batched = flag(node, "Batched", false);
}

// -1 follows DataInitTypeAB.
void read_fill_mode(const Node& entry, Problem& problem, Notes& notes) {
  const int mode = single(entry).as(integers(-1, 99));
  if (mode < 0) return;
  if (!fill_modes().parse(std::to_string(mode))) {
    notes.add(
        entry.place(),
        fmt::format("{} {} is not used: whatever a call must not read is always NaN, and the rest finite",
                    entry.key(), mode));
  } else if (entry.key_is("DataInitTypeAB")) {
    problem.fill.a = problem.fill.b = mode;
  } else {
    set_key(problem, entry.key().c_str(), entry);
  }
}

// In the backward pass the bias is an output, and E an input.
void read_gradient(const Node& node, TensileType& type) {
  type.is_backward = flag(node, "Gradient", false);
  if (!type.is_backward) return;
  type.problem.use_e = false;
  if (type.bias_axes == 0) return;
  type.problem.bias_gradient = GradientOf::d;
  if (const auto source = node.find("BiasSrc")) set_key(type.problem, "BiasGradient", *source);
  if (type.bias_axes != 1 && type.problem.bias_gradient == GradientOf::d)
    throw NotYetSupported(node.place(), "the gradient of a bias along N");
}

}  // namespace

TensileType read_logic_type(const Node& node) {
  TensileType type;
  if (!node.find("DataType")) throw InputError(node.place(), "DataType is missing");
  for (const char* key : {"DataType", "DestDataType", "Sparse"}) {
    if (const auto entry = node.find(key)) set_key(type.problem, key, *entry);
  }
  Notes unused;
  settle_types(node, type.problem, unused);
  read_layout(node, type);
  return type;
}

Problem read_tensile_globals(const std::optional<Node>& globals, Notes& notes) {
  Problem problem;
  problem.alpha = problem.beta = 2;
  if (!globals) return problem;

  const std::vector<std::string> fills = split(
      "DataInitTypeA DataInitTypeB DataInitTypeC DataInitTypeE DataInitTypeBias DataInitTypeScaleAlphaVec",
      " ");
  const std::vector<std::string> honoured{
      "DataInitTypeAlpha", "DataInitTypeBeta", "DataInitValueActivationArgs",
      "CEqualD",           "PruneSparseMode",  "BufferOffsetA",
      "BufferOffsetB",     "BufferOffsetC",    "BufferOffsetD"};
  if (const auto both = globals->find("DataInitTypeAB")) read_fill_mode(*both, problem, notes);
  std::vector<std::string> unused;
  for (const Node& entry : globals->entries()) {
    if (entry.key_is("DataInitTypeAB")) continue;
    if (is_among(entry, fills)) {
      read_fill_mode(entry, problem, notes);
    } else if (!is_among(entry, honoured)) {
      // Tensile has over a hundred globals and only warns of unknown ones; a near miss of ours is a typo.
      if (const auto nearest = nearest_word(entry.key(), honoured, 2)) entry.fail_unknown_key({*nearest});
      if (notes.is_first("global " + entry.key())) unused.push_back(quote(entry.key()));
    } else if (entry.key_is("DataInitTypeAlpha")) {
      problem.alpha = scalar_of_mode(entry, notes);
    } else if (entry.key_is("DataInitTypeBeta")) {
      problem.beta = scalar_of_mode(entry, notes);
    } else if (entry.key_is("DataInitValueActivationArgs")) {
      const std::vector<Node> values = entry.choices();
      problem.p0 = values.front().as(reals());
      problem.p1 = values.back().as(reals());
    } else {
      const bool is_offset = entry.key().size() == std::string_view("BufferOffsetA").size();
      set_key(problem, entry.key().c_str() + (is_offset ? std::string_view("Buffer").size() : 0), entry);
    }
  }
  if (!unused.empty()) {
    notes.add(globals->place(),
              fmt::format("these GlobalParameters are not used: {}", fmt::join(unused, ", ")));
  }
  return problem;
}

TensileType read_tensile_type(const Node& node, const Problem& globals, Notes& notes) {
  TensileType type{globals};
  type.problem.metadata_layout = 0;
  for (const Node& entry : node.entries()) read_type_entry(entry, type, notes);
  if (!node.find("DataType")) throw InputError(node.place(), "DataType is missing");
  settle_types(node, type.problem, notes);

  read_layout(node, type);
  if (!flag(node, "UseBeta", true)) type.problem.beta = 0;
  if (type.problem.sparse == Sparsity::none || type.problem.input == DataType::tf32)
    type.problem.metadata_layout.reset();

  if (const auto entry = node.find("UseBias")) type.bias_axes = axis_mask(*entry);
  if (const auto entry = node.find("UseScaleAlphaVec")) type.alpha_vector_axes = axis_mask(*entry);
  read_gradient(node, type);
  if (const auto entry = node.find("SetConstStrideBias"))
    type.problem.bias_per_batch = is_bias_per_batch(*entry);
  const std::optional<Node> bias_types = node.find("BiasDataTypeList");
  for (const Node& item : bias_types ? bias_types->items() : std::vector<Node>{}) {
    type.bias_types.push_back(item.as(data_types()));
  }
  // As upstream: the presence of Activation counts, and not its value.
  const std::optional<Node> kind = node.find("ActivationType");
  const std::string kinds = kind ? single(*kind).text() : "none";
  type.has_activation =
      node.find("Activation") && (same_word(kinds, "all") || same_word(kinds, "hipblaslt_all"));
  if (kind && !same_word(kinds, "all") && !same_word(kinds, "hipblaslt_all"))
    single(*kind).axis(*find_key<Problem>("ActivationType"));
  if (!type.has_activation && !same_word(kinds, "none")) {
    notes.add(kind->place(),
              "there is no activation: as in Tensile, that needs the key Activation and ActivationType all");
  }
  return type;
}

}  // namespace tilesmith
