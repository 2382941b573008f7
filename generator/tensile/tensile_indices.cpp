#include "generator/tensile/tensile_indices.hpp"

#include <numeric>

namespace tilesmith {
namespace {

using contraction::most_indices;

std::vector<Node> items_under(const Node& type, const std::string& key) {
  const std::optional<Node> entry = type.find(key);
  return entry ? entry->items() : std::vector<Node>{};
}

TensileOperand read_operand(const Node& type, const std::string& name) {
  TensileOperand operand;
  const std::string key = "IndexAssignments" + name;
  if (!type.find(key)) type.fail(key + " is missing");
  for (const Node& item : items_under(type, key)) {
    const int index = item.as(integers(0, 2 * most_indices - 1));
    if (std::ranges::count(operand.indices, index) != 0) item.fail(fmt::format("{} is given twice", index));
    if (std::ssize(operand.indices) == most_indices)
      item.fail(fmt::format("the list is over the limit of {} indices", most_indices));
    operand.indices.push_back(index);
  }
  const auto own_index = [&](const Node& item) {
    const int index = item.as(integers(0, 2 * most_indices - 1));
    if (std::ranges::count(operand.indices, index) == 0)
      item.fail(fmt::format("{} is not in {}", index, key));
    return index;
  };
  const auto length = [](const Node& item) { return item.as(integers<i64>(left_open, largest_size)); };
  for (const Node& pair : items_under(type, "SetConstStride" + name)) {
    const std::vector<Node> parts = pair.items();
    if (parts.size() != 2) pair.fail("expected [index, stride]");
    operand.constant_strides[own_index(parts[0])] = length(parts[1]);
  }
  for (const Node& item : items_under(type, "MirrorDims" + name)) operand.mirrored.push_back(own_index(item));
  for (const Node& pad : items_under(type, "ZeroPad" + name)) {
    const std::vector<Node> parts = pad.items();
    if (parts.size() != 4) pad.fail("expected [free index, summed index, start, end]");
    operand.pads.push_back({own_index(parts[0]), own_index(parts[1]), length(parts[2]), length(parts[3])});
  }
  return operand;
}

// The slowest first; empty if they are packed. A stride that is left open follows from the one before.
std::vector<i64> strides_of(const TensileOperand& tensor, const std::vector<i64>& given,
                            const std::vector<i64>& extents) {
  if (given.size() > tensor.indices.size())
    throw BadValue(fmt::format("there are {} strides for {} indices", given.size(), tensor.indices.size()));
  std::vector<i64> strides;
  bool is_packed = true;
  i64 next = 1;
  for (std::size_t at = 0; at < tensor.indices.size(); ++at) {
    const int index = tensor.indices[at];
    const auto constant = tensor.constant_strides.find(index);
    i64 stride = constant != tensor.constant_strides.end() ? constant->second : left_open;
    if (stride == left_open) stride = at < given.size() && given[at] != left_open ? given[at] : next;
    is_packed &= stride == next;
    strides.insert(strides.begin(), stride);
    next = static_cast<i64>(std::min(Shape{stride, std::max<i64>(extents[index], 1), 1}.multiply_adds(),
                                     static_cast<double>(largest_size)));
  }
  return is_packed ? std::vector<i64>{} : strides;
}

i64 pad_of(i64 of_type, const std::vector<i64>& of_size, std::size_t at, std::size_t count,
           const std::string& key) {
  if (!of_size.empty() && of_size.size() != count)
    throw BadValue(
        fmt::format("{} has {}, for {}", key, counted(of_size.size(), "number"), counted(count, "pad")));
  const i64 own = of_size.empty() ? left_open : of_size[at];
  if (own == left_open && of_type == left_open) throw BadValue(key + " is missing");
  if (own != left_open && of_type != left_open && own != of_type)
    throw BadValue(fmt::format("{} is {}, but the ProblemType has {}", key, own, of_type));
  return std::max(own, of_type);
}

std::string letters_of(const std::vector<int>& indices) {
  std::string letters;
  for (const int index : indices) letters.insert(letters.begin(), TensileIndices::letter(index));
  return letters;
}

}  // namespace

TensileIndices TensileIndices::read(const Node& type) {
  const std::optional<Node> of_result = type.find("NumIndicesC");
  if (!of_result) type.fail("NumIndicesC is missing");
  const TensileIndices own{of_result->single().as(integers(0, most_indices)),
                           {read_operand(type, "A"), read_operand(type, "B")}};
  for (int index = 0; index < own.count(); ++index) {
    const auto users = std::ranges::count_if(own.operands, [&](const TensileOperand& each) {
      return std::ranges::count(each.indices, index) != 0;
    });
    if (users == 0) type.fail(fmt::format("the index {} is in neither A nor B", index));
    if (users == 1 && index >= own.result_count)
      type.fail(fmt::format("the index {} is summed, so both A and B must have it", index));
  }
  return own;
}

int TensileIndices::count() const {
  int most = result_count;
  for (const TensileOperand& operand : operands) {
    for (const int index : operand.indices) most = std::max(most, index + 1);
  }
  return most;
}

void TensileIndices::apply(const TensileSizes& sizes, ContractionProblem& problem) const {
  if (std::ssize(sizes.extents) != count())
    throw BadValue(fmt::format("expected {} sizes; found {}", count(), sizes.extents.size()));
  TensileOperand result;
  result.indices.resize(result_count);
  std::iota(result.indices.begin(), result.indices.end(), 0);
  problem.einsum = {letters_of(operands[0].indices), letters_of(operands[1].indices),
                    letters_of(result.indices)};
  for (int index = 0; index < count(); ++index) problem.extents[letter(index)] = sizes.extents[index];
  for (int role = 0; role < contraction::roles; ++role)
    problem.strides[role] =
        strides_of(role < 2 ? operands[role] : result, sizes.strides[role], sizes.extents);
  for (int role = 0; role < 2; ++role) {
    const std::vector<TensilePad>& pads = operands[role].pads;
    problem.mirrored[role] = letters_of(operands[role].mirrored);
    for (std::size_t at = 0; at < pads.size(); ++at) {
      problem.pads[role].push_back(
          {letter(pads[at].free), letter(pads[at].summed),
           pad_of(pads[at].start, sizes.pad_starts[role], at, pads.size(),
                  std::string("padStart") + "AB"[role]),
           pad_of(pads[at].end, sizes.pad_ends[role], at, pads.size(), std::string("padEnd") + "AB"[role])});
    }
  }
}

}  // namespace tilesmith
