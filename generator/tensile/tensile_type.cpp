#include "generator/tensile/tensile_type.hpp"

#include <map>

#include "generator/config/candidates.hpp"
#include "generator/config/tensile_unbuilt.hpp"
#include "generator/tensile/tensile_contraction.hpp"
#include "generator/tensile/tensile_data_types.hpp"

namespace tilesmith {
namespace {

void set_key(Problem& problem, const char* name, const Node& entry) {
  const std::vector<Setter<Problem>> values = entry.single().axis(*find_key<Problem>(name));
  if (values.size() != 1) entry.fail("expected a single value");
  values[0](problem);
}

// Alpha and beta are given as fill modes.
double scalar_of_mode(const Node& entry, Notes& notes) {
  const std::map<int, double> constants{{0, 0}, {1, 1}, {2, 2}, {17, -1}};
  const int mode = entry.single().as(integers(0, 99));
  if (constants.contains(mode)) return constants.at(mode);
  notes.add(entry.place(), fmt::format("{} {} is checked with the value 3", entry.key(), mode));
  return 3;
}

int axis_mask(const Node& entry) {
  return entry.single().as(words<int>({{0, {"0", "false"}}, {1, {"1", "true"}}, {2, {"2"}}, {3, {"3"}}}));
}

// The stride of the batches in a list of [index, stride]; -1 packs them.
std::optional<i64> batch_stride(const Node& node, const char* key, bool batched) {
  const std::optional<Node> entry = node.find(key);
  std::optional<i64> stride;
  for (const Node& pair : entry ? entry->items() : std::vector<Node>{}) {
    const std::vector<Node> parts = pair.items();
    if (parts.size() != 2) pair.fail("expected [index, stride]");
    if (parts[0].text() != "2" || !batched) throw NotYetSupported(pair.place(), fmt::format("this {}", key));
    stride = parts[1].as(integers<i64>(-1, largest_size));
  }
  return stride;
}

void read_constant_strides(const Node& node, TensileType& type) {
  for (const auto& [key, storage] :
       {std::pair{"SetConstStrideA", &type.problem.a}, {"SetConstStrideB", &type.problem.b}}) {
    if (const auto stride = batch_stride(node, key, type.batched); stride >= 0) storage->stride = stride;
  }
  const i64 of_bias = batch_stride(node, "SetConstStrideBias", true).value_or(0);
  if (of_bias > 0) throw NotYetSupported(node.place(), "this SetConstStrideBias");
  type.problem.bias_per_batch = of_bias == -1;
}

void read_type_entry(const Node& entry, TensileType& type, Notes& notes) {
  static const std::vector<std::string> as_in_short_form = split(
      "DataTypeE Sparse MetadataLayout StridedBatched GroupedGemm UseScaleAB UseScaleCD UseE OutputAmaxD "
      "ComplexConjugateA ComplexConjugateB",
      " ");
  static const std::vector<std::string> read_elsewhere = split(
      "OperationType DataType DestDataType ComputeDataType DataTypeA DataTypeB MacDataTypeA MacDataTypeB "
      "DataTypeAmaxD F32XdlMathOp TransposeA TransposeB Batched UseBeta UseBias UseScaleAlphaVec "
      "BiasDataTypeList SetConstStrideA SetConstStrideB SetConstStrideBias Activation ActivationType "
      "HighPrecisionAccumulate Gradient BiasSrc MXBlockA MXBlockB DataTypeMXSA DataTypeMXSB",
      " ");
  // Some matter only beside a key or a stride that is refused.
  static const std::vector<std::string> without_effect = split(
      "SupportUserArgs ActivationComputeDataType ActivationNoGuard SilentHighPrecisionAccumulate "
      "TileAwareSelection UseInitialStridesAB UseInitialStridesCD IndexAssignmentsLD NumIndicesLD isMixMode "
      "GateResidualDataTypeList Int4EncodingA MXBlockFreeA MXBlockFreeB",
      " ");
  static const std::vector<std::string> stale =
      split("ActivationHPA ActivationGuard B2BGemm BiasTypeList SparseA", " ");

  if (entry.key_is("UseScaleAB") && same_word(entry.single().text(), "Block"))
    throw NotYetSupported(entry.place(), "UseScaleAB Block");
  if (entry.key_is_among(as_in_short_form)) {
    set_key(type.problem, entry.key().c_str(), entry);
  } else if (entry.key_is_among(stale) || is_for_kernel_writers(entry)) {
    notes.add(entry.place(), entry.key() + " is ignored, as Tensile ignores it");
  } else if (!entry.key_is_among(read_elsewhere) && !entry.key_is_among(without_effect) &&
             !is_unbuilt(entry)) {
    std::vector<std::string> known;
    for (const auto* names : {&as_in_short_form, &read_elsewhere, &without_effect, &unbuilt_names()}) {
      known.insert(known.end(), names->begin(), names->end());
    }
    entry.fail_unknown_key(known);
  }
}

// E has D's type unless the file says.
void settle_e(const Node& node, Problem& problem, Notes& notes) {
  if (problem.e_type) return;
  const DataType output = problem.type().output;
  if (auxiliary_types(output).contains(output)) {
    problem.e_type = output;
  } else {
    notes.add(node.place(), "E is stored as f32, since it cannot have 8 bits");
  }
}

bool flag(const Node& node, const char* name, bool fallback) {
  const std::optional<Node> entry = node.find(name);
  return entry ? entry->single().as(booleans()) : fallback;
}

void read_layout(const Node& node, TensileType& type) {
  type.problem.trans_a = flag(node, "TransposeA", false);
  type.problem.trans_b = flag(node, "TransposeB", true);
  type.batched = flag(node, "Batched", false);
}

// -1 follows DataInitTypeAB.
void read_fill_mode(const Node& entry, Problem& problem, Notes& notes) {
  const int mode = entry.single().as(integers(-1, 99));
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

// Here the caller adds an offset to a pointer, so that all that a large one shows is its alignment.
void read_offset(const Node& entry, Problem& problem, Notes& notes) {
  constexpr i64 largest = 1 << 24;
  const i64 offset = entry.single().as(integers<i64>(0, largest_size));
  if (offset >= largest) notes.add(entry.place(), fmt::format("{} is taken modulo {}", entry.key(), largest));
  const std::string key = entry.key().substr(std::string_view("Buffer").size());
  find_key<Problem>(key)->field.parse(std::to_string(offset % largest))(problem);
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

void finish_problem(Problem& problem, const TensileType& type) {
  if (type.is_packed_in_fours) {
    for (const auto& [storage, is_k_major] :
         {std::pair{&problem.a, problem.trans_a}, {&problem.b, !problem.trans_b}}) {
      if (storage->ld && is_k_major) *storage->ld *= 4;
      if (storage->stride) *storage->stride *= 4;
    }
    problem.shape.k *= 4;
  }
  // Tensile's metadata has whole bytes, and its kernels pass over other sizes. Those are compressed here.
  if (problem.shape.k % 8 != 0) problem.metadata_layout.reset();
}

TensileType read_logic_type(const Node& node) {
  TensileType type;
  if (is_contraction(node)) throw NotYetSupported(node.place(), "a contraction's LibraryLogic");
  if (const auto entry = node.find("Sparse")) set_key(type.problem, "Sparse", *entry);
  Notes unused;
  read_data_types(node, node.find("UseBias") ? TypeCodes::lite : TypeCodes::classic, type, unused);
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
    if (entry.key_is_among(fills)) {
      read_fill_mode(entry, problem, notes);
    } else if (!entry.key_is_among(honoured)) {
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
    } else if (entry.key_is("CEqualD") || entry.key_is("PruneSparseMode")) {
      set_key(problem, entry.key().c_str(), entry);
    } else {
      read_offset(entry, problem, notes);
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
  // These come first, since what is not built brings keys of its own.
  for (const Node& entry : node.entries()) {
    if (is_unbuilt(entry)) require_off(entry);
  }
  for (const Node& entry : node.entries()) read_type_entry(entry, type, notes);
  read_data_types(node, TypeCodes::unknown, type, notes);
  if (type.problem.use_e) settle_e(node, type.problem, notes);

  read_layout(node, type);
  if (!flag(node, "UseBeta", true)) type.problem.beta = 0;
  if (type.problem.formats.are_dense() || type.problem.input == DataType::tf32)
    type.problem.metadata_layout.reset();

  if (const auto entry = node.find("UseBias")) type.bias_axes = axis_mask(*entry);
  if (const auto entry = node.find("UseScaleAlphaVec")) type.alpha_vector_axes = axis_mask(*entry);
  read_gradient(node, type);
  read_constant_strides(node, type);
  const std::optional<Node> bias_types = node.find("BiasDataTypeList");
  for (const Node& item : bias_types ? bias_types->items() : std::vector<Node>{}) {
    type.bias_types.push_back(item.as(data_types()));
  }
  // As upstream: the presence of Activation counts, and not its value.
  const std::optional<Node> kind = node.find("ActivationType");
  const std::string kinds = kind ? kind->single().text() : "none";
  type.has_activation =
      node.find("Activation") && (same_word(kinds, "all") || same_word(kinds, "hipblaslt_all"));
  if (kind && !same_word(kinds, "all") && !same_word(kinds, "hipblaslt_all"))
    kind->single().axis(*find_key<Problem>("ActivationType"));
  if (!type.has_activation && !same_word(kinds, "none")) notes.add(kind->place(), no_activation_note);
  return type;
}

}  // namespace tilesmith
