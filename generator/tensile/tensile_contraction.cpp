#include "generator/tensile/tensile_contraction.hpp"

#include "generator/config/tensile_unbuilt.hpp"
#include "generator/tensile/tensile_data_types.hpp"
#include "generator/tensile/tensile_sizes.hpp"

namespace tilesmith {
namespace {

enum class TensileOperation { gemm, contraction, forward, backward_data, backward_weights };

TensileOperation operation_of(const Node& type) {
  using enum TensileOperation;
  const std::optional<Node> entry = type.find("OperationType");
  return !entry ? gemm
                : entry->single().as(
                      words<TensileOperation>({{gemm, {"GEMM"}},
                                               {contraction, {"TensorContraction"}},
                                               {forward, {"ConvolutionForward"}},
                                               {backward_data, {"ConvolutionBackwardData"}},
                                               {backward_weights, {"ConvolutionBackwardWeights"}}}));
}

void require_contraction_keys(const Node& type, Notes& notes) {
  // Those from TransposeA on have no effect on a contraction.
  static const std::vector<std::string> known = split(
      "OperationType DataType DestDataType ComputeDataType HighPrecisionAccumulate F32XdlMathOp UseBeta "
      "ComplexConjugateA ComplexConjugateB NumIndicesC IndexAssignmentsA IndexAssignmentsB SetConstStrideA "
      "SetConstStrideB MirrorDimsA MirrorDimsB ZeroPadA ZeroPadB ConvolutionConfig TransposeA TransposeB "
      "Batched "
      "AllowNoFreeDims UseInitialStridesAB UseInitialStridesCD IndexAssignmentsLD NumIndicesLD "
      "TileAwareSelection "
      "SilentHighPrecisionAccumulate",
      " ");
  for (const Node& entry : type.entries()) {
    if (entry.key_is_among(known)) continue;
    if (is_for_kernel_writers(entry) || entry.key_is("UseInitialStrides")) {
      notes.add(entry.place(), entry.key() + " is ignored, as Tensile ignores it");
    } else if (entry.key_is("StridedBatched")) {
      if (!entry.single().as(booleans()))
        throw NotYetSupported(entry.place(), "a contraction behind arrays of pointers");
    } else if (is_unbuilt(entry) || find_key<Problem>(entry.key()) != nullptr) {
      require_off(entry);
    } else {
      entry.fail_unknown_key(known);
    }
  }
}

std::vector<i64> numbers_in(const Node& list, i64 least) {
  std::vector<i64> numbers;
  for (const Node& item : list.items()) numbers.push_back(item.as(integers(least, largest_size)));
  return numbers;
}

TensileSizes exact_sizes(const Node& exact) {
  if (!exact.is_map()) return {numbers_in(exact, 0)};
  const std::vector<std::string> known =
      split("stridesA stridesB stridesC stridesD padStartA padStartB padEndA padEndB sizes count", " ");
  TensileSizes sizes;
  for (const Node& entry : exact.entries()) {
    const auto which =
        std::ranges::find_if(known, [&](const auto& name) { return entry.key_is(name); }) - known.begin();
    if (which == std::ssize(known)) entry.fail_unknown_key(known);
    if (which < 8)
      (which < 4   ? sizes.strides[which]
       : which < 6 ? sizes.pad_starts[which - 4]
                   : sizes.pad_ends[which - 6]) = numbers_in(entry, left_open);
    if (entry.key_is("sizes")) sizes.extents = numbers_in(entry, 0);
  }
  if (!exact.find("sizes")) exact.fail("sizes is missing");
  return sizes;
}

// As in Tensile, what follows the last index is passed over.
Grid<TensileSizes> range_sizes(const Node& range, int count) {
  const std::vector<Node> entries = range.choices();
  if (!entries[0].is_list()) entries[0].fail("the first entry must be a list, such as [64]");
  Grid<TensileSizes> grid;
  for (int index = 0; index < count && grid.size() <= most_cases; ++index) {
    Grid<TensileSizes>::Axis axis;
    if (index < std::ssize(entries) && entries[index].is_list()) {
      for (const i64 value : range_values(entries[index], 0))
        axis.emplace_back([=](TensileSizes& sizes) { sizes.extents.push_back(value); });
    } else {
      const int source = index < std::ssize(entries) ? entries[index].as(integers(0, index - 1)) : 0;
      axis.emplace_back([=](TensileSizes& sizes) { sizes.extents.push_back(sizes.extents[source]); });
    }
    grid.add(std::move(axis));
  }
  return grid;
}

}  // namespace

bool is_contraction(const Node& type) { return operation_of(type) != TensileOperation::gemm; }

TensileContraction::TensileContraction(const Node& type, const Problem& globals, Notes& notes) {
  require_contraction_keys(type, notes);
  TensileType types{globals};
  read_data_types(type, TypeCodes::unknown, types, notes);
  if (types.is_packed_in_fours) throw NotYetSupported(type.place(), "a contraction of 4xi8");
  if (const auto operation =
          static_cast<int>(operation_of(type)) - static_cast<int>(TensileOperation::forward);
      operation >= 0)
    convolution_.emplace(type, static_cast<ConvolutionPass>(operation));
  indices_ = convolution_ ? convolution_->indices() : TensileIndices::read(type);

  const auto flag = [&](const char* key, bool fallback) {
    const std::optional<Node> entry = type.find(key);
    return entry ? entry->single().as(booleans()) : fallback;
  };
  const bool has_beta =
      convolution_ ? flag("UseBeta", false) && convolution_->is_gemm() : flag("UseBeta", true);
  shared_.input = types.problem.input;
  shared_.output = types.problem.output;
  shared_.conjugated = {flag("ComplexConjugateA", false), flag("ComplexConjugateB", false)};
  shared_.alpha = globals.alpha;
  shared_.beta = has_beta ? globals.beta : 0;
  shared_.c_equals_d = has_beta && globals.c_equals_d;
}

std::vector<ContractionEntry> TensileContraction::read_sizes(const std::optional<Node>& sizes,
                                                             const Place& place) const {
  if (!sizes) throw InputError(place, "a contraction needs ProblemSizes");
  std::vector<ContractionEntry> entries;
  for (const Node& item : sizes->choices()) {
    for (const Node& size : item.entries()) {
      if (size.key_is("MinStride")) continue;
      if (!size.key_is("Exact") && !size.key_is("Range") && !size.key_is("Conv"))
        size.fail_unknown_key({"Exact", "Range", "Conv", "MinStride"});
      if (size.key_is("Conv") && !convolution_) size.fail("the OperationType is no convolution");
      Grid<TensileSizes> grid;
      if (size.key_is("Range")) {
        grid = range_sizes(size, indices_.count());
      } else {
        grid.fix([own = size.key_is("Exact") ? exact_sizes(size) : convolution_.value().sizes(size)](
                     TensileSizes& each) { each = own; });
      }
      entries.push_back({size.place(), grid.size(), [this, grid] {
                           std::vector<ContractionProblem> problems;
                           for (const TensileSizes& each : grid.expand())
                             indices_.apply(each, problems.emplace_back(shared_));
                           return problems;
                         }});
    }
  }
  if (entries.empty()) sizes->fail("there is no Exact, Range or Conv");
  return entries;
}

}  // namespace tilesmith
